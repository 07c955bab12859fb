-- name: find
SELECT commitment, wallet_id, player_id, key_id, sealed, created_at, revealed_at
FROM seeds WHERE commitment = ANY($1::bytea[]);

-- name: lock_for_play
-- Held until the batch commits. A reveal needs the row exclusively, so it comes wholly before
-- this batch or wholly after it.
SELECT commitment, wallet_id, player_id, key_id, sealed, created_at, revealed_at
FROM seeds WHERE commitment = ANY($1::bytea[]) FOR SHARE;

-- name: lock_known
-- The same lock, for seeds that the caller has already opened.
SELECT count(*), array_agg(commitment) FILTER (WHERE revealed_at IS NOT NULL)
FROM (SELECT commitment, revealed_at FROM seeds WHERE commitment = ANY($1::bytea[]) FOR SHARE) AS s;

-- name: insert
INSERT INTO seeds (commitment, wallet_id, player_id, key_id, sealed, created_at, revealed_at)
SELECT * FROM unnest($1::bytea[], $2::text[], $3::text[], $4::text[], $5::bytea[],
                     $6::timestamptz[], $7::timestamptz[])
ON CONFLICT DO NOTHING
RETURNING commitment;

-- name: lock_for_reveal
SELECT FROM seeds WHERE commitment = $1 FOR UPDATE;

-- name: reveal
UPDATE seeds SET revealed_at = $2 WHERE commitment = $1 AND revealed_at IS NULL;

-- name: put_back
UPDATE seeds SET wallet_id = $2, player_id = $3, key_id = $4, sealed = $5, created_at = $6,
    revealed_at = coalesce(revealed_at, $7)
WHERE commitment = $1;

-- name: queue
-- The update changes nothing, but waits for a publisher that is sending the seed's older state.
INSERT INTO unpublished_seeds SELECT DISTINCT unnest($1::bytea[]) ORDER BY 1
ON CONFLICT (commitment) DO UPDATE SET commitment = excluded.commitment;

-- name: take_queued
DELETE FROM unpublished_seeds WHERE commitment = ANY($1::bytea[]) RETURNING commitment;

-- name: take_any_queued
DELETE FROM unpublished_seeds WHERE commitment = ANY(ARRAY(
    SELECT commitment FROM unpublished_seeds LIMIT $1 FOR UPDATE SKIP LOCKED
)) RETURNING commitment;

-- name: key_ids
SELECT key_id FROM vault_keys;

-- name: lock_keys
-- The lock keeps two first users, with different keys, from each finding the vault empty.
LOCK TABLE vault_keys IN SHARE ROW EXCLUSIVE MODE;

-- name: add_key
INSERT INTO vault_keys VALUES ($1) ON CONFLICT DO NOTHING;

-- name: marks
SELECT partition, position FROM seed_marks WHERE topic_id = $1;

-- name: leave_old_topic
-- Marks of another topic id mean that the topic was recreated, and has lost every seed.
WITH old AS (DELETE FROM seed_marks WHERE topic_id <> $1 RETURNING partition)
INSERT INTO unpublished_seeds SELECT commitment FROM seeds WHERE EXISTS (SELECT FROM old)
ON CONFLICT DO NOTHING;

-- name: set_mark
INSERT INTO seed_marks VALUES ($1, $2, $3)
ON CONFLICT (partition) DO UPDATE SET topic_id = excluded.topic_id, position = excluded.position;
