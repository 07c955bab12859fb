-- While set, a replay owns the partition's marks and no worker may move them.
ALTER TABLE partitions ADD COLUMN mending boolean NOT NULL DEFAULT false;

-- Every `replay --apply`. Only the latest may write.
CREATE TABLE replay_runs (
    run_id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_by      text NOT NULL,
    reason      text NOT NULL,
    arguments   jsonb NOT NULL,
    started_at  timestamptz NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamptz,
    summary     jsonb
);

CREATE TABLE acknowledged_losses (
    run_id    bigint NOT NULL REFERENCES replay_runs,
    partition integer NOT NULL,
    detail    text NOT NULL
);

-- What a player was paid for a bet is its settlement plus its adjustments.
CREATE TABLE adjustments (
    event_id         text COLLATE "C" PRIMARY KEY,
    wallet_id        text COLLATE "C" NOT NULL,
    bet_id           text COLLATE "C" NOT NULL,
    player_id        text COLLATE "C" NOT NULL,
    game             text COLLATE "C" NOT NULL,
    currency         text COLLATE "C" NOT NULL,
    amount_minor     numeric(40) NOT NULL,
    reason           text NOT NULL,
    sequence         integer NOT NULL,
    pay100           integer NOT NULL,
    outcome          jsonb NOT NULL,
    adjusted_at      timestamptz NOT NULL,
    source_partition integer NOT NULL,
    source_epoch     integer NOT NULL,
    source_offset    bigint NOT NULL,
    run_id           bigint NOT NULL REFERENCES replay_runs,
    UNIQUE (bet_id, wallet_id, sequence)
);
CREATE INDEX adjustments_by_source ON adjustments (source_partition, source_epoch, source_offset);

-- Rows that were not what the worker wrote, kept as they were found.
CREATE TABLE quarantine (
    run_id           bigint NOT NULL REFERENCES replay_runs,
    source_partition integer NOT NULL,
    source_epoch     integer NOT NULL,
    source_offset    bigint NOT NULL,
    from_table       text NOT NULL,
    content          jsonb NOT NULL,
    transaction_id   xid8 NOT NULL DEFAULT pg_current_xact_id()
);
CREATE INDEX quarantine_by_source ON quarantine (source_partition, source_epoch, source_offset);

-- The one way for a row to leave: whole, into quarantine, in the same transaction.
CREATE FUNCTION refuse_delete() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM quarantine AS q
        WHERE (q.source_partition, q.source_epoch, q.source_offset)
                  = (OLD.source_partition, OLD.source_epoch, OLD.source_offset)
          AND q.transaction_id = pg_current_xact_id() AND q.content = to_jsonb(OLD)
    ) THEN
        RETURN OLD;
    END IF;
    RAISE EXCEPTION 'DELETE on % is refused: history is never rewritten', TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['verdicts', 'settlement_lines', 'adjustments'] LOOP
        EXECUTE format(
            'CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON %1$I
                 FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
             CREATE TRIGGER never_lost BEFORE DELETE ON %1$I
                 FOR EACH ROW EXECUTE FUNCTION refuse_delete()', name);
    END LOOP;
END $$;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON quarantine
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON acknowledged_losses
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON replay_runs
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- A seed's owner is bound by its encryption. A replay must be able to put back an altered one.
CREATE OR REPLACE TRIGGER revealed_for_good BEFORE UPDATE ON seeds FOR EACH ROW
    WHEN (NEW.commitment <> OLD.commitment
          OR (OLD.revealed_at IS NOT NULL AND NEW.revealed_at IS DISTINCT FROM OLD.revealed_at))
    EXECUTE FUNCTION refuse_change();
