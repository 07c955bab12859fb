-- The whole schema as it is today, to be read. Nothing installs this file: `fairsettle migrate`
-- applies migrations/, and tests/stores/ledger/test_schema.py checks that both give the same database.
--
--   1. Guards     trigger functions that keep history from being rewritten
--   2. Verdicts   the answer to every bet, and the views to query them through
--   3. Progress   how far each partition of the bets topic has got, and running totals
--   4. Seeds      the vault
--   5. Games      the rules that bets were settled under
--   6. Replay     repairs, and their audit trail
--   7. Monitor    drift checks, alarms and RTP over time
--   8. Sums       the totals and the RTP buckets, added up over all wallets; money by the quarter hour
--   9. Log        what operators did, and so the controls in force
--  10. Archive    what is kept of verdicts that have moved to the archive
--  11. Erasures   which players have been erased
--  12. Draws      shared draws, and their tickets
--  13. Migrations which of them have been applied
--
-- Throughout:
--   * A column that ends in `_minor` is money, in the currency's smallest unit.
--   * `source_partition`, `source_epoch` and `source_offset` are the place of a bet's message on the
--     bets topic. The epoch goes up when offsets start again, as on a recreated topic.
--   * A `commitment` is the SHA-256 of a server seed. Events call it `server_seed_hash`.
--   * Ids compare byte by byte ("C"). That is quicker, and no locale update can disorder an index.
--   * A low `fillfactor` leaves room in the page for rows that are updated all the time.
--   * The ledger may be in any schema. Migrations run with the path `that schema, pg_temp`, and a
--     function that says `SET search_path FROM CURRENT` keeps it. So no caller's own table, not even
--     a temporary one, can pose as one of the ledger's.


-- 1. Guards ---------------------------------------------------------------------------------------

-- Refuses whatever fired the trigger.
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% on % is refused: history is never rewritten', TG_OP, TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;

-- Refuses an update, unless its transaction is carrying out an erasure.
CREATE FUNCTION refuse_unless_erasing() RETURNS trigger LANGUAGE plpgsql
SET search_path FROM CURRENT AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM erasures WHERE transaction_id = pg_current_xact_id()) THEN
        RAISE EXCEPTION 'UPDATE on % is refused: history is never rewritten', TG_TABLE_NAME
            USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NULL;
END $$;

-- Refuses to delete a row, unless it is archived or the same transaction has copied it whole into
-- `quarantine`.
CREATE FUNCTION refuse_delete() RETURNS trigger LANGUAGE plpgsql
SET search_path FROM CURRENT AS $$
BEGIN
    IF EXISTS (
        SELECT FROM deleted AS d LEFT JOIN archived_marks AS m ON m.partition = d.source_partition
        WHERE CASE WHEN (d.source_epoch, d.source_offset) < (m.source_epoch, m.source_offset)
              THEN false ELSE NOT EXISTS (
            SELECT FROM quarantine AS q
            WHERE (q.source_partition, q.source_epoch, q.source_offset)
                      = (d.source_partition, d.source_epoch, d.source_offset)
              AND q.transaction_id = pg_current_xact_id() AND q.content = to_jsonb(d)
        ) END
    ) THEN
        RAISE EXCEPTION 'DELETE on % is refused: history is never rewritten', TG_TABLE_NAME
            USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NULL;
END $$;


-- 2. Verdicts -------------------------------------------------------------------------------------

-- A row per message that was answered: a settlement if `reason` is null, and otherwise a rejection.
-- They share a table so that one unique index covers both. A bet that is sent again adds no row.
-- A row holds all of its event, so the event can always be announced again.
CREATE TABLE verdicts (
    -- The columns of fixed width come first, widest first, which wastes no space on padding.
    source_offset    bigint NOT NULL,
    decided_at       timestamptz NOT NULL,  -- by the worker's clock
    placed_at        timestamptz,           -- by the wallet's, if the bet said
    nonce            bigint,                -- which of the seed's rounds was played
    source_partition integer NOT NULL,
    source_epoch     integer NOT NULL,
    pay100           integer,               -- the multiplier in hundredths, stake included
    outcome_count    smallint,              -- completed lines, or hits: what the paytable pays by
    event_id         bytea NOT NULL,        -- of the payout or rejection event

    -- The bet. A rejection has as much of it as could be read.
    wallet_id        text COLLATE "C",
    bet_id           text COLLATE "C",      -- unique within its wallet
    player_id        text COLLATE "C",
    game             text COLLATE "C",
    currency         text COLLATE "C",
    stake_minor      numeric(40),
    payout_minor     numeric(40),           -- stake_minor * pay100 / 100, rounded down
    commitment       bytea,
    client_seed      text,

    -- The round, a byte for each number. `numbers()` unpacks them.
    card             bytea,                 -- bingo: row by row, with 0 for the free cell
    balls            bytea,                 -- in the order drawn
    lines            bytea,                 -- bingo: the completed lines
    picks            bytea,                 -- keno: the player's numbers
    hits             bytea,                 -- keno: the picks that were drawn

    -- Rejections only.
    reason           text,                  -- a code for programs
    detail           text,                  -- the same for people
    fingerprint      text,                  -- of the bet's content: tells a repeat from a conflict
    raw              bytea,                 -- the message's first 64 KiB

    -- From a contract 2 bet, and null otherwise. They come back in every answer.
    round_id         text COLLATE "C",
    funding          text,                  -- cash, bonus or free; null counts as cash
    metadata         text,                  -- a JSON object, with its numbers as they were written

    traceparent      text,                  -- the message's header, which its answer carries too

    -- Set if the bet is a ticket for a shared draw. A hall's ticket has its cards one after another
    -- in `card`, and their number in `outcome_count`.
    draw_id          text COLLATE "C",

    PRIMARY KEY (source_partition, source_epoch, source_offset),
    -- A settlement is complete. A rejection pays nothing, and names its bet unless it is malformed.
    CONSTRAINT settled_or_refused CHECK (
        CASE WHEN reason IS NULL
        THEN num_nulls(wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor,
                       pay100, outcome_count, commitment, client_seed, nonce, balls) = 0
             AND stake_minor > 0 AND payout_minor >= 0
        ELSE payout_minor IS NULL AND (reason = 'malformed') = (bet_id IS NULL)
        END
    )
);

