-- The rules that queries in several files share. `load_queries` puts each in place of its name.

-- name: takes_its_id
-- Whether a verdict is its id's one answer. It must match the index `one_verdict_per_bet`.
(reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict'))

-- name: verdict_of_wanted
SELECT * FROM verdicts
WHERE bet_id = wanted.bet_id AND wallet_id = wanted.wallet_id AND {takes_its_id} LIMIT 1

-- name: archived_entries_of_wanted
-- OFFSET keeps the subquery, so that each id costs one index lookup whatever the statistics say.
SELECT entries FROM archived_ids
WHERE bucket = ('x' || left(wanted.event_id, 5))::bit(20)::integer
  AND position(decode(right(wanted.event_id, 16), 'hex') IN entries) > 0
OFFSET 0

-- name: of_player
-- The wallet $1's player $2, with the hashes that the indexes of `verdicts` hold.
hashtext(player_id) = hashtext($2) AND hashtext(wallet_id) = hashtext($1)
AND player_id = $2 AND wallet_id = $1

-- name: in_range
-- The offsets from $3 up to $4 of one epoch. `fetch_range` runs a query for each epoch of a range.
-- Postgres ends an index scan at an offset only if the epoch is given by equality. With
-- `(source_epoch, source_offset) < (a, b)` it would read on to the end of the epoch.
source_partition = $1 AND source_epoch = $2 AND source_offset >= $3 AND source_offset < $4

-- name: is_solo
-- This and the next say what counts in the totals. `Group.is_solo_play` gives the reasons.
draw_id IS NULL

-- name: corrects_solo_play
-- Of a row of `adjustments AS a`.
a.reason <> 'voided' AND (
    SELECT {is_solo} FROM verdicts WHERE (source_partition, source_epoch, source_offset)
                                       = (a.source_partition, a.source_epoch, a.source_offset)
) IS NOT FALSE

-- name: current_incarnation
-- Changes when the server restarts or fails over, or the tables are restored.
concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), 'partitions'::regclass::oid)

-- name: log_version
SELECT id FROM operator_log ORDER BY serial DESC LIMIT 1
