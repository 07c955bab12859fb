-- oldest release: 9ac318a (schema 4)
-- What the ledger keeps of verdicts that have moved to the archive.

-- A row per partition that has archived anything. No verdict below this place is in `verdicts`.
CREATE TABLE archived_marks (
    partition     integer PRIMARY KEY,
    source_epoch  integer NOT NULL,
    source_offset bigint NOT NULL
);

-- At most one row: where the archive is.
CREATE TABLE archive_place (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    url       text NOT NULL,
    synced_to uuid  -- this ledger has all that was done by the runs up to this entry of the log
);

-- A row per segment: a stretch of one partition's verdicts that left the ledger in one step.
CREATE TABLE archived_segments (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name       text COLLATE "C" NOT NULL UNIQUE,  -- sorts by partition and then by place
    partition  integer NOT NULL,
    first_at   timestamptz NOT NULL,              -- of its verdicts and adjustments
    last_at    timestamptz NOT NULL,
    manifest   text NOT NULL,                     -- as in the archive: its files and their checksums
    rejections jsonb NOT NULL                     -- how many it has, by reason
);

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

-- The next three tables take over from the unique indexes of `verdicts`, so that an archived bet is
-- not answered again. See worker/ledger/archived_bets.py.

-- The nonces of each seed's archived settlements.
CREATE TABLE archived_nonces (
    commitment bytea PRIMARY KEY,
    nonces     int8multirange NOT NULL
) WITH (fillfactor = 80);

-- A row per archived rejection that named a bet.
CREATE TABLE archived_rejections (
    bet_id      text COLLATE "C",
    wallet_id   text COLLATE "C",
    fingerprint text COLLATE "C",
    refund      boolean NOT NULL,  -- false for a conflict
    commitment  bytea,
    nonce       bigint,
    PRIMARY KEY (bet_id, wallet_id, fingerprint)
);

CREATE INDEX archived_refused_nonces ON archived_rejections (commitment, nonce);

-- Which segments have a player's verdicts, and on which ids. Both are kept as hashes.
CREATE TABLE archived_players (
    player  bigint,            -- 0 for the rejections that name no wallet or no player
    segment integer,
    bet_ids bigint[] NOT NULL,
    PRIMARY KEY (player, segment)
);

-- Which segments may have a bet id, for a look-up that names no player.
CREATE TABLE archived_ids (
    bucket  smallint,            -- the low bits of the id's hash
    segment integer,
    bet_ids integer[] NOT NULL,  -- its high bits
    PRIMARY KEY (bucket, segment)
);

-- Release 9ac318a would pay an archived bet again, and its replay would put the rows back. So from
-- the first use on, it refuses to start.
CREATE FUNCTION shut_out_older_releases() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = public, pg_temp AS $$
BEGIN
    UPDATE schema_migrations SET version = 14, oldest_release = 'one that has `archive`'
    WHERE name = '0014_archive.sql' AND version < 14;
    RETURN NULL;
END $$;

REVOKE EXECUTE ON FUNCTION shut_out_older_releases FROM PUBLIC;

CREATE TRIGGER shuts_out_older AFTER INSERT ON archived_segments
    EXECUTE FUNCTION shut_out_older_releases();

-- Stops a worker of that release that is already running. It records without claiming its partition.
-- The check is made at the commit, so it also sees rows that were archived during the batch.
CREATE FUNCTION refuse_unclaimed() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
SET search_path = public, pg_temp AS $$
BEGIN
    IF EXISTS (SELECT FROM archived_marks) THEN
        RAISE EXCEPTION 'bets have been archived, so only a worker that knows the archive may settle'
            USING ERRCODE = 'object_in_use';
    END IF;
    RETURN NULL;
END $$;

REVOKE EXECUTE ON FUNCTION refuse_unclaimed FROM PUBLIC;

CREATE CONSTRAINT TRIGGER knows_the_archive AFTER UPDATE ON partitions INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.recorded > OLD.recorded AND OLD.announcer IS NULL
                       AND NOT OLD.mending AND NOT NEW.mending)
    EXECUTE FUNCTION refuse_unclaimed();

-- Recognises a conflicting message after its id's first verdict has been archived.
CREATE INDEX IF NOT EXISTS conflicts_by_bet ON verdicts (bet_id) WHERE reason = 'bet_id_conflict';

-- Refuses to delete a row, unless it is archived or the same transaction has copied it whole into
-- `quarantine`. The path names the ledger's own schema first, so no temporary table can pose as one.
CREATE OR REPLACE FUNCTION refuse_delete() RETURNS trigger LANGUAGE plpgsql
SET search_path = public, pg_temp AS $$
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

DROP TRIGGER never_lost ON verdicts;
CREATE TRIGGER never_lost AFTER DELETE ON verdicts
    REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION refuse_delete();

DROP TRIGGER never_lost ON settlement_lines;
CREATE TRIGGER never_lost AFTER DELETE ON settlement_lines
    REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION refuse_delete();

DROP TRIGGER never_lost ON adjustments;
CREATE TRIGGER never_lost AFTER DELETE ON adjustments
    REFERENCING OLD TABLE AS deleted EXECUTE FUNCTION refuse_delete();
