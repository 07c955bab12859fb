-- name: all
SELECT partition, topic_id, epoch, recorded, announced, outputs_id, outputs_original,
       payouts_position, rejected_position, mending,
       -- Changes when the server restarts or fails over, or the tables are restored.
       concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), tableoid) AS incarnation
FROM partitions;

-- name: incarnation
SELECT concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), 'partitions'::regclass::oid);

-- name: open
INSERT INTO partitions (partition, topic_id, outputs_id) VALUES ($1, $2, $3)
ON CONFLICT DO NOTHING;

-- name: save
UPDATE partitions
SET recorded = $5, repeats = repeats + $6, announced = greatest(announced, $7),
    outputs_original = outputs_original AND outputs_id = $8, outputs_id = $8,
    payouts_position = $9, rejected_position = $10
WHERE partition = $1 AND epoch = $2 AND recorded = $3 AND NOT mending
  AND concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), tableoid) = $4
RETURNING true;