-- A bet is paid or refunded once. The two reasons that are left out move no money.
CREATE UNIQUE INDEX one_verdict_per_bet ON verdicts (bet_id, wallet_id)
    WHERE reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict');
-- A round is played once, so a known winner cannot be bet on again.
CREATE UNIQUE INDEX one_settlement_per_nonce ON verdicts (commitment, nonce) WHERE reason IS NULL;
-- Other content under a used bet id is rejected once, however often it is sent.
CREATE UNIQUE INDEX one_rejection_per_conflict ON verdicts (event_id)
    WHERE reason = 'bet_id_conflict';
-- Tells a nonce that was refused from one that never got a verdict.
CREATE INDEX refused_nonces ON verdicts (commitment, nonce) WHERE reason IS NOT NULL;
-- A player's history. Every bet pays for this index, and a hash of the ids is cheaper to keep than
-- the ids, however long they are. Hash indexes use the same function, so it never changes.
CREATE INDEX verdicts_by_player ON verdicts (hashtext(player_id), hashtext(wallet_id), decided_at)
    WHERE reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict');
-- What `verdicts_by_player` leaves out, and the rows that name no player or no wallet.
CREATE INDEX other_verdicts_by_player ON verdicts (hashtext(player_id), hashtext(wallet_id))
    WHERE reason IN ('malformed', 'bet_id_conflict') OR wallet_id IS NULL OR player_id IS NULL;
-- Lets `fairsettle report` skip most of a long ledger, at almost no cost to a write.
CREATE INDEX verdicts_by_time ON verdicts USING brin (decided_at) WITH (autosummarize = on);

CREATE TRIGGER append_only BEFORE TRUNCATE ON verdicts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_erased BEFORE UPDATE ON verdicts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unless_erasing();
CREATE TRIGGER never_lost AFTER DELETE ON verdicts
    REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION refuse_delete();

-- A row per completed line of a bingo settlement: `verdicts.lines` in a form that SQL can join.
CREATE TABLE settlement_lines (
    source_offset    bigint NOT NULL,
    source_partition integer NOT NULL,
    source_epoch     integer NOT NULL,
    line             smallint NOT NULL,
    wallet_id        text COLLATE "C" NOT NULL,
    bet_id           text COLLATE "C" NOT NULL,
    PRIMARY KEY (source_partition, source_epoch, source_offset, line)
);

CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON settlement_lines
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER never_lost AFTER DELETE ON settlement_lines
    REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION refuse_delete();

-- Unpacks numbers that are stored a byte each.
CREATE FUNCTION numbers(packed bytea) RETURNS integer[] LANGUAGE sql IMMUTABLE STRICT AS
$$ SELECT ARRAY(SELECT get_byte(packed, i) FROM generate_series(0, length(packed) - 1) AS i) $$;

-- The two kinds of verdict, with arrays and hex in place of bytes. Query these, not `verdicts`.
CREATE VIEW settlements AS
SELECT wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor, pay100,
       outcome_count, numbers(card) AS card, numbers(balls) AS balls, numbers(lines) AS lines,
       numbers(picks) AS picks, numbers(hits) AS hits,
       encode(commitment, 'hex') AS server_seed_hash, client_seed, nonce, placed_at,
       decided_at AS settled_at, encode(event_id, 'hex') AS event_id,
       source_partition, source_epoch, source_offset,
       round_id, coalesce(funding, 'cash') AS funding, metadata, draw_id
FROM verdicts WHERE reason IS NULL;

CREATE VIEW rejections AS
SELECT wallet_id, bet_id, player_id, reason, detail,
       reason NOT IN ('malformed', 'bet_id_conflict') AS refund, game, currency, stake_minor,
       encode(commitment, 'hex') AS server_seed_hash, nonce, raw, decided_at AS rejected_at,
       encode(event_id, 'hex') AS event_id, source_partition, source_epoch, source_offset,
       round_id, coalesce(funding, 'cash') AS funding, metadata, draw_id
FROM verdicts WHERE reason IS NOT NULL;


-- 3. Progress -------------------------------------------------------------------------------------

-- A row per partition of the bets topic. A verdict is first recorded here in Postgres and then
-- announced on Kafka, and these marks say how far each has got. See worker/stores/ledger/marks.py.
CREATE TABLE partitions (
    partition         integer PRIMARY KEY,
    -- Kafka's id for the bets topic. A recreated topic has another.
    topic_id          text NOT NULL,
    -- The `source_epoch` of new verdicts.
    epoch             integer NOT NULL DEFAULT 0,
    -- Every message below this offset has its verdict, or was a repeat.
    recorded          bigint NOT NULL DEFAULT 0,
    -- Every verdict below this offset is on an output topic. Later ones may be.
    announced         bigint NOT NULL DEFAULT 0 CHECK (announced <= recorded),
    -- Kafka's ids for the payouts and rejected topics.
    outputs_id        text NOT NULL,
    -- False once one of them has been recreated, and so has lost events.
    first_outputs     boolean NOT NULL DEFAULT true,
    -- The offsets of those two topics from which to look for events at or above `announced`.
    payouts_position  bigint NOT NULL DEFAULT 0,
    rejected_position bigint NOT NULL DEFAULT 0,
    -- How many messages repeated a bet that already had its verdict.
    repeats           bigint NOT NULL DEFAULT 0,
    -- While true, a replay owns the marks and no worker may move them.
    mending           boolean NOT NULL DEFAULT false,
    -- These three keep the partition to one Kafka producer. See worker/services/standing/claims.py.
    -- The id of the latest owner's claim.
    claim             uuid,
    -- The name of that owner's producer, which the next owner must fence.
    announcer         text,
    -- Proof from Kafka that every earlier producer is fenced. Null until the claim is complete.
    stamp             text
) WITH (fillfactor = 10);

-- Sums of settlements and their adjustments, so that RTP is read without a scan of the ledger.
-- They change in the same transaction as the rows. Each partition has its own, so no two workers
-- wait for one row.
CREATE TABLE rtp_totals (
    partition               integer,
    wallet_id               text COLLATE "C",
    game                    text COLLATE "C",
    currency                text COLLATE "C",
    spots                   smallint,  -- how many numbers were picked: 0 for bingo
    outcome_count           smallint,
    rounds                  bigint NOT NULL,
    stake_minor             numeric NOT NULL,
    payout_minor            numeric NOT NULL,
    -- What rounding down is expected to have kept from players, in billionths of a minor unit.
    rounding_nano           numeric NOT NULL,
    -- What replays have subtracted. A sum plus this never falls, as a Prometheus counter must not.
    rounds_taken_back       bigint NOT NULL DEFAULT 0,
    stake_taken_back_minor  numeric NOT NULL DEFAULT 0,
    payout_taken_back_minor numeric NOT NULL DEFAULT 0,
    PRIMARY KEY (partition, wallet_id, game, currency, spots, outcome_count)
) WITH (fillfactor = 30);

