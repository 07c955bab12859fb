-- name: in_calendar
-- The driver cannot read a time outside Python's years.
BETWEEN '0001-01-01 00:00Z' AND '9999-12-31 23:59:59.999999Z'

-- name: verdict_is_dated
decided_at {in_calendar} AND coalesce(placed_at, decided_at) {in_calendar}

-- name: verdicts
SELECT * FROM verdicts WHERE {verdict_is_dated};

-- name: verdicts_between
SELECT * FROM verdicts WHERE decided_at >= $1 AND decided_at < $2 AND {verdict_is_dated};

-- name: adjustments
SELECT * FROM adjustments WHERE adjusted_at {in_calendar};

-- name: undated
SELECT wallet_id, bet_id FROM verdicts WHERE NOT ({verdict_is_dated})
UNION ALL
SELECT wallet_id, bet_id FROM adjustments WHERE NOT adjusted_at {in_calendar};

-- name: adjustments_between
SELECT * FROM adjustments WHERE adjusted_at >= $1 AND adjusted_at < $2;

-- name: last_finished_run
SELECT max(finished_at) FROM replay_runs;

-- name: draws_opened
SELECT draw_id FROM draws WHERE opened_at >= $1 AND opened_at < $2;

-- name: draw_records
SELECT key, value FROM draw_records WHERE key = ANY($1::text[]);
