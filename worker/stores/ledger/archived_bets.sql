-- name: any
SELECT EXISTS (SELECT FROM archived_ids), EXISTS (SELECT FROM archived_segments WHERE NOT indexed);

-- name: find
SELECT event_id, entries FROM unnest($1::text[]) AS wanted (event_id)
CROSS JOIN LATERAL ({archived_entries_of_wanted}) AS found;

-- name: played
SELECT commitment, nonce FROM unnest($1::text[], $2::bigint[]) AS wanted (commitment, nonce)
WHERE (SELECT nonces @> wanted.nonce FROM archived_nonces
       WHERE commitment = decode(wanted.commitment, 'hex'));

-- name: add_ids
-- A full row is left alone, so that adding an entry costs the same however many there are.
INSERT INTO archived_ids AS known
SELECT bucket, coalesce((SELECT part + (length(entries) > 1500)::integer FROM archived_ids
                         WHERE bucket = new.bucket ORDER BY part DESC LIMIT 1), 0), entries
FROM unnest($1::integer[], $2::bytea[]) AS new (bucket, entries)
ON CONFLICT (bucket, part) DO UPDATE SET entries = known.entries || excluded.entries;

-- name: overwrite
UPDATE archived_ids SET entries = overlay(entries PLACING $3::bytea FROM position($2::bytea IN entries))
WHERE bucket = $1 AND position($2::bytea IN entries) > 0;

-- name: add_nonces
INSERT INTO archived_nonces AS known
SELECT decode(commitment, 'hex'), range_agg(int8range(first, last, '[]'))
FROM unnest($1::text[], $2::bigint[], $3::bigint[]) AS runs (commitment, first, last) GROUP BY 1
ON CONFLICT (commitment) DO UPDATE SET nonces = known.nonces + excluded.nonces;

-- name: add_refusals
INSERT INTO archived_refusals
SELECT decode(commitment, 'hex'), nonce, wallet_id
FROM unnest($1::text[], $2::bigint[], $3::text[]) AS refused (commitment, nonce, wallet_id)
ON CONFLICT DO NOTHING;

-- name: remove_players
DELETE FROM archived_players WHERE segment = $1;

-- name: add_players
INSERT INTO archived_players SELECT unnest($2::bigint[]), $1 ON CONFLICT DO NOTHING;

-- name: note_indexed
UPDATE archived_segments SET indexed = true WHERE id = $1;

-- name: manifest
SELECT manifest FROM archived_segments WHERE id = $1;

-- name: wallets
SELECT DISTINCT wallet_id FROM archived_totals;

-- name: segments_of_players
SELECT manifest FROM archived_segments
WHERE id IN (SELECT segment FROM archived_players WHERE player = ANY($1::bigint[]))
  AND last_at >= $2 AND first_at <= $3;
