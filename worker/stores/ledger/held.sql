-- name: verdicts
SELECT * FROM verdicts;

-- name: verdicts_between
SELECT * FROM verdicts WHERE decided_at >= $1 AND decided_at < $2;

-- name: adjustments
SELECT * FROM adjustments;

-- name: adjustments_between
SELECT * FROM adjustments WHERE adjusted_at >= $1 AND adjusted_at < $2;

-- name: last_finished_run
SELECT max(finished_at) FROM replay_runs;

-- name: draws_opened
SELECT draw_id FROM draws WHERE opened_at >= $1 AND opened_at < $2;

-- name: draw_records
SELECT key, value FROM draw_records WHERE key = ANY($1::text[]);
