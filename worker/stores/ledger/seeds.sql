-- name: columns
-- Times are kept to the years that Python can hold, so that an altered row can still be read.
commitment, wallet_id, player_id, key_id, sealed,
least(greatest(created_at, '1970-01-01 00:00Z'), '9999-01-01 00:00Z'),
CASE WHEN revealed_at IS NOT NULL
    THEN least(greatest(revealed_at, '1970-01-01 00:00Z'), '9999-01-01 00:00Z') END,
imported, origin_proof, reveal_proof

-- name: page
SELECT {columns} FROM seeds WHERE commitment > $1 ORDER BY commitment LIMIT $2;

-- name: find
SELECT {columns} FROM seeds WHERE commitment = ANY($1::bytea[]);

-- name: lock_for_play
-- Held until the batch commits. A reveal needs the row exclusively, so it comes wholly before
-- this batch or wholly after it.
SELECT {columns} FROM seeds WHERE commitment = ANY($1::bytea[]) FOR SHARE;

-- name: lock_known
-- The same lock, for seeds that the caller has already opened.
SELECT count(*), array_agg(commitment) FILTER (WHERE closed) FROM (
    SELECT commitment, num_nonnulls(revealed_at, reveal_proof) > 0 AS closed
    FROM seeds WHERE commitment = ANY($1::bytea[]) FOR SHARE
) AS locked;

-- name: insert
INSERT INTO seeds (commitment, wallet_id, player_id, key_id, sealed, created_at, revealed_at,
                   imported, origin_proof, reveal_proof)
SELECT * FROM unnest($1::bytea[], $2::text[], $3::text[], $4::text[], $5::bytea[],
                     $6::timestamptz[], $7::timestamptz[], $8::boolean[], $9::bytea[], $10::bytea[])
ON CONFLICT DO NOTHING
RETURNING commitment;

-- name: lock_for_reveal
SELECT FROM seeds WHERE commitment = $1 FOR UPDATE;

-- name: lock_for_rotation
SELECT {columns} FROM seeds WHERE commitment = ANY($1::bytea[]) ORDER BY commitment FOR UPDATE;

-- name: open_and_vault_made
SELECT {columns} FROM seeds
WHERE wallet_id = $1 AND player_id = $2 AND revealed_at IS NULL AND NOT imported;

-- name: lock_secrets
SELECT pg_advisory_xact_lock(hashtext('fairsettle secrets'));

-- name: first_of_owner
SELECT {columns} FROM seeds WHERE wallet_id = $1 AND player_id = $2
ORDER BY created_at, commitment LIMIT 1;

-- name: is_played
SELECT EXISTS (SELECT FROM verdicts WHERE commitment = $1 AND reason IS NULL)
    OR EXISTS (SELECT FROM archived_nonces WHERE commitment = $1);

-- name: reveal
UPDATE seeds SET revealed_at = $2, reveal_proof = $3
WHERE commitment = $1 AND (revealed_at IS NULL OR reveal_proof IS DISTINCT FROM $3);

-- name: put_back
UPDATE seeds SET wallet_id = $2, player_id = $3, key_id = $4, sealed = $5, created_at = $6,
    revealed_at = coalesce(revealed_at, $7), imported = $8, origin_proof = $9,
    reveal_proof = coalesce($10, CASE WHEN revealed_at IS NOT NULL THEN reveal_proof END)
WHERE commitment = $1;

-- name: queue
-- The update changes nothing, but waits for a publisher that is sending the seed's older state.
INSERT INTO unpublished_seeds SELECT DISTINCT unnest($1::bytea[]) ORDER BY 1
ON CONFLICT (commitment) DO UPDATE SET commitment = excluded.commitment;

-- name: queue_all
INSERT INTO unpublished_seeds SELECT commitment FROM seeds ORDER BY 1 ON CONFLICT DO NOTHING;

-- name: lock_queued
SELECT commitment FROM unpublished_seeds WHERE commitment = ANY($1::bytea[])
ORDER BY commitment FOR UPDATE;

-- name: lock_next_queued
SELECT commitment FROM unpublished_seeds WHERE commitment > $1 AND length(commitment) = 32
ORDER BY commitment LIMIT $2 FOR UPDATE SKIP LOCKED;

-- name: any_queued
SELECT EXISTS (SELECT FROM unpublished_seeds);

-- name: lock_all_queued
SELECT commitment FROM unpublished_seeds ORDER BY commitment FOR UPDATE;

-- name: unqueue
DELETE FROM unpublished_seeds WHERE commitment = ANY($1::bytea[]);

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
SELECT {columns} FROM seeds WHERE commitment > $2 AND key_id <> $1
ORDER BY commitment LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED;

-- name: reseal
UPDATE seeds SET key_id = new.key_id, sealed = new.sealed
FROM unnest($1::bytea[], $2::text[], $3::bytea[]) AS new (commitment, key_id, sealed)
WHERE seeds.commitment = new.commitment;

-- name: count_under_others
SELECT count(*) FROM seeds WHERE key_id <> $1;
