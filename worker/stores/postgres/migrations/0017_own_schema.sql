-- oldest release: 0.3.0 (schema 17)

-- These let 0.1.0 run beside a newer worker. No older release starts on this schema.
DROP TRIGGER claimed_by_newer ON partitions;
DROP TRIGGER knows_the_archive ON partitions;
DROP TRIGGER shuts_out_older ON archived_segments;
DROP TRIGGER shuts_out_older ON erasures;
DROP TRIGGER shuts_out_older ON draws;
DROP FUNCTION refuse_claimed, refuse_unclaimed, shut_out_older_releases;

-- These looked for their tables in one fixed schema, wherever the ledger was.
ALTER FUNCTION refuse_delete SET search_path FROM CURRENT;
ALTER FUNCTION refuse_unless_erasing SET search_path FROM CURRENT;

CREATE OR REPLACE FUNCTION refuse_after_void() RETURNS trigger LANGUAGE plpgsql AS $$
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