CREATE INDEX rtp_totals_by_wallet ON rtp_totals (wallet_id);

-- The same for rejections.
CREATE TABLE rejection_totals (
    partition             integer,
    reason                text,
    rejections            bigint NOT NULL,
    rejections_taken_back bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (partition, reason)
) WITH (fillfactor = 30);


-- 4. Seeds ----------------------------------------------------------------------------------------

-- A row per server seed, which is never stored in the clear. The sealed-seeds topic holds a copy.
-- Only a process that can open a seed can compute its proofs, so SQL alone can forge neither.
-- See worker/services/vault/keyring.py.
CREATE TABLE seeds (
    commitment   bytea PRIMARY KEY CHECK (length(commitment) = 32),
    wallet_id    text COLLATE "C" NOT NULL,  -- with `player_id`, who may bet on it
    player_id    text COLLATE "C" NOT NULL,
    key_id       text NOT NULL,              -- the vault key that sealed it
    sealed       bytea NOT NULL,             -- by AES-256-GCM, bound to the commitment and owner
    created_at   timestamptz NOT NULL DEFAULT now(),
    revealed_at  timestamptz,                -- once set, the seed takes no more bets
    imported     boolean,                    -- false if the vault made it; null if not recorded
    origin_proof bytea,                      -- vouches for `created_at` and `imported`
    reveal_proof bytea                       -- shows that the vault itself revealed it
);

CREATE INDEX seeds_by_wallet ON seeds (wallet_id, player_id);
CREATE INDEX open_seeds_by_player ON seeds (player_id, wallet_id, created_at, commitment)
    WHERE revealed_at IS NULL;

CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON seeds
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
-- A revealed seed never reopens. Its time changes only with its proof, when a real reveal replaces
-- one that was written in SQL. The owner may change, so that a replay can put back an altered one.
CREATE TRIGGER revealed_for_good BEFORE UPDATE ON seeds FOR EACH ROW
    WHEN (NEW.commitment <> OLD.commitment
          OR (OLD.revealed_at IS NOT NULL AND NEW.revealed_at IS NULL)
          OR (NEW.revealed_at <> OLD.revealed_at
              AND (NEW.reveal_proof IS NULL OR NEW.reveal_proof = OLD.reveal_proof)))
    EXECUTE FUNCTION refuse_change();

-- Seeds whose latest state has yet to reach the sealed-seeds topic.
CREATE TABLE unpublished_seeds (commitment bytea PRIMARY KEY);

-- Every key that seals a seed here. A process that lacks one must neither settle nor seal.
CREATE TABLE vault_keys (
    key_id text PRIMARY KEY,                    -- a hash of the key, never the key
    serial bigint GENERATED ALWAYS AS IDENTITY  -- the highest seals new seeds
);

-- How far each mirror has read each partition of its topic. See worker/stores/mirror.py.
CREATE TABLE topic_marks (
    mirror    text,
    partition integer,
    topic_id  text NOT NULL,
    start     bigint NOT NULL,  -- the partition's first offset at the time
    position  bigint NOT NULL,  -- the mirror's table has every record below this offset
    PRIMARY KEY (mirror, partition)
) WITH (fillfactor = 10);


-- 5. Games ----------------------------------------------------------------------------------------

-- Every game that a worker has started with.
CREATE TABLE games (
    id            text COLLATE "C" PRIMARY KEY,
    fingerprint   text NOT NULL,  -- a hash of the definition
    definition    text NOT NULL,  -- the rules and paytable, in canonical form
    first_used_at timestamptz     -- when a bet or a draw first named it; then the row is frozen
);

-- A row that no longer fits its fingerprint has been altered, and may be restored from Kafka.
CREATE TRIGGER fixed_once_used BEFORE UPDATE OR DELETE ON games FOR EACH ROW
    WHEN (OLD.first_used_at IS NOT NULL
          AND OLD.fingerprint = encode(sha256(convert_to(OLD.definition, 'UTF8')), 'hex'))
    EXECUTE FUNCTION refuse_change();

-- Every schema of the registry that an Avro or Protobuf message has been read with.
-- See worker/services/writer_schemas.py.
CREATE TABLE writer_schemas (
    id         text COLLATE "C" PRIMARY KEY,  -- the registry's id or GUID
    definition text NOT NULL,                 -- JSON, with all that the schema refers to
    kept_at    timestamptz NOT NULL DEFAULT now()
);

CREATE TRIGGER fixed_once_kept BEFORE UPDATE OR DELETE ON writer_schemas FOR EACH ROW
    EXECUTE FUNCTION refuse_change();


-- 6. Replay ---------------------------------------------------------------------------------------

-- A row per run of a command that changes history. Only the latest run may write.
CREATE TABLE replay_runs (
    run_id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_by      text NOT NULL,
    reason      text NOT NULL,
    arguments   jsonb NOT NULL,
    started_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz,  -- null while it runs, or if it was interrupted
    summary     jsonb,
    kind        text NOT NULL DEFAULT 'replay'  -- or void, archive or erase
);

CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON replay_runs
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Corrections to settlements. A player was paid a bet's settlement plus its adjustments.
CREATE TABLE adjustments (
    event_id         text COLLATE "C" PRIMARY KEY,
    wallet_id        text COLLATE "C" NOT NULL,
    bet_id           text COLLATE "C" NOT NULL,
    player_id        text COLLATE "C" NOT NULL,
    game             text COLLATE "C" NOT NULL,
    currency         text COLLATE "C" NOT NULL,
    amount_minor     numeric(40) NOT NULL,  -- negative if too much was paid
    reason           text NOT NULL,
    sequence         integer NOT NULL,      -- 1 for a bet's first adjustment
    pay100           integer NOT NULL,      -- the right multiplier
    outcome          jsonb NOT NULL,        -- the right outcome
    adjusted_at      timestamptz NOT NULL,
    source_partition integer NOT NULL,
    source_epoch     integer NOT NULL,
    source_offset    bigint NOT NULL,
    run_id           bigint NOT NULL REFERENCES replay_runs,
    serial           bigint GENERATED ALWAYS AS IDENTITY UNIQUE,  -- the monitor reads in this order
    round_id         text COLLATE "C",      -- these three are the settlement's
    funding          text,
    metadata         text,
    UNIQUE (bet_id, wallet_id, sequence)
);

