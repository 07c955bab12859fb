-- oldest release: 9ac318a (schema 4)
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
