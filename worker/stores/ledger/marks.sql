-- name: all
SELECT partition, topic_id, epoch, recorded, announced, outputs_id, first_outputs AS outputs_original,
       payouts_position, rejected_position, mending,
       coalesce(source_epoch, 0) AS archived_epoch, coalesce(source_offset, 0) AS archived_offset,
       -- Changes when the server restarts or fails over, or the tables are restored.
       concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), partitions.tableoid)
           AS incarnation
FROM partitions LEFT JOIN archived_marks USING (partition);

-- name: incarnation
SELECT {current_incarnation};

-- name: open
-- Rows that exist are left out first, since a trigger refuses any attempt on a claimed one.
INSERT INTO partitions (partition, topic_id, outputs_id)
SELECT wanted, $2, $3 FROM unnest($1::integer[]) AS wanted
WHERE NOT EXISTS (SELECT FROM partitions WHERE partition = wanted) ORDER BY wanted
ON CONFLICT DO NOTHING;

-- name: save
WITH saved AS (
    UPDATE partitions AS stored
    SET recorded = new.recorded, repeats = stored.repeats + new.repeats,
        announced = greatest(stored.announced, new.announced),
        first_outputs = first_outputs AND stored.outputs_id = new.outputs_id,
        outputs_id = new.outputs_id,
        payouts_position = new.payouts_position, rejected_position = new.rejected_position
    FROM unnest($1::integer[], $2::integer[], $3::bigint[], $4::text[], $5::bigint[], $6::bigint[],
                $7::bigint[], $8::text[], $9::bigint[], $10::bigint[])
         AS new (partition, epoch, last_seen, incarnation, recorded, repeats,
                 announced, outputs_id, payouts_position, rejected_position)
    WHERE (stored.partition, stored.epoch, stored.recorded) = (new.partition, new.epoch, new.last_seen)
      AND NOT mending
      AND concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), stored.tableoid)
          = new.incarnation
    RETURNING stored.partition
)
SELECT ARRAY(SELECT partition FROM saved);
