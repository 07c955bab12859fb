-- name: raise
INSERT INTO alarms (key, "check", game, wallet_id, player_id, evidence)
VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING id;

-- name: open
SELECT id, "check", game, wallet_id, player_id, evidence, raised_at,
       acknowledged_at, acknowledged_by, reason
FROM alarms WHERE acknowledged_at IS NULL AND ($1::text IS NULL OR wallet_id = $1)
ORDER BY id DESC LIMIT $2;

-- name: all
SELECT id, "check", game, wallet_id, player_id, evidence, raised_at,
       acknowledged_at, acknowledged_by, reason
FROM alarms WHERE $1::text IS NULL OR wallet_id = $1 ORDER BY id DESC LIMIT $2;

-- name: ringing
SELECT DISTINCT "check", game FROM alarms WHERE acknowledged_at IS NULL;

-- name: acknowledge
UPDATE alarms SET acknowledged_at = now(), acknowledged_by = $2, reason = $3
WHERE id = ANY($1::bigint[]) AND acknowledged_at IS NULL RETURNING id, key;
