-- oldest release: 9ac318a (schema 4)
-- What a contract 2 bet asks to have back in every answer, and the trace that a message was part of.
ALTER TABLE verdicts
    ADD COLUMN round_id    text COLLATE "C",
    ADD COLUMN funding     text,
    ADD COLUMN metadata    text,
    ADD COLUMN traceparent text;

ALTER TABLE adjustments
    ADD COLUMN round_id text COLLATE "C",
    ADD COLUMN funding  text,
    ADD COLUMN metadata text;

CREATE OR REPLACE VIEW settlements AS
SELECT wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor, pay100,
       outcome_count, numbers(card) AS card, numbers(balls) AS balls, numbers(lines) AS lines,
       numbers(picks) AS picks, numbers(hits) AS hits,
       encode(commitment, 'hex') AS server_seed_hash, client_seed, nonce, placed_at,
       decided_at AS settled_at, encode(event_id, 'hex') AS event_id,
       source_partition, source_epoch, source_offset,
       round_id, coalesce(funding, 'cash') AS funding, metadata
FROM verdicts WHERE reason IS NULL;

CREATE OR REPLACE VIEW rejections AS
SELECT wallet_id, bet_id, player_id, reason, detail,
       reason NOT IN ('malformed', 'bet_id_conflict') AS refund, game, currency, stake_minor,
       encode(commitment, 'hex') AS server_seed_hash, nonce, raw, decided_at AS rejected_at,
       encode(event_id, 'hex') AS event_id, source_partition, source_epoch, source_offset,
       round_id, coalesce(funding, 'cash') AS funding, metadata
FROM verdicts WHERE reason IS NOT NULL;
