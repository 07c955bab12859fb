-- name: put_back
INSERT INTO tickets
SELECT bet_id, wallet_id, player_id, draw_id, number, cards, stake_minor::numeric, source_partition,
       fingerprint, entry, event, true, CASE WHEN is_intact THEN {checksum} END
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::bigint[], $6::integer[], $7::text[],
    $8::integer[], $9::text[], $10::text[], $11::text[], $12::boolean[])
    AS new (bet_id, wallet_id, player_id, draw_id, number, cards, stake_minor, source_partition,
            fingerprint, entry, event, is_intact)
ON CONFLICT (bet_id, wallet_id) DO UPDATE
SET (player_id, draw_id, number, cards, stake_minor, source_partition, fingerprint, entry, event,
     acknowledged, checksum)
  = (excluded.player_id, excluded.draw_id, excluded.number, excluded.cards, excluded.stake_minor,
     excluded.source_partition, excluded.fingerprint, excluded.entry, excluded.event, true,
     excluded.checksum);

-- name: add_cards
INSERT INTO accepted_cards AS known
SELECT draw_id, range_agg(int8range(number, number + cards))
FROM unnest($1::text[], $2::bigint[], $3::integer[]) AS new (draw_id, number, cards) GROUP BY 1
ON CONFLICT (draw_id) DO UPDATE SET numbers = known.numbers + excluded.numbers;

-- name: columns
bet_id, wallet_id, player_id, draw_id, number, cards, stake_minor::text, source_partition,
fingerprint, entry, event

-- name: checksum
hash_record_extended(ROW({columns}), 0)

-- name: find_unchanged
SELECT found.* FROM unnest($1::text[], $2::text[]) AS wanted (wallet_id, bet_id)
CROSS JOIN LATERAL (
    SELECT event, fingerprint FROM tickets
    WHERE bet_id = wanted.bet_id AND wallet_id = wanted.wallet_id AND checksum = {checksum} LIMIT 1
) AS found;

-- name: unchanged_entries
-- As a JSON array, or null unless every row of the draw fits its checksum.
SELECT '[' || string_agg(entry, ',') || ']' FROM tickets WHERE draw_id = $1
HAVING bool_and((checksum = {checksum}) IS TRUE);

-- name: find
SELECT found.* FROM unnest($1::text[], $2::text[]) AS wanted (wallet_id, bet_id)
CROSS JOIN LATERAL (
    SELECT {columns} FROM tickets
    WHERE bet_id = wanted.bet_id AND wallet_id = wanted.wallet_id LIMIT 1
) AS found;

-- name: most_cards
SELECT coalesce(max(cards), 1) FROM tickets WHERE cards > 1;

-- name: count_cards
SELECT found.* FROM unnest($1::text[], $2::text[]) AS wanted (wallet_id, bet_id)
CROSS JOIN LATERAL (
    SELECT wallet_id, bet_id, cards FROM tickets
    WHERE bet_id = wanted.bet_id AND wallet_id = wanted.wallet_id LIMIT 1
) AS found;

-- name: rows
SELECT {columns} FROM tickets WHERE bet_id = ANY($1::text[]);

-- name: cards_sold
SELECT greatest(
    (SELECT number + cards FROM tickets WHERE draw_id = $1 ORDER BY number DESC LIMIT 1),
    (SELECT upper(numbers) FROM accepted_cards WHERE draw_id = $1)
);

-- name: sales
SELECT count(*), coalesce(sum(stake_minor), 0)::text FROM tickets WHERE draw_id = $1;

-- name: page
-- A restore can leave two tickets with one number.
SELECT {columns} FROM (
    SELECT * FROM tickets
    WHERE draw_id = $1 AND number >= $2 AND (number, bet_id, wallet_id) > ($2, $3, $4)
    ORDER BY number FETCH FIRST ($5::integer) ROWS WITH TIES
) AS page ORDER BY number, bet_id, wallet_id;

-- name: in_rows
SELECT coalesce(range_agg(int8range(number, number + greatest(cards, 0))), int8multirange())
FROM tickets WHERE draw_id = $1

-- name: lacks_rows
SELECT NOT numbers <@ ({in_rows}) FROM accepted_cards WHERE draw_id = $1;

-- name: give_up
UPDATE accepted_cards SET numbers = numbers * ({in_rows}) WHERE draw_id = $1;

-- name: remove
DELETE FROM tickets WHERE wallet_id = $1 AND bet_id = $2;

-- name: players
-- It stops at $2 of them.
SELECT count(*) FROM (
    SELECT DISTINCT wallet_id, player_id FROM tickets WHERE draw_id = $1 LIMIT $2
) AS players;

-- name: unacknowledged
SELECT wallet_id, bet_id FROM tickets
WHERE NOT acknowledged AND source_partition = ANY($1::integer[])
ORDER BY draw_id, number;

-- name: any_unacknowledged
SELECT min(source_partition) FROM tickets WHERE draw_id = $1 AND NOT acknowledged;

-- name: unannounced
SELECT wanted.wallet_id, wanted.bet_id, wanted.source_partition, wanted.fingerprint,
       v.bet_id IS NOT NULL AS is_recorded
FROM tickets AS wanted LEFT JOIN LATERAL ({verdict_of_wanted}) AS v ON true
LEFT JOIN partitions ON partition = v.source_partition
WHERE wanted.draw_id = $1 AND ((source_epoch, source_offset) < (epoch, announced)) IS NOT TRUE;

-- name: unhonoured
-- With no payout, a ticket is in order if its number is archived or given up, or if it has a row
-- whose id has no verdict in the ledger: it waits, or its verdict is lost.
SELECT listed.number, paid.bet_id IS NOT NULL
FROM unnest($3::bigint[], $4::text[], $5::numeric[]) AS listed (number, entry, owed)
LEFT JOIN LATERAL (
    SELECT bet_id, wallet_id, payout_minor FROM verdicts
    WHERE commitment = $2 AND nonce = listed.number AND reason IS NULL LIMIT 1
) AS paid ON true
WHERE CASE
    WHEN paid.payout_minor = owed THEN false
    WHEN paid.bet_id IS NOT NULL THEN (
        SELECT bool_or(reason = 'voided') OR paid.payout_minor + sum(amount_minor) = owed
        FROM adjustments WHERE bet_id = paid.bet_id AND wallet_id = paid.wallet_id
    ) IS NOT TRUE
    ELSE (SELECT nonces @> listed.number FROM archived_nonces WHERE commitment = $2) IS NOT TRUE
        AND (SELECT true FROM tickets AS wanted LEFT JOIN LATERAL ({verdict_of_wanted}) AS v ON true
             WHERE wanted.draw_id = $1 AND number = listed.number AND entry = listed.entry
               AND v.bet_id IS NULL LIMIT 1) IS NULL
END;

-- name: draw_of_player
SELECT draw_id FROM tickets WHERE wallet_id = $1 AND player_id = $2 LIMIT 1;

-- name: without_payout
SELECT number FROM unnest($2::bigint[]) AS listed (number) WHERE NOT EXISTS (
    SELECT FROM verdicts WHERE commitment = $1 AND nonce = number AND reason IS NULL
) ORDER BY number;
