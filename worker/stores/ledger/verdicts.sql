-- name: first_verdicts
SELECT verdicts.* FROM unnest($1::text[], $2::text[]) AS wanted (wallet_id, bet_id)
CROSS JOIN LATERAL ({verdict_of_wanted}) AS verdicts;

-- name: of_ids
SELECT * FROM verdicts WHERE bet_id = ANY($1::text[]) AND ($2::text IS NULL OR wallet_id = $2)
  AND {takes_its_id};

-- name: conflicts
SELECT * FROM verdicts WHERE event_id = ANY($1::bytea[]) AND reason = 'bet_id_conflict';

-- name: played
SELECT verdicts.* FROM unnest($1::bytea[], $2::bigint[]) AS wanted (commitment, nonce)
CROSS JOIN LATERAL (
    SELECT * FROM verdicts
    WHERE commitment = wanted.commitment AND nonce = wanted.nonce AND reason IS NULL
    LIMIT 1
) AS verdicts;

-- name: highest_nonces
SELECT commitment, greatest(
    (SELECT nonce FROM verdicts WHERE commitment = wanted.commitment AND reason IS NULL
     ORDER BY nonce DESC LIMIT 1),
    (SELECT upper(nonces) - 1 FROM archived_nonces WHERE commitment = wanted.commitment)
) FROM unnest($1::bytea[]) AS wanted (commitment);

-- name: between
SELECT * FROM verdicts
WHERE {in_range}
ORDER BY source_offset LIMIT (SELECT $5::bigint);

-- name: from
SELECT verdicts.* FROM unnest($1::integer[], $2::integer[], $3::bigint[])
    WITH ORDINALITY AS wanted (p, e, o, place)
CROSS JOIN LATERAL (
    SELECT * FROM verdicts WHERE (source_partition, source_epoch, source_offset) = (p, e, o) LIMIT 1
) AS verdicts ORDER BY place;

-- name: last_strays
-- One statement, so that the marks and the rows are of one moment.
SELECT partition, greatest(
    (SELECT max(source_offset) FROM verdicts
     WHERE (source_partition, source_epoch) = (partition, epoch)
       AND source_offset >= recorded AND source_offset < log_end),
    (SELECT max(source_offset) FROM settlement_lines
     WHERE (source_partition, source_epoch) = (partition, epoch)
       AND source_offset >= recorded AND source_offset < log_end)
) FROM partitions JOIN unnest($1::integer[], $2::bigint[]) AS logs (partition, log_end)
USING (partition);

-- name: nonce_is_answered
SELECT EXISTS (SELECT FROM verdicts WHERE commitment = $1 AND nonce = $2 AND reason IS NULL)
    OR EXISTS (SELECT FROM verdicts
               WHERE commitment = $1 AND nonce = $2 AND reason IS NOT NULL AND wallet_id = $3)
    OR EXISTS (SELECT FROM archived_nonces WHERE commitment = $1 AND nonces @> $2::bigint)
    OR EXISTS (SELECT FROM archived_refusals
               WHERE commitment = $1 AND nonce = $2 AND wallet_id = $3);
