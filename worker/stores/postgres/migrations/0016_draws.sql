-- oldest release: 9ac318a (schema 4)
-- Shared draws. That release can run until the first one is opened.

ALTER TABLE verdicts ADD COLUMN draw_id text COLLATE "C";

CREATE OR REPLACE VIEW settlements AS
SELECT wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor, pay100,
       outcome_count, numbers(card) AS card, numbers(balls) AS balls, numbers(lines) AS lines,
       numbers(picks) AS picks, numbers(hits) AS hits,
       encode(commitment, 'hex') AS server_seed_hash, client_seed, nonce, placed_at,
       decided_at AS settled_at, encode(event_id, 'hex') AS event_id,
       source_partition, source_epoch, source_offset,
       round_id, coalesce(funding, 'cash') AS funding, metadata, draw_id
FROM verdicts WHERE reason IS NULL;

CREATE OR REPLACE VIEW rejections AS
SELECT wallet_id, bet_id, player_id, reason, detail,
       reason NOT IN ('malformed', 'bet_id_conflict') AS refund, game, currency, stake_minor,
       encode(commitment, 'hex') AS server_seed_hash, nonce, raw, decided_at AS rejected_at,
       encode(event_id, 'hex') AS event_id, source_partition, source_epoch, source_offset,
       round_id, coalesce(funding, 'cash') AS funding, metadata, draw_id
FROM verdicts WHERE reason IS NOT NULL;

-- A copy of the draws topic. A record is written here first, and never changes.
-- See worker/draws/keys.py for the keys, and worker/caller/mirror.py for how the copies are kept.
CREATE TABLE draw_records (
    key       text COLLATE "C" PRIMARY KEY,
    value     text NOT NULL,    -- JSON, or a game file
    published boolean NOT NULL  -- whether the topic is known to have it
);

CREATE INDEX unpublished_draw_records ON draw_records (key) WHERE NOT published;

-- A row per draw, as of its latest record on the topic.
CREATE TABLE draws (
    draw_id    text COLLATE "C" PRIMARY KEY,
    step       smallint NOT NULL,     -- 0 open, 1 closed, 2 decided, 3 every ticket answered
    commitment bytea NOT NULL,
    opened_at  timestamptz NOT NULL,
    due_at     timestamptz NOT NULL   -- of its next step
);

CREATE INDEX unfinished_draws ON draws (due_at) WHERE step < 3;
CREATE INDEX draws_by_time ON draws (opened_at, draw_id);

-- Sums over the settled draws.
CREATE TABLE draw_totals (
    game           text COLLATE "C",  -- keno's has `@draws` added, to keep it apart from solo play
    currency       text COLLATE "C",
    draws          bigint NOT NULL,
    tickets        bigint NOT NULL,
    sales_minor    numeric NOT NULL,
    prizes_minor   numeric NOT NULL,
    expected_minor double precision NOT NULL,
    PRIMARY KEY (game, currency)
);

-- How far the draws topic and the accepted topic have been read into these tables.
CREATE TABLE draw_marks (
    topic     text CHECK (topic IN ('draws', 'accepted')),
    partition integer,
    topic_id  text NOT NULL,
    position  bigint NOT NULL,
    PRIMARY KEY (topic, partition)
) WITH (fillfactor = 10);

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
    PRIMARY KEY (bet_id, wallet_id)
);

CREATE INDEX tickets_by_draw ON tickets (draw_id, number);
CREATE INDEX unacknowledged_tickets ON tickets (draw_id) WHERE NOT acknowledged;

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

-- Release 9ac318a would refund a ticket that is sent again, and answer a pay order as malformed.
CREATE TRIGGER shuts_out_older AFTER INSERT ON draws EXECUTE FUNCTION shut_out_older_releases();

CREATE OR REPLACE FUNCTION refuse_unclaimed() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = public, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM archived_marks) THEN
        RAISE EXCEPTION 'bets have been archived, so only a worker that knows the archive may settle'
            USING ERRCODE = 'object_in_use';
    END IF;
    IF EXISTS (SELECT FROM draws) THEN
        RAISE EXCEPTION 'a draw has been opened, so only a worker that knows draws may settle'
            USING ERRCODE = 'object_in_use';
    END IF;
    RETURN NULL;
END $$;
