-- name: place
SELECT url FROM archive_place;

-- name: set_place
INSERT INTO archive_place (url) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET url = $1;

-- name: between
SELECT manifest FROM archived_segments WHERE last_at >= $1 AND first_at < $2 ORDER BY name;

-- name: unindexed
SELECT manifest FROM archived_segments WHERE NOT indexed ORDER BY name;

-- name: add
INSERT INTO archived_segments (name, partition, first_at, last_at, manifest, rejections)
VALUES ($1, $2, $3, $4, $5, $6) RETURNING id;

-- name: replace
-- A revision may have rows that had been lost, and so span more time.
UPDATE archived_segments
SET manifest = $2, first_at = least(first_at, $3), last_at = greatest(last_at, $4)
WHERE name = $1 RETURNING id;

-- name: move_mark
INSERT INTO archived_marks VALUES ($1, $2, $3) ON CONFLICT (partition) DO UPDATE
SET source_epoch = excluded.source_epoch, source_offset = excluded.source_offset;

-- name: add_totals
INSERT INTO archived_totals AS total
SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[], $5::smallint[], $6::smallint[],
                         $7::bigint[], $8::numeric[], $9::numeric[], $10::numeric[], $11::bigint[])
ON CONFLICT (partition, wallet_id, game, currency, spots, outcome_count) DO UPDATE
SET rounds = total.rounds + excluded.rounds,
    stake_minor = total.stake_minor + excluded.stake_minor,
    payout_minor = total.payout_minor + excluded.payout_minor,
    rounding_nano = total.rounding_nano + excluded.rounding_nano,
    rounds_moved = total.rounds_moved + excluded.rounds_moved;

-- name: catch_up_marks
-- As if a backup had been taken at the segment's end. Workers wait until a replay has finished.
UPDATE partitions
SET epoch = $2, recorded = $3, announced = $3, topic_id = $4, outputs_id = $5, first_outputs = $6,
    payouts_position = $7, rejected_position = $8, mending = true
WHERE partition = $1 AND (epoch, recorded) < ($2, $3);

-- name: catch_up_announced
UPDATE partitions SET announced = $3 WHERE partition = $1 AND epoch = $2 AND announced < $3;