CREATE INDEX adjustments_by_source ON adjustments (source_partition, source_epoch, source_offset);
CREATE INDEX adjustments_by_player ON adjustments (player_id, wallet_id);
CREATE INDEX adjustments_by_time ON adjustments (adjusted_at);

CREATE TRIGGER append_only BEFORE TRUNCATE ON adjustments
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_erased BEFORE UPDATE ON adjustments
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unless_erasing();
CREATE TRIGGER never_lost AFTER DELETE ON adjustments
    REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION refuse_delete();

-- A void is a bet's last adjustment.
CREATE FUNCTION refuse_after_void() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM adjustments
        WHERE (bet_id, wallet_id) = (NEW.bet_id, NEW.wallet_id)
          AND sequence < NEW.sequence AND reason = 'voided'
    ) THEN
        RAISE EXCEPTION 'a voided bet cannot be adjusted' USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER void_is_final BEFORE INSERT ON adjustments
    FOR EACH ROW EXECUTE FUNCTION refuse_after_void();

-- Altered or forged rows that a replay took out of the ledger, kept as they were found.
CREATE TABLE quarantine (
    run_id           bigint NOT NULL REFERENCES replay_runs,
    source_partition integer NOT NULL,
    source_epoch     integer NOT NULL,
    source_offset    bigint NOT NULL,
    from_table       text NOT NULL,
    content          jsonb NOT NULL,                             -- the whole row
    transaction_id   xid8 NOT NULL DEFAULT pg_current_xact_id()  -- for `refuse_delete`
);

CREATE INDEX quarantine_by_source ON quarantine (source_partition, source_epoch, source_offset);

CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON quarantine
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_erased BEFORE UPDATE ON quarantine
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unless_erasing();

-- Indexes of the topics, a range of offsets to a row. Any row can be made again from its topic.
-- See worker/services/history/scan/index.py.
CREATE TABLE topic_indexes (
    topic        text,
    partition    integer,
    kind         text,
    start_offset bigint,
    end_offset   bigint NOT NULL,  -- excluded
    sealed       bytea NOT NULL,   -- with a vault key
    PRIMARY KEY (topic, partition, kind, start_offset)
);

