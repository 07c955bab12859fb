-- oldest release: 9ac318a (schema 4)

-- Who may announce each partition. worker/standing/claims.py explains the three.
ALTER TABLE partitions ADD COLUMN claim uuid, ADD COLUMN announcer text, ADD COLUMN ticket text;

-- Release 9ac318a cannot fence a producer that serves several partitions. It tries to insert a
-- partition's row before it touches the partition, so this keeps it off one that is claimed.
CREATE FUNCTION refuse_claimed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM partitions WHERE partition = NEW.partition AND announcer IS NOT NULL) THEN
        RAISE EXCEPTION 'a newer worker has claimed partition %; see "Rolling back" in the manual',
            NEW.partition USING ERRCODE = 'object_in_use';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER claimed_by_newer BEFORE INSERT ON partitions
    FOR EACH ROW EXECUTE FUNCTION refuse_claimed();
