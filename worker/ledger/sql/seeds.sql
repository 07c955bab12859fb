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

-- name: take_all_queued
DELETE FROM unpublished_seeds RETURNING commitment;

-- name: key_ids
SELECT key_id FROM vault_keys ORDER BY serial;

-- name: share_keys
LOCK TABLE vault_keys IN ROW SHARE MODE;

-- name: lock_keys
-- Waits for everyone who is sealing. It also keeps two first users, with different keys, from each
-- finding the vault empty.
LOCK TABLE vault_keys IN EXCLUSIVE MODE;

-- name: add_key
INSERT INTO vault_keys (key_id) VALUES ($1) ON CONFLICT DO NOTHING;

-- name: drop_keys
DELETE FROM vault_keys WHERE key_id = ANY($1::text[]);

-- name: lock_for_rekey
-- It never waits for a seed that is being played, so it cannot deadlock with a batch.
SELECT commitment, wallet_id, player_id, key_id, sealed, created_at, revealed_at
FROM seeds WHERE commitment > $2 AND key_id <> $1
ORDER BY commitment LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED;

-- name: reseal
UPDATE seeds SET key_id = new.key_id, sealed = new.sealed
FROM unnest($1::bytea[], $2::text[], $3::bytea[]) AS new (commitment, key_id, sealed)
WHERE seeds.commitment = new.commitment;

-- name: count_under_others
SELECT count(*) FROM seeds WHERE key_id <> $1;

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