-- Partitions that an operator had a replay release although bets were lost.
CREATE TABLE acknowledged_losses (
    run_id    bigint NOT NULL REFERENCES replay_runs,
    partition integer NOT NULL,
    detail    text NOT NULL
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON acknowledged_losses
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();


-- 7. Monitor --------------------------------------------------------------------------------------
-- The monitor follows `verdicts` in passes. A pass changes these tables in one transaction, so a
-- round is counted once, whichever worker makes the pass.

-- Always one row. A worker locks it to make a pass, so workers take turns.
CREATE TABLE monitor_progress (
    only_row          boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    passed_at         timestamptz NOT NULL DEFAULT now(),  -- the latest pass
    adjustment_serial bigint NOT NULL DEFAULT 0            -- the last adjustment counted
) WITH (fillfactor = 10);

INSERT INTO monitor_progress DEFAULT VALUES;

-- Where the next pass starts to read each partition's verdicts.
CREATE TABLE monitor_cursors (
    partition     integer PRIMARY KEY,
    source_epoch  integer NOT NULL,
    source_offset bigint NOT NULL
) WITH (fillfactor = 10);

-- The evidence that each drift check has gathered. See worker/core/drift/states.py.
CREATE TABLE watch_state (
    key   text COLLATE "C" PRIMARY KEY,  -- names the check and what it watches
    state bytea NOT NULL
) WITH (fillfactor = 50);

-- A row per alarm that a check fired. It is open until an operator acknowledges it.
CREATE TABLE alarms (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key             text COLLATE "C" NOT NULL,  -- as in `watch_state`
    "check"         text NOT NULL,
    game            text NOT NULL,
    wallet_id       text,                       -- with `player_id`, null unless the alarm names one
    player_id       text,
    evidence        jsonb NOT NULL,
    raised_at       timestamptz NOT NULL DEFAULT now(),
    acknowledged_at timestamptz,
    acknowledged_by text,
    reason          text                        -- why it was acknowledged
);

CREATE UNIQUE INDEX one_open_alarm_per_key ON alarms (key) WHERE acknowledged_at IS NULL;

CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON alarms
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Nonces that were passed over, which the monitor derives to see whether winners are being dropped.
-- Such a nonce can still be played, so nothing here says how its round goes.
CREATE TABLE nonce_gaps (
    commitment  bytea,
    nonce       bigint,
    wallet_id   text NOT NULL,  -- these four are copied from the bets around the gap
    game        text NOT NULL,
    client_seed text NOT NULL,
    picks       bytea,
    found_at    timestamptz NOT NULL DEFAULT now(),
    examined    boolean NOT NULL DEFAULT false,  -- set after a wait, since the bet may only be late
    PRIMARY KEY (commitment, nonce)
);

CREATE INDEX nonce_gaps_by_age ON nonce_gaps (examined, found_at);

-- Bets that came after their cancel, and so have no verdict of their own. A worker notes them with
-- its batch, and the monitor deletes those that it has read.
CREATE TABLE late_bets (
    source_partition integer,
    source_epoch     integer,
    source_offset    bigint,
    decided_at       timestamptz NOT NULL,  -- by the worker's clock
    raw              bytea NOT NULL,        -- the message
    PRIMARY KEY (source_partition, source_epoch, source_offset)
);

-- Refunded rounds that the monitor has counted, so that none is counted twice. Such a round can
-- still be played, so nothing here says how it goes.
CREATE TABLE refunded_rounds (
    commitment  bytea,
    nonce       bigint,
    client_seed text COLLATE "C",
    PRIMARY KEY (commitment, nonce, client_seed)
);

-- Sums by minute (kept for two days), by hour (kept for 31 days) and for all time.
CREATE TABLE rtp_buckets (
    span           text CHECK (span IN ('minute', 'hour', 'all')),
    starts_at      timestamptz,
    wallet_id      text COLLATE "C",
    game           text COLLATE "C",
    currency       text COLLATE "C",
    rounds         bigint NOT NULL,
    stake_minor    numeric NOT NULL,
    payout_minor   numeric NOT NULL,
    expected_minor double precision NOT NULL,  -- the mean payout of fair rounds at these stakes
    variance       double precision NOT NULL,  -- and its variance
    PRIMARY KEY (span, starts_at, wallet_id, game, currency)
) WITH (fillfactor = 70);

CREATE INDEX rtp_buckets_by_wallet ON rtp_buckets (wallet_id, span, starts_at);

-- Points on the curve of cumulative RTP, at ever wider steps.
CREATE TABLE rtp_trail (
    wallet_id    text COLLATE "C",           -- '' stands for all wallets
    game         text COLLATE "C",
    currency     text COLLATE "C",
    rounds       bigint,                     -- played up to this point
    observed_rtp double precision NOT NULL,
    expected_rtp double precision NOT NULL,
    tolerance    double precision NOT NULL,  -- half the width of the band around `expected_rtp`
    PRIMARY KEY (wallet_id, game, currency, rounds)
);

-- The RTP of the wallets that have series in /metrics. The monitor chooses them and rewrites these
-- rows every few seconds, so that a scrape costs the same however many wallets there are.
CREATE TABLE wallet_figures (
    wallet_id    text COLLATE "C",
    game         text COLLATE "C",
    currency     text COLLATE "C",
    window_name  text,                       -- 'day' or 'all'
    rounds       bigint NOT NULL,
    observed_rtp double precision NOT NULL,
    expected_rtp double precision NOT NULL,
    tolerance    double precision NOT NULL,  -- half the width of the band around `expected_rtp`
    PRIMARY KEY (wallet_id, game, currency, window_name)
);

-- Always one row: when those wallets were chosen, and what was left out.
CREATE TABLE wallet_choice (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    chosen_at       timestamptz NOT NULL DEFAULT '-infinity',
    wallets_omitted bigint NOT NULL DEFAULT 0,
    books_omitted   bigint NOT NULL DEFAULT 0  -- a book is one wallet, game and currency
) WITH (fillfactor = 10);

INSERT INTO wallet_choice DEFAULT VALUES;


-- 8. Sums -----------------------------------------------------------------------------------------
-- `rtp_totals` and `rtp_buckets` added up over wallets, so that the figures for a whole site cost
-- the same however many wallets it has. Triggers keep them, so they are right whichever release
-- writes. Columns mean what they do in those two tables.
--
-- A row that cannot be real, such as one altered to hold NaN, counts in `damaged` and adds no
-- amount: a NaN could never be subtracted again.

-- Kept per partition, so no two partitions' batches wait for one row.
CREATE TABLE rtp_total_sums (
    partition               integer,
    game                    text COLLATE "C",
    currency                text COLLATE "C",
    spots                   smallint,
    outcome_count           smallint,
    damaged                 integer NOT NULL,
    rounds                  numeric NOT NULL,
    stake_minor             numeric NOT NULL,
    payout_minor            numeric NOT NULL,
    rounding_nano           numeric NOT NULL,
    rounds_taken_back       numeric NOT NULL,
    stake_taken_back_minor  numeric NOT NULL,
    payout_taken_back_minor numeric NOT NULL,
    PRIMARY KEY (partition, game, currency, spots, outcome_count)
) WITH (fillfactor = 30);

-- No column is a float, so that what was added can be subtracted exactly.
CREATE TABLE rtp_bucket_sums (
    span           text,
    starts_at      timestamptz,
    game           text COLLATE "C",
    currency       text COLLATE "C",
    buckets        integer NOT NULL,  -- how many rows are added up here; at 0 the sum is deleted
    damaged        integer NOT NULL,
    rounds         numeric NOT NULL,
    stake_minor    numeric NOT NULL,
    payout_minor   numeric NOT NULL,
    expected_minor numeric NOT NULL,
    variance       numeric NOT NULL,
    PRIMARY KEY (span, starts_at, game, currency)
) WITH (fillfactor = 70);

CREATE INDEX damaged_total_sums ON rtp_total_sums (game) WHERE damaged > 0;
CREATE INDEX damaged_bucket_sums ON rtp_bucket_sums (game) WHERE damaged > 0;

-- Whether a row can be real. In Postgres, NaN is above every number.
CREATE FUNCTION is_sound(total rtp_totals) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT abs(total.stake_minor) + abs(total.payout_minor) + abs(total.rounding_nano)
           + abs(total.stake_taken_back_minor) + abs(total.payout_taken_back_minor) < 1e80
$$;

-- A bucket that holds adjustments alone has no rounds.
CREATE FUNCTION is_sound(bucket rtp_buckets) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT bucket.rounds BETWEEN 0 AND 1e18 AND bucket.stake_minor BETWEEN bucket.rounds AND 1e80
           AND abs(bucket.payout_minor) < 1e80 AND abs(bucket.expected_minor) < 1e80
           AND bucket.variance BETWEEN 0 AND 1e160
$$;

-- These two add some rows to the sums and subtract others. An update does both.
CREATE FUNCTION add_to_total_sums(added rtp_totals[], removed rtp_totals[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO rtp_total_sums AS sums
    SELECT partition, game, currency, spots, outcome_count,
           coalesce(sum(sign) FILTER (WHERE NOT sound), 0),
           sum(sign * rounds::numeric),
           coalesce(sum(sign * stake_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * payout_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * rounding_nano) FILTER (WHERE sound), 0),
           sum(sign * rounds_taken_back::numeric),
           coalesce(sum(sign * stake_taken_back_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * payout_taken_back_minor) FILTER (WHERE sound), 0)
    FROM (SELECT 1 AS sign, is_sound(total) AS sound, * FROM unnest(added) AS total
          UNION ALL SELECT -1, is_sound(total), * FROM unnest(removed) AS total) AS changes
    GROUP BY 1, 2, 3, 4, 5
    ON CONFLICT (partition, game, currency, spots, outcome_count) DO UPDATE
    SET damaged = sums.damaged + excluded.damaged,
        rounds = sums.rounds + excluded.rounds,
        stake_minor = sums.stake_minor + excluded.stake_minor,
        payout_minor = sums.payout_minor + excluded.payout_minor,
        rounding_nano = sums.rounding_nano + excluded.rounding_nano,
        rounds_taken_back = sums.rounds_taken_back + excluded.rounds_taken_back,
        stake_taken_back_minor = sums.stake_taken_back_minor + excluded.stake_taken_back_minor,
        payout_taken_back_minor = sums.payout_taken_back_minor + excluded.payout_taken_back_minor;
END $$;

CREATE FUNCTION add_to_bucket_sums(added rtp_buckets[], removed rtp_buckets[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO rtp_bucket_sums AS sums
    SELECT span, starts_at, game, currency, sum(sign),
           coalesce(sum(sign) FILTER (WHERE NOT sound), 0),
           coalesce(sum(sign * rounds) FILTER (WHERE sound), 0),
           coalesce(sum(sign * stake_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * payout_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * expected_minor::numeric) FILTER (WHERE sound), 0),
           coalesce(sum(sign * variance::numeric) FILTER (WHERE sound), 0)
    FROM (SELECT 1 AS sign, is_sound(bucket) AS sound, * FROM unnest(added) AS bucket
          UNION ALL SELECT -1, is_sound(bucket), * FROM unnest(removed) AS bucket) AS changes
    GROUP BY 1, 2, 3, 4
    ON CONFLICT (span, starts_at, game, currency) DO UPDATE
    SET buckets = sums.buckets + excluded.buckets,
        damaged = sums.damaged + excluded.damaged,
        rounds = sums.rounds + excluded.rounds,
        stake_minor = sums.stake_minor + excluded.stake_minor,
        payout_minor = sums.payout_minor + excluded.payout_minor,
        expected_minor = sums.expected_minor + excluded.expected_minor,
        variance = sums.variance + excluded.variance;

    DELETE FROM rtp_bucket_sums WHERE buckets = 0 AND (span, starts_at, game, currency) IN (
        SELECT span, starts_at, game, currency FROM unnest(removed)
    );
END $$;

-- Fills the sums afresh. Writers wait meanwhile.
CREATE FUNCTION rebuild_rtp_sums() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    LOCK TABLE rtp_buckets, rtp_totals IN SHARE MODE;
    DELETE FROM rtp_total_sums;
    DELETE FROM rtp_bucket_sums;
    PERFORM add_to_total_sums(array_agg(total), '{}') FROM rtp_totals AS total
    GROUP BY partition, game, currency;
    PERFORM add_to_bucket_sums(array_agg(bucket), '{}') FROM rtp_buckets AS bucket
    GROUP BY span, starts_at;
END $$;

-- The triggers' functions. They run with their owner's rights, so a role needs no right to the sums
-- in order to write totals and buckets.
CREATE FUNCTION sum_totals() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    added rtp_totals[] := '{}';
    removed rtp_totals[] := '{}';
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM rtp_total_sums;
    END IF;
    IF TG_OP IN ('INSERT', 'UPDATE') THEN
        added := ARRAY(SELECT ROW(new_rows.*)::rtp_totals FROM new_rows);
    END IF;
    IF TG_OP IN ('UPDATE', 'DELETE') THEN
        removed := ARRAY(SELECT ROW(old_rows.*)::rtp_totals FROM old_rows);
    END IF;
    IF cardinality(added) + cardinality(removed) > 0 THEN
        PERFORM add_to_total_sums(added, removed);
    END IF;
    RETURN NULL;
END $$;

-- A minute or an hour at a time, since after a long stop the monitor prunes days of them at once.
CREATE FUNCTION sum_buckets() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path FROM CURRENT SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM rtp_bucket_sums;
    END IF;
    IF TG_OP IN ('INSERT', 'UPDATE') THEN
        PERFORM add_to_bucket_sums(array_agg(ROW(new_rows.*)::rtp_buckets), '{}') FROM new_rows
        GROUP BY span, starts_at;
    END IF;
    IF TG_OP IN ('UPDATE', 'DELETE') THEN
        PERFORM add_to_bucket_sums('{}', array_agg(ROW(old_rows.*)::rtp_buckets)) FROM old_rows
        GROUP BY span, starts_at;
    END IF;
    RETURN NULL;
END $$;

REVOKE EXECUTE ON FUNCTION sum_totals, sum_buckets FROM PUBLIC;

CREATE TRIGGER sum_inserted AFTER INSERT ON rtp_totals
    REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION sum_totals();
CREATE TRIGGER sum_updated AFTER UPDATE ON rtp_totals
    REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION sum_totals();
CREATE TRIGGER sum_deleted AFTER DELETE ON rtp_totals
    REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION sum_totals();
CREATE TRIGGER sum_truncated AFTER TRUNCATE ON rtp_totals EXECUTE FUNCTION sum_totals();

CREATE TRIGGER sum_inserted AFTER INSERT ON rtp_buckets
    REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION sum_buckets();
CREATE TRIGGER sum_updated AFTER UPDATE ON rtp_buckets
    REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION sum_buckets();
CREATE TRIGGER sum_deleted AFTER DELETE ON rtp_buckets
    REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION sum_buckets();
CREATE TRIGGER sum_truncated AFTER TRUNCATE ON rtp_buckets EXECUTE FUNCTION sum_buckets();

-- They fire even in a session that has turned triggers off, so a repair reaches the sums too.
ALTER TABLE rtp_totals
    ENABLE ALWAYS TRIGGER sum_inserted, ENABLE ALWAYS TRIGGER sum_updated,
    ENABLE ALWAYS TRIGGER sum_deleted, ENABLE ALWAYS TRIGGER sum_truncated;
ALTER TABLE rtp_buckets
    ENABLE ALWAYS TRIGGER sum_inserted, ENABLE ALWAYS TRIGGER sum_updated,
    ENABLE ALWAYS TRIGGER sum_deleted, ENABLE ALWAYS TRIGGER sum_truncated;

-- The workers add up the verdicts' money a stretch of offsets at a time, so that the totals of a
-- span need not read its rows. A stretch begins where the one before it in its epoch ends. One
-- whose rows have changed has infinite times, and is read row by row until it is added up again.
CREATE TABLE money_stretches (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    partition    integer NOT NULL,
    epoch        integer NOT NULL,
    after_offset bigint NOT NULL,
    last_offset  bigint NOT NULL,
    first_at     timestamptz NOT NULL DEFAULT '-infinity',
    last_at      timestamptz NOT NULL DEFAULT 'infinity',
    UNIQUE (partition, epoch, last_offset)
);
CREATE INDEX money_stretches_by_time ON money_stretches (last_at);

-- Every time zone's hours begin on a quarter of an hour.
CREATE TABLE money_sums (
    stretch_id    bigint NOT NULL REFERENCES money_stretches ON DELETE CASCADE,
    quarter       timestamptz NOT NULL,
    type          text NOT NULL,
    reason        text,
    wallet_id     text COLLATE "C",
    game          text COLLATE "C",
    currency      text COLLATE "C",
    funding       text NOT NULL,
    answers       bigint NOT NULL,
    without_stake bigint NOT NULL,
    stake_minor   numeric,
    amount_minor  numeric
);
CREATE INDEX money_sums_by_stretch ON money_sums (stretch_id, wallet_id);


-- 9. Log ------------------------------------------------------------------------------------------

-- What operators did: controls, voids, replays, key changes and acknowledged alarms. The controls in
-- force are the sum of these rows, by `at`. The log topic holds a copy. See worker/services/controls/log.py.
CREATE TABLE operator_log (
    id      uuid PRIMARY KEY,
    serial  bigint GENERATED ALWAYS AS IDENTITY UNIQUE,  -- the order of arrival in this database
    at      timestamptz NOT NULL,
    "by"    text NOT NULL,
    reason  text NOT NULL,
    action  text NOT NULL,  -- mostly the command
    subject json NOT NULL,  -- what it was done to
    before  json,
    after   json
);

CREATE INDEX operator_log_by_action ON operator_log (action, serial);
CREATE INDEX operator_log_by_time ON operator_log (at);

CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON operator_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_erased BEFORE UPDATE ON operator_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unless_erasing();

-- Entries that have yet to be read back from the log topic.
CREATE TABLE unpublished_entries (id uuid PRIMARY KEY);

-- A batch calls this before it decides. The lock blocks nobody: it lets a command that changes a
-- control see which batches began before the change, and wait for them.
CREATE FUNCTION log_version_for_batch() RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('fairsettle batch'), 0);
    RETURN (SELECT id FROM operator_log ORDER BY serial DESC LIMIT 1);
END $$;


-- 10. Archive -------------------------------------------------------------------------------------

-- A row per partition that has archived anything. No verdict below this place is in `verdicts`.
CREATE TABLE archived_marks (
    partition     integer PRIMARY KEY,
    source_epoch  integer NOT NULL,
    source_offset bigint NOT NULL
);

-- At most one row: where the archive is.
CREATE TABLE archive_place (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    url       text NOT NULL
);

-- A row per segment: a stretch of one partition's verdicts that left the ledger in one step.
CREATE TABLE archived_segments (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text COLLATE "C" NOT NULL UNIQUE,  -- sorts by partition and then by place
    partition  integer NOT NULL,
    first_at   timestamptz NOT NULL,              -- of its verdicts and adjustments
    last_at    timestamptz NOT NULL,
    manifest   text NOT NULL,                     -- as in the log: its files and their checksums
    rejections jsonb NOT NULL,                    -- how many it has, by reason
    indexed    boolean NOT NULL DEFAULT false     -- whether the tables below have its bets
);

CREATE INDEX unindexed_segments ON archived_segments (id) WHERE NOT indexed;

-- The archived part of `rtp_totals`, which stands in for the rows when the totals are recounted.
CREATE TABLE archived_totals (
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
    rounds_moved  bigint NOT NULL,  -- that corrections gave this count, less those they took from it
    PRIMARY KEY (partition, wallet_id, game, currency, spots, outcome_count)
);

-- The next two tables take over from the unique indexes of `verdicts`, so that an archived bet is
-- not answered again. See worker/stores/ledger/archived_bets.py.

-- The nonces of each seed's archived settlements.
CREATE TABLE archived_nonces (
    commitment bytea PRIMARY KEY,
    nonces     int8multirange NOT NULL
) WITH (fillfactor = 80);

-- An entry of 17 bytes for each archived verdict's event id, and for each id whose verdict is lost.
CREATE TABLE archived_ids (
    bucket  integer,         -- the id's first 20 bits
    part    smallint,        -- a bucket that is full goes on in another row
    entries bytea NOT NULL,
    PRIMARY KEY (bucket, part)
) WITH (fillfactor = 80);

-- The nonces that archived rejections named, so that a rotation need not wait for them.
CREATE TABLE archived_refusals (
    commitment bytea,
    nonce      bigint,
    wallet_id  text COLLATE "C",
    PRIMARY KEY (commitment, nonce, wallet_id)
);

-- Which segments have a player's verdicts.
CREATE TABLE archived_players (
    player  bigint,  -- a hash; 0 for the rejections that name no wallet or no player
    segment integer,
    PRIMARY KEY (player, segment)
);

CREATE INDEX archived_players_by_segment ON archived_players (segment);


-- 11. Erasures ------------------------------------------------------------------------------------

-- A row per erasure in the operators' log that has been carried out in this database.
CREATE TABLE erasures (
    entry_id       uuid PRIMARY KEY,
    transaction_id xid8 NOT NULL DEFAULT pg_current_xact_id()  -- for `refuse_unless_erasing`
);

CREATE INDEX erasures_by_transaction ON erasures (transaction_id);


-- 12. Draws ---------------------------------------------------------------------------------------

-- A copy of the draws topic. A record is written here first, and never changes.
-- See worker/core/draws/keys.py for the keys, and worker/services/caller/mirror.py for how the copies are kept.
CREATE TABLE draw_records (
    key       text COLLATE "C" PRIMARY KEY,
    value     text NOT NULL,    -- JSON, or a game file that 0.2.0 wrote
    published boolean NOT NULL  -- whether the topic is known to have it
);

CREATE INDEX unpublished_draw_records ON draw_records (key) WHERE NOT published;

-- A row per draw, as of its latest record on the topic.
CREATE TABLE draws (
    draw_id    text COLLATE "C" PRIMARY KEY,
    step       smallint NOT NULL,     -- 0 open, 1 closed, 2 decided, 3 every ticket answered
    commitment bytea NOT NULL,
    opened_at  timestamptz NOT NULL,
    due_at     timestamptz NOT NULL,  -- of its next step
    game       text COLLATE "C",
    state      text
);

CREATE INDEX unfinished_draws ON draws (due_at) WHERE step < 3;
CREATE INDEX draws_by_time ON draws (opened_at, draw_id);
CREATE INDEX draws_by_game ON draws (game, opened_at, draw_id);
CREATE INDEX draws_by_state ON draws (state, opened_at, draw_id);

-- Sums over the settled draws.
CREATE TABLE draw_totals (
    game           text COLLATE "C",  -- keno's has `@draws` added, to keep it apart from solo play
    currency       text COLLATE "C",
    draws          bigint NOT NULL,
    tickets        bigint NOT NULL,
    sales_minor    numeric NOT NULL,
    prizes_minor   numeric NOT NULL,
    expected_minor double precision NOT NULL,
    -- Parts of `prizes_minor`. The draws of release 0.2.0 add nothing to them.
    guarantees_minor numeric NOT NULL DEFAULT 0,
    jackpots_minor   numeric NOT NULL DEFAULT 0,
    PRIMARY KEY (game, currency)
);

-- A row per draw that played for a jackpot. A pot is the `after_minor` of its highest `turn`.
CREATE VIEW jackpots AS
SELECT split_part(turn.key, '/', 2) AS pot, split_part(turn.key, '/', 3) AS currency,
       split_part(turn.key, '/', 4)::bigint AS turn, turn.value AS draw_id, amounts.*
FROM draw_records AS turn
JOIN draw_records AS settled ON settled.key = 'draw/' || turn.value || '/2' AND settled.published,
jsonb_to_record(settled.value::jsonb -> 'jackpot')
    AS amounts (before_minor numeric, added_minor numeric, paid_minor numeric, after_minor numeric)
WHERE turn.key > 'pot/' AND turn.key < 'pot0';

-- A row per accepted ticket, until its draw is finished. By then it has a row in `verdicts`.
CREATE TABLE tickets (
    bet_id           text COLLATE "C",
    wallet_id        text COLLATE "C",
    player_id        text COLLATE "C" NOT NULL,
    draw_id          text COLLATE "C" NOT NULL,
    number           bigint NOT NULL,   -- its first card's, and its verdict's `nonce`
    cards            integer NOT NULL,
    stake_minor      numeric(40) NOT NULL,
    source_partition integer NOT NULL,
    fingerprint      text NOT NULL,
    entry            text NOT NULL,     -- JSON: its line in the draw's public list
    event            text NOT NULL,     -- JSON: its event on the accepted topic
    acknowledged     boolean NOT NULL,  -- whether that topic is known to have it
    checksum         bigint,            -- of the columns up to `event`, as they passed their check
    PRIMARY KEY (bet_id, wallet_id)
);

CREATE INDEX tickets_by_draw ON tickets (draw_id, number);
CREATE INDEX tickets_by_player ON tickets (player_id, wallet_id);
CREATE INDEX tickets_by_size ON tickets (cards) WHERE cards > 1;
CREATE INDEX unacknowledged_tickets ON tickets (draw_id) WHERE NOT acknowledged;

-- The numbers of the cards that each unfinished draw has acknowledged, so that a lost row shows.
CREATE TABLE accepted_cards (
    draw_id text COLLATE "C" PRIMARY KEY,
    numbers int8multirange NOT NULL
) WITH (fillfactor = 50);

-- No unique index can span `tickets` and `verdicts`, so the next two triggers keep one id from
-- being in both for different messages. They run at the commit. Their lock puts a sale and any
-- other batch in order, so whichever commits second sees the other's rows.
CREATE FUNCTION refuse_answered_id() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('fairsettle tickets'), 0);
    IF EXISTS (SELECT FROM verdicts WHERE bet_id = NEW.bet_id AND wallet_id = NEW.wallet_id
               AND (reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict'))) THEN
        RAISE EXCEPTION 'a ticket''s id has a verdict' USING ERRCODE = 'unique_violation';
    END IF;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER id_is_free AFTER INSERT ON tickets INITIALLY DEFERRED
    FOR EACH ROW WHEN (NOT NEW.acknowledged) EXECUTE FUNCTION refuse_answered_id();

CREATE FUNCTION refuse_sold_id() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('fairsettle tickets'), 0);
    IF NOT EXISTS (SELECT FROM draws WHERE step < 3) THEN
        RETURN NULL;
    END IF;
    IF EXISTS (
        SELECT FROM verdicts AS v
        WHERE (source_partition, source_epoch) = (NEW.partition, NEW.epoch)
          AND source_offset >= OLD.recorded AND source_offset < NEW.recorded
          AND (reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict'))
          AND (SELECT (t.draw_id, t.number) IS DISTINCT FROM (v.draw_id, v.nonce) FROM tickets AS t
               WHERE t.bet_id = v.bet_id AND t.wallet_id = v.wallet_id)
    ) THEN
        RAISE EXCEPTION 'a ticket has a verdict''s id' USING ERRCODE = 'unique_violation';
    END IF;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER ids_are_not_sold AFTER UPDATE ON partitions INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.recorded > OLD.recorded AND NOT OLD.mending)
    EXECUTE FUNCTION refuse_sold_id();


-- 13. The public log ------------------------------------------------------------------------------
-- Both tables are made again from the log itself if they are lost.

-- Its last checkpoint, and how far it has followed the topics.
CREATE TABLE public_log (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version     uuid NOT NULL DEFAULT gen_random_uuid(),  -- new with each write, to either table
    head        text                                      -- JSON
);
INSERT INTO public_log DEFAULT VALUES;

-- A row for each run of entries that are dated with one second.
CREATE TABLE public_log_index (
    first_index bigint PRIMARY KEY,
    second      bigint NOT NULL,  -- since 1970
    prints      bytea NOT NULL CHECK (length(prints) % 8 = 0)  -- eight bytes of each entry
);
CREATE INDEX public_log_by_second ON public_log_index (second);


-- 14. Migrations ----------------------------------------------------------------------------------

-- A row per migration applied. A release refuses to start if a `version` is above its own.
CREATE TABLE schema_migrations (
    version        integer NOT NULL,  -- the schema version that a release must know to run on it
    name           text PRIMARY KEY,  -- the file in migrations/
    applied_at     timestamptz NOT NULL DEFAULT now(),
    oldest_release text               -- the first release that knows that version
);
