-- oldest release: 0.3.0 (schema 20)
-- One table of marks for every mirror, a queue for the operators' log, and a kind for each run.

CREATE TABLE topic_marks (
    mirror    text,
    partition integer,
    topic_id  text NOT NULL,
    start     bigint NOT NULL,
    position  bigint NOT NULL,
    PRIMARY KEY (mirror, partition)
) WITH (fillfactor = 10);

INSERT INTO topic_marks
SELECT topic, partition, topic_id, 0, position FROM draw_marks
UNION ALL SELECT 'seeds', partition, topic_id, 0, position FROM seed_marks
UNION ALL SELECT 'reveal proofs', partition, topic_id, 0, proved FROM seed_marks;
DROP TABLE draw_marks, seed_marks;

-- The log has no mark yet, so its first reader queues every entry.
CREATE TABLE unpublished_entries (id uuid PRIMARY KEY);

ALTER TABLE replay_runs ADD COLUMN kind text NOT NULL DEFAULT 'replay';
UPDATE replay_runs SET kind = coalesce(arguments ->> 'command', 'void')
WHERE arguments ?| ARRAY['command', 'bet_ids'];
