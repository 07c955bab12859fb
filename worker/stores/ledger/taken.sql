-- name: waiting
SELECT wallet_id, bet_id, found.* FROM unnest($1::text[], $2::text[]) AS wanted (wallet_id, bet_id)
CROSS JOIN LATERAL (
    SELECT fingerprint FROM tickets
    WHERE bet_id = wanted.bet_id AND wallet_id = wanted.wallet_id LIMIT 1
) AS found;

-- name: verdicts
-- It leaves out the outcome, which may have a hundred cards.
SELECT wanted.*, source_partition, source_offset, source_epoch, reason, fingerprint, player_id,
       game, currency, stake_minor::text, encode(commitment, 'hex') AS server_seed_hash,
       client_seed, nonce, picks, round_id, funding, draw_id
FROM unnest($1::text[], $2::text[]) AS wanted (wallet_id, bet_id)
CROSS JOIN LATERAL ({verdict_of_wanted}) AS found;

-- name: may_be_taken
SELECT coalesce(
    (SELECT true FROM tickets WHERE bet_id = wanted.bet_id AND wallet_id = wanted.wallet_id),
    (SELECT true FROM ({verdict_of_wanted}) AS verdict),
    (SELECT true FROM ({archived_entries_of_wanted}) AS archived LIMIT 1),
    false
)
FROM unnest($1::text[], $2::text[], $3::text[])
    WITH ORDINALITY AS wanted (wallet_id, bet_id, event_id, place)
ORDER BY place;

-- name: conflicts
SELECT encode(event_id, 'hex') AS event_id, source_partition, source_offset, source_epoch
FROM verdicts WHERE event_id = ANY($1::bytea[]) AND reason = 'bet_id_conflict';

-- name: played
SELECT wanted.*, found.* FROM unnest($1::text[], $2::bigint[]) AS wanted (commitment, nonce)
CROSS JOIN LATERAL (
    SELECT source_partition, source_offset, source_epoch FROM verdicts
    WHERE commitment = decode(wanted.commitment, 'hex') AND nonce = wanted.nonce AND reason IS NULL
    LIMIT 1
) AS found;
