-- name: first_staying
-- The first verdict that is too new, is of a draw that is still being paid, or has an adjustment
-- that the monitor has yet to count.
(SELECT source_epoch, source_offset FROM verdicts
 WHERE {in_range} AND (decided_at >= $5 OR draw_id = ANY(ARRAY(SELECT draw_id FROM draws WHERE step = 2)))
 ORDER BY 1, 2 LIMIT 1)
UNION ALL
SELECT source_epoch, source_offset FROM adjustments AS a
WHERE {in_range} AND serial > (SELECT adjustment_serial FROM monitor_progress) AND {corrects_solo_play}
ORDER BY 1, 2 LIMIT 1;

-- name: count
SELECT count(*) FROM verdicts WHERE {in_range} AND decided_at < $5;

-- name: delete_lines
DELETE FROM settlement_lines WHERE {in_range};

-- name: delete_verdicts
DELETE FROM verdicts WHERE {in_range};

-- name: delete_adjustments
DELETE FROM adjustments WHERE {in_range}
RETURNING event_id, serial <= (SELECT adjustment_serial FROM monitor_progress);

-- name: vacuum
VACUUM (SKIP_LOCKED, TRUNCATE false) verdicts, settlement_lines, adjustments,
    archived_ids, archived_nonces;

-- name: oldest_age
-- One step down the primary key for each partition. Starting at the mark skips the deleted rows.
SELECT greatest(now() - min(next.decided_at), interval '0')
FROM partitions AS p LEFT JOIN archived_marks AS m USING (partition)
CROSS JOIN LATERAL (
    SELECT decided_at FROM verdicts AS v
    WHERE v.source_partition = p.partition
      AND (v.source_epoch, v.source_offset)
          >= (coalesce(m.source_epoch, 0), coalesce(m.source_offset, 0))
    ORDER BY v.source_epoch, v.source_offset LIMIT 1
) AS next;

-- name: any_verdict
SELECT EXISTS (SELECT FROM verdicts WHERE {in_range} AND (reason IS NULL AND $5 OR reason IS NOT NULL AND $6));
