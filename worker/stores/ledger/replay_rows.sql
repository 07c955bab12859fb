-- name: page
-- The limit is hidden from the planner. If it expected fewer rows than that, as it does
-- of any that are newer than its statistics, it would read and sort the whole range for each page.
SELECT * FROM verdicts
WHERE {in_range}
ORDER BY source_offset LIMIT (SELECT $5::bigint);

-- name: epochs
SELECT DISTINCT source_epoch FROM verdicts WHERE source_partition = $1;

-- name: at
SELECT * FROM verdicts
WHERE source_partition = $1
  AND (source_epoch, source_offset) IN (SELECT * FROM unnest($2::integer[], $3::bigint[]));

-- name: decided_between
SELECT min(ARRAY[source_epoch, source_offset]), max(ARRAY[source_epoch, source_offset])
FROM verdicts WHERE source_partition = $1 AND decided_at >= $2 AND decided_at < $3;

-- name: wrong_lines
-- Whatever does not appear once as a verdict's line and once as a row of settlement_lines.
SELECT DISTINCT source_epoch, source_offset FROM (
    SELECT source_epoch, source_offset, wallet_id, bet_id,
           get_byte(lines, generate_series(0, length(lines) - 1)) AS line
    FROM verdicts
    WHERE {in_range} AND length(lines) > 0
    UNION ALL
    SELECT source_epoch, source_offset, wallet_id, bet_id, line FROM settlement_lines
    WHERE {in_range}
) AS both_sides
GROUP BY source_epoch, source_offset, wallet_id, bet_id, line HAVING count(*) <> 2
UNION
-- No event carries the count, and the totals are filed under it.
SELECT source_epoch, source_offset FROM verdicts
WHERE {in_range} AND outcome_count <> length(coalesce(lines, hits));

-- name: adjustments
SELECT * FROM adjustments
WHERE {in_range}
ORDER BY source_epoch, source_offset, sequence;

-- name: adjustments_at
SELECT * FROM adjustments
WHERE source_partition = $1
  AND (source_epoch, source_offset) IN (SELECT * FROM unnest($2::integer[], $3::bigint[]))
ORDER BY source_epoch, source_offset, sequence;

-- name: lacks_any
-- Scalar subqueries, so that each event costs one index lookup whatever the statistics say.
SELECT EXISTS (
    SELECT FROM unnest($2::integer[], $3::bigint[], $4::text[], $5::text[])
                AS sent (epoch, at, adjustment_id, amount)
    WHERE CASE WHEN adjustment_id IS NULL
        THEN (SELECT true FROM verdicts
              WHERE (source_partition, source_epoch, source_offset) = ($1, epoch, at))
        ELSE (SELECT true FROM adjustments WHERE event_id = adjustment_id AND amount_minor::text = amount)
    END IS NULL
);

-- name: adjustments_of_bets
SELECT * FROM adjustments WHERE wallet_id = $1 AND bet_id = ANY($2::text[])
ORDER BY bet_id, sequence;

-- name: add_adjustment
INSERT INTO adjustments (
    event_id, wallet_id, bet_id, player_id, game, currency, amount_minor, reason, sequence, pay100,
    outcome, adjusted_at, source_partition, source_epoch, source_offset, run_id,
    round_id, funding, metadata
) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19);

-- name: copy_to_quarantine
INSERT INTO quarantine (run_id, source_partition, source_epoch, source_offset, from_table, content)
SELECT $4, source_partition, source_epoch, source_offset, '{table}', to_jsonb({table})
FROM {table} WHERE source_partition = $1
  AND (source_epoch, source_offset) IN (SELECT * FROM unnest($2::integer[], $3::bigint[]));

-- name: quarantined_by_unfinished_runs
SELECT DISTINCT source_partition FROM quarantine JOIN replay_runs USING (run_id)
WHERE finished_at IS NULL;

-- name: remove
DELETE FROM {table} WHERE source_partition = $1
  AND (source_epoch, source_offset) IN (SELECT * FROM unnest($2::integer[], $3::bigint[]));
