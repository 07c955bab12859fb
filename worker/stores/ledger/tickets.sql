-- name: put_back
INSERT INTO tickets
SELECT *, true FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::bigint[],
    $6::integer[], $7::numeric[], $8::integer[], $9::text[], $10::text[], $11::text[])
ON CONFLICT (bet_id, wallet_id) DO UPDATE
SET (player_id, draw_id, number, cards, stake_minor, source_partition, fingerprint, entry, event,
     acknowledged)
  = (excluded.player_id, excluded.draw_id, excluded.number, excluded.cards, excluded.stake_minor,
     excluded.source_partition, excluded.fingerprint, excluded.entry, excluded.event, true);

-- name: find
SELECT found.* FROM unnest($1::text[], $2::text[]) AS wanted (wallet_id, bet_id)
CROSS JOIN LATERAL (
    SELECT wallet_id, bet_id, fingerprint, event FROM tickets
    WHERE bet_id = wanted.bet_id AND wallet_id = wanted.wallet_id LIMIT 1
) AS found;

-- name: count_cards
SELECT found.* FROM unnest($1::text[], $2::text[]) AS wanted (wallet_id, bet_id)
CROSS JOIN LATERAL (
    SELECT wallet_id, bet_id, cards FROM tickets
    WHERE bet_id = wanted.bet_id AND wallet_id = wanted.wallet_id LIMIT 1
) AS found;

-- name: rows
SELECT bet_id, wallet_id, player_id, draw_id, number, cards, stake_minor::text, source_partition,
       fingerprint, entry, event
FROM tickets WHERE bet_id = ANY($1::text[]);

-- name: cards_sold
SELECT number + cards FROM tickets WHERE draw_id = $1 ORDER BY number DESC LIMIT 1;

-- name: sales
SELECT count(*), coalesce(sum(stake_minor), 0)::text FROM tickets WHERE draw_id = $1;

-- name: entries
SELECT '[' || coalesce(string_agg(entry, ',' ORDER BY number), '') || ']' FROM tickets
WHERE draw_id = $1;

-- name: players
-- It stops at $2 of them.
SELECT count(*) FROM (
    SELECT DISTINCT wallet_id, player_id FROM tickets WHERE draw_id = $1 LIMIT $2
) AS players;

-- name: unacknowledged
SELECT event FROM tickets WHERE NOT acknowledged AND source_partition = ANY($1::integer[])
ORDER BY draw_id, number;

-- name: any_unacknowledged
SELECT min(source_partition) FROM tickets WHERE draw_id = $1 AND NOT acknowledged;

-- name: verdict
SELECT source_partition AS partition, source_epoch, source_offset FROM verdicts AS v
WHERE v.bet_id = t.bet_id AND v.wallet_id = t.wallet_id
  AND (reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict'))
LIMIT 1

-- name: unanswered
SELECT t.source_partition, wallet_id, bet_id, fingerprint
FROM tickets AS t LEFT JOIN LATERAL ({verdict}) AS v ON true
WHERE draw_id = $1 AND v.partition IS NULL;

-- name: unannounced
SELECT wallet_id, bet_id FROM tickets AS t LEFT JOIN LATERAL ({verdict}) AS v ON true
LEFT JOIN partitions USING (partition)
WHERE draw_id = $1 AND ((source_epoch, source_offset) < (epoch, announced)) IS NOT TRUE;

-- name: draw_of_player
SELECT draw_id FROM tickets WHERE wallet_id = $1 AND player_id = $2 LIMIT 1;
