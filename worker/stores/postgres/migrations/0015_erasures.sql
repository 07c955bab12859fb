-- oldest release: 9ac318a (schema 4)
-- Lets `fairsettle erase` replace what identifies a player.

-- A row per erasure in the operators' log that has been carried out in this database.
CREATE TABLE erasures (
    entry_id       uuid PRIMARY KEY,
    transaction_id xid8 NOT NULL DEFAULT pg_current_xact_id()  -- for `refuse_unless_erasing`
);

-- The replay of release 9ac318a would put an erased player's id back.
CREATE TRIGGER shuts_out_older AFTER INSERT ON erasures EXECUTE FUNCTION shut_out_older_releases();

-- Refuses an update, unless its transaction is carrying out an erasure.
CREATE FUNCTION refuse_unless_erasing() RETURNS trigger LANGUAGE plpgsql
SET search_path = public, pg_temp AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM erasures WHERE transaction_id = pg_current_xact_id()) THEN
        RAISE EXCEPTION 'UPDATE on % is refused: history is never rewritten', TG_TABLE_NAME
            USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NULL;
END $$;

DROP TRIGGER append_only ON verdicts;
CREATE TRIGGER append_only BEFORE TRUNCATE ON verdicts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_erased BEFORE UPDATE ON verdicts
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unless_erasing();

DROP TRIGGER append_only ON adjustments;
CREATE TRIGGER append_only BEFORE TRUNCATE ON adjustments
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_erased BEFORE UPDATE ON adjustments
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unless_erasing();

DROP TRIGGER append_only ON quarantine;
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON quarantine
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_erased BEFORE UPDATE ON quarantine
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unless_erasing();

DROP TRIGGER append_only ON operator_log;
CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON operator_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_erased BEFORE UPDATE ON operator_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_unless_erasing();
