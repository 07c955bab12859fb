-- name: any
SELECT EXISTS (SELECT FROM archived_marks);

-- name: played
-- A scalar subquery, so that each bet costs one index lookup whatever the statistics say.
SELECT commitment, nonce FROM unnest($1::bytea[], $2::bigint[]) AS wanted (commitment, nonce)
WHERE (SELECT nonces @> wanted.nonce FROM archived_nonces WHERE commitment = wanted.commitment);

-- name: rejections
SELECT wallet_id, bet_id, fingerprint, refund FROM archived_rejections
WHERE bet_id = ANY($1::text[])
UNION ALL
SELECT wallet_id, bet_id, fingerprint, false FROM verdicts
WHERE bet_id = ANY($1::text[]) AND reason = 'bet_id_conflict';

-- name: of_players
SELECT player, unnest(bet_ids) FROM archived_players WHERE player = ANY($1::bigint[])
INTERSECT
SELECT * FROM unnest($1::bigint[], $2::bigint[]);

-- name: add_nonces
INSERT INTO archived_nonces AS known
SELECT commitment, range_agg(int8range(first, last, '[]'))
FROM unnest($1::bytea[], $2::bigint[], $3::bigint[]) AS runs (commitment, first, last) GROUP BY 1
ON CONFLICT (commitment) DO UPDATE SET nonces = known.nonces + excluded.nonces;

-- name: add_rejections
INSERT INTO archived_rejections
SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::boolean[], $5::bytea[], $6::bigint[])
ON CONFLICT DO NOTHING;

-- name: add_ids
WITH bets AS (SELECT * FROM unnest($2::bigint[], $3::bigint[]) AS bets (player, bet_id)),
by_player AS (
    INSERT INTO archived_players
    SELECT player, $1, array_remove(array_agg(bet_id), NULL) FROM bets GROUP BY 1
)
INSERT INTO archived_ids
SELECT bet_id & 1023, $1, array_agg(bet_id >> 32) FROM bets WHERE bet_id IS NOT NULL GROUP BY 1;

-- name: segments_of_id
SELECT manifest FROM archived_ids JOIN archived_segments ON id = segment
WHERE bucket = $1::bigint & 1023 AND ($1::bigint >> 32)::integer = ANY(bet_ids) ORDER BY last_at DESC;

-- name: segments_of_players
SELECT manifest FROM archived_segments
WHERE id IN (SELECT segment FROM archived_players WHERE player = ANY($1::bigint[]))
  AND last_at >= $2 AND first_at <= $3;
