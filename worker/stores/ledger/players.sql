-- name: follow_index
-- The planner takes every player for an average one, and would read and sort all of a busy one's
-- rows. Sorting the rows of one instant is an incremental sort, which stays allowed.
SET LOCAL enable_sort = off;

-- name: bets
SELECT * FROM verdicts
WHERE hashtextextended(player_id, hashtext(wallet_id)) = hashtextextended($2, hashtext($1))
  AND wallet_id = $1 AND player_id = $2 AND decided_at >= $3 AND decided_at <= $4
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
