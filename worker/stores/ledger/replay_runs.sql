-- name: take_lock
SELECT pg_advisory_xact_lock(hashtext('fairsettle replay'));

-- name: try_lock
SELECT pg_try_advisory_xact_lock(hashtext('fairsettle replay'));

-- name: start
INSERT INTO replay_runs (kind, run_by, reason, arguments) VALUES ($1, $2, $3, $4)
RETURNING run_id, started_at;

-- name: latest
SELECT run_id, started_at FROM replay_runs ORDER BY run_id DESC LIMIT 1;

-- name: finish
UPDATE replay_runs SET finished_at = clock_timestamp(), summary = $2 WHERE run_id = $1;

-- name: note_stopped
UPDATE replay_runs SET summary = '{"stopped": true}' WHERE run_id = $1 AND finished_at IS NULL;

-- name: left_by_archiving
SELECT (SELECT finished_at IS NULL FROM replay_runs WHERE kind = 'archive'
        ORDER BY run_id DESC LIMIT 1)
   AND EXISTS (SELECT FROM partitions WHERE partition = $1 AND (epoch, announced) >= ($2, $3));

-- name: acknowledge
INSERT INTO acknowledged_losses (run_id, partition, detail) VALUES ($1, $2, $3);

-- name: start_mending
UPDATE partitions SET mending = true WHERE partition = $1;

-- name: finish_mending
UPDATE partitions
SET mending = false, topic_id = $2, epoch = $3, recorded = $4, announced = $4, outputs_id = $5,
    first_outputs = $6, payouts_position = $7, rejected_position = $8
WHERE partition = $1;

-- name: not_made_good
-- The `run` has not finished. Nor has a later one with the same range, or a replay of everything.
finished_at IS NULL AND NOT EXISTS (
    SELECT FROM replay_runs AS later
    WHERE later.run_id > run.run_id AND later.finished_at IS NOT NULL
      AND (later.arguments - 'permissions' = run.arguments - 'permissions'
           OR jsonb_strip_nulls(later.arguments -> 'scope') - 'archive' - 'skip_archived'
              <@ '{"partitions": [], "since_backup": false}')
)

-- name: unfinished
-- A replay or void that is running, or was interrupted.
SELECT min(run_id) FROM replay_runs AS run
WHERE summary IS NULL AND kind IN ('replay', 'void') AND {not_made_good};

-- name: follows_broken_replay
SELECT EXISTS (SELECT FROM replay_runs AS run WHERE run_id < $1 AND kind = 'replay' AND {not_made_good});
