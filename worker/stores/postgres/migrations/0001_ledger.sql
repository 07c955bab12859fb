-- Ids compare byte by byte ("C"): that is quicker, and no locale update can disorder their indexes.

CREATE TABLE seeds (
    commitment  bytea PRIMARY KEY CHECK (length(commitment) = 32),
    wallet_id   text COLLATE "C" NOT NULL,
    player_id   text COLLATE "C" NOT NULL,
    key_id      text NOT NULL,
    sealed      bytea NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    revealed_at timestamptz
);

-- Seeds whose latest state has yet to reach the sealed-seeds topic.
CREATE TABLE unpublished_seeds (commitment bytea PRIMARY KEY);

-- Every key that seals a seed here. A process that lacks one must neither settle nor seal.
-- New seeds are sealed with the one that was added last.
CREATE TABLE vault_keys (key_id text PRIMARY KEY, serial bigint GENERATED ALWAYS AS IDENTITY);

-- Below this position, everything on the sealed-seeds topic is known to be in `seeds`.
CREATE TABLE seed_marks (
    partition integer PRIMARY KEY,
    topic_id  text NOT NULL,
    position  bigint NOT NULL
);

-- Every game that a worker has started with. It is fixed for good once a bet has named it.
CREATE TABLE games (
    id            text COLLATE "C" PRIMARY KEY,
    fingerprint   text NOT NULL,
    definition    text NOT NULL,
    first_used_at timestamptz
);

-- How far each partition of the bets topic has got. See worker/ledger/marks.py.
CREATE TABLE partitions (
    partition         integer PRIMARY KEY,
    topic_id          text NOT NULL,
    epoch             integer NOT NULL DEFAULT 0,
    recorded          bigint NOT NULL DEFAULT 0,
    announced         bigint NOT NULL DEFAULT 0 CHECK (announced <= recorded),
    outputs_id        text NOT NULL,
    outputs_original  boolean NOT NULL DEFAULT true,
    payouts_position  bigint NOT NULL DEFAULT 0,
    rejected_position bigint NOT NULL DEFAULT 0,
    repeats           bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 10);

-- Settlements and rejections share one table so that one unique index covers both.
-- A row with no reason is a settlement.
CREATE TABLE verdicts (
    source_offset    bigint NOT NULL,
    decided_at       timestamptz NOT NULL,
    placed_at        timestamptz,
    nonce            bigint,
    source_partition integer NOT NULL,
    source_epoch     integer NOT NULL,
    pay100           integer,
    outcome_count    smallint,
    event_id         bytea NOT NULL,
    wallet_id        text COLLATE "C",
    bet_id           text COLLATE "C",
    player_id        text COLLATE "C",
    game             text COLLATE "C",
    currency         text COLLATE "C",
    stake_minor      numeric(40),
    payout_minor     numeric(40),
    commitment       bytea,
    client_seed      text,
    card             bytea,
    balls            bytea,
    lines            bytea,
    picks            bytea,
    hits             bytea,
    reason           text,
    detail           text,
    fingerprint      text,
    raw              bytea,
    PRIMARY KEY (source_partition, source_epoch, source_offset),
    CONSTRAINT settled_or_refused CHECK (
        CASE WHEN reason IS NULL
        THEN num_nulls(wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor,
                       pay100, outcome_count, commitment, client_seed, nonce, balls) = 0
             AND stake_minor > 0 AND payout_minor >= 0
        ELSE payout_minor IS NULL AND (reason = 'malformed') = (bet_id IS NULL)
        END
    )
);

CREATE UNIQUE INDEX one_verdict_per_bet ON verdicts (bet_id, wallet_id)
    WHERE reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict');
CREATE UNIQUE INDEX one_settlement_per_nonce ON verdicts (commitment, nonce) WHERE reason IS NULL;
CREATE UNIQUE INDEX one_rejection_per_conflict ON verdicts (event_id)
    WHERE reason = 'bet_id_conflict';
CREATE INDEX refused_nonces ON verdicts (commitment, nonce) WHERE reason IS NOT NULL;

CREATE TABLE settlement_lines (
    source_offset    bigint NOT NULL,
    source_partition integer NOT NULL,
    source_epoch     integer NOT NULL,
    line             smallint NOT NULL,
    wallet_id        text COLLATE "C" NOT NULL,
    bet_id           text COLLATE "C" NOT NULL,
    PRIMARY KEY (source_partition, source_epoch, source_offset, line)
);

-- Totals are kept per partition, so no two workers wait for one row.
CREATE TABLE rtp_totals (
    partition     integer,
    wallet_id     text COLLATE "C",
    game          text COLLATE "C",
    currency      text COLLATE "C",
    spots         smallint,
    outcome_count smallint,
    rounds        bigint NOT NULL,
    stake_minor   numeric NOT NULL,
    payout_minor  numeric NOT NULL,
    rounding_nano numeric NOT NULL,
    PRIMARY KEY (partition, wallet_id, game, currency, spots, outcome_count)
) WITH (fillfactor = 30);

CREATE TABLE rejection_totals (
    partition  integer,
    reason     text,
    rejections bigint NOT NULL,
    PRIMARY KEY (partition, reason)
) WITH (fillfactor = 30);

-- Drawn numbers are stored a byte each. This shows them as an array.
CREATE FUNCTION numbers(packed bytea) RETURNS integer[] LANGUAGE sql IMMUTABLE STRICT AS
$$ SELECT ARRAY(SELECT get_byte(packed, i) FROM generate_series(0, length(packed) - 1) AS i) $$;

CREATE VIEW settlements AS
SELECT wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor, pay100,
       outcome_count, numbers(card) AS card, numbers(balls) AS balls, numbers(lines) AS lines,
       numbers(picks) AS picks, numbers(hits) AS hits,
       encode(commitment, 'hex') AS server_seed_hash, client_seed, nonce, placed_at,
       decided_at AS settled_at, encode(event_id, 'hex') AS event_id,
       source_partition, source_epoch, source_offset
FROM verdicts WHERE reason IS NULL;

CREATE VIEW rejections AS
SELECT wallet_id, bet_id, player_id, reason, detail,
       reason NOT IN ('malformed', 'bet_id_conflict') AS refund, game, currency, stake_minor,
       encode(commitment, 'hex') AS server_seed_hash, nonce, raw, decided_at AS rejected_at,
       encode(event_id, 'hex') AS event_id, source_partition, source_epoch, source_offset
FROM verdicts WHERE reason IS NOT NULL;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% on % is refused: history is never rewritten', TG_OP, TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON verdicts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON settlement_lines
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER fixed_once_used BEFORE UPDATE OR DELETE ON games FOR EACH ROW
    WHEN (OLD.first_used_at IS NOT NULL) EXECUTE FUNCTION refuse_change();
CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON seeds
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER revealed_for_good BEFORE UPDATE ON seeds FOR EACH ROW
    WHEN ((NEW.commitment, NEW.wallet_id, NEW.player_id)
              <> (OLD.commitment, OLD.wallet_id, OLD.player_id)
          OR (OLD.revealed_at IS NOT NULL AND NEW.revealed_at IS DISTINCT FROM OLD.revealed_at))
    EXECUTE FUNCTION refuse_change();
