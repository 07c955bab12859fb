-- The monitor follows the ledger with a cursor per partition, and changes all of this in one
-- transaction a pass. So a round is counted once, whichever replica does it.
CREATE TABLE monitor_cursors (
    partition     integer PRIMARY KEY,
    source_epoch  integer NOT NULL,
    source_offset bigint NOT NULL
) WITH (fillfactor = 10);

ALTER TABLE adjustments ADD COLUMN serial bigint GENERATED ALWAYS AS IDENTITY UNIQUE;

CREATE TABLE monitor_progress (
    only_row          boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    passed_at         timestamptz NOT NULL DEFAULT now(),
    adjustment_serial bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 10);
INSERT INTO monitor_progress DEFAULT VALUES;

CREATE TABLE watch_state (key text COLLATE "C" PRIMARY KEY, state bytea NOT NULL)
    WITH (fillfactor = 50);

CREATE TABLE alarms (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key             text COLLATE "C" NOT NULL,
    "check"         text NOT NULL,
    game            text NOT NULL,
    wallet_id       text,
    player_id       text,
    evidence        jsonb NOT NULL,
    raised_at       timestamptz NOT NULL DEFAULT now(),
    acknowledged_at timestamptz,
    acknowledged_by text,
    reason          text
);
CREATE UNIQUE INDEX one_open_alarm_per_key ON alarms (key) WHERE acknowledged_at IS NULL;
CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON alarms
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Nonces that were passed over. Nothing here says how their rounds would have gone.
CREATE TABLE nonce_gaps (
    commitment  bytea,
    nonce       bigint,
    wallet_id   text NOT NULL,
    game        text NOT NULL,
    client_seed text NOT NULL,
    picks       bytea,
    found_at    timestamptz NOT NULL DEFAULT now(),
    examined    boolean NOT NULL DEFAULT false,
    PRIMARY KEY (commitment, nonce)
);
CREATE INDEX nonce_gaps_by_age ON nonce_gaps (examined, found_at);

-- Sums by minute (kept two days), by hour (kept 31 days) and for all time.
CREATE TABLE rtp_buckets (
    span           text CHECK (span IN ('minute', 'hour', 'all')),
    starts_at      timestamptz,
    wallet_id      text COLLATE "C",
    game           text COLLATE "C",
    currency       text COLLATE "C",
    rounds         bigint NOT NULL,
    stake_minor    numeric NOT NULL,
    payout_minor   numeric NOT NULL,
    expected_minor double precision NOT NULL,
    variance       double precision NOT NULL,
    PRIMARY KEY (span, starts_at, wallet_id, game, currency)
) WITH (fillfactor = 70);

-- Cumulative RTP, at ever wider steps. The wallet '' stands for all of them.
CREATE TABLE rtp_trail (
    wallet_id    text COLLATE "C",
    game         text COLLATE "C",
    currency     text COLLATE "C",
    rounds       bigint,
    observed_rtp double precision NOT NULL,
    expected_rtp double precision NOT NULL,
    tolerance    double precision NOT NULL,
    PRIMARY KEY (wallet_id, game, currency, rounds)
);

-- Lets `report` skip most of a long ledger, at almost no cost to a write.
CREATE INDEX verdicts_by_time ON verdicts USING brin (decided_at) WITH (autosummarize = on);
