-- name: follow_index
-- The planner takes every player for an average one, and would read and sort all of a busy one's
-- rows. Sorting the rows of one instant is an incremental sort, which stays allowed.
SET LOCAL enable_sort = off;

-- name: bets
SELECT * FROM verdicts
WHERE {of_player} AND decided_at >= $3 AND decided_at <= $4
  AND (decided_at, source_partition, source_epoch, source_offset) < ($4, $5, $6, $7)
  AND {takes_its_id}
ORDER BY decided_at DESC, source_partition DESC, source_epoch DESC, source_offset DESC
LIMIT $8;

-- name: open_seeds
SELECT commitment FROM seeds
WHERE wallet_id = $1 AND player_id = $2 AND revealed_at IS NULL
  AND (created_at, commitment) < ($3, $4)
ORDER BY created_at DESC, commitment DESC
LIMIT $5;

-- name: one_index_at_a_time
-- Or the planner would join the player's few entries to those of the whole range.
SET LOCAL enable_bitmapscan = off; SET LOCAL plan_cache_mode = force_custom_plan;

-- name: in_range_naming
{in_range} AND player_id = $6 AND hashtext(player_id) = hashtext($6)
AND ($7::text IS NULL OR hashtext(wallet_id) = hashtext($7))

-- name: places
SELECT source_epoch, source_offset FROM verdicts WHERE {in_range_naming} AND {takes_its_id}
UNION
SELECT source_epoch, source_offset FROM verdicts
WHERE {in_range_naming} AND reason IN ('malformed', 'bet_id_conflict')
UNION
SELECT source_epoch, source_offset FROM adjustments WHERE {in_range} AND player_id = $6
LIMIT (SELECT $5::bigint);
