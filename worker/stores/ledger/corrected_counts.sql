-- name: version
-- Only a run adds or removes adjustments, and it ends by recounting the totals.
SELECT (SELECT max(serial) FROM adjustments), max(started_at), max(finished_at) FROM replay_runs;

-- name: moves
-- Rounds whose last correction gave them another number of lines or hits.
SELECT v.wallet_id, v.game, v.currency, coalesce(length(v.picks), 0), moved.outcome_count, sum(rounds)
FROM (
    SELECT DISTINCT ON (source_partition, source_epoch, source_offset)
           source_partition, source_epoch, source_offset,
           jsonb_array_length(jsonb_path_query_array(outcome, '$.lines[*]'))
           + jsonb_array_length(jsonb_path_query_array(outcome, '$.hits[*]')) AS outcome_count
    FROM adjustments AS a WHERE {corrects_solo_play}
    ORDER BY source_partition, source_epoch, source_offset, sequence DESC
) AS corrected
JOIN verdicts AS v USING (source_partition, source_epoch, source_offset)
CROSS JOIN LATERAL (VALUES (v.outcome_count, -1), (corrected.outcome_count, 1))
    AS moved (outcome_count, rounds)
WHERE v.reason IS NULL AND v.outcome_count <> corrected.outcome_count
GROUP BY 1, 2, 3, 4, 5
UNION ALL
SELECT wallet_id, game, currency, spots, outcome_count, rounds_moved FROM archived_totals
WHERE rounds_moved <> 0;
