-- Unless the path says otherwise, a session's temporary tables are searched first. One named
-- `quarantine` would then satisfy this trigger, and a row could leave with no copy kept.
DO $$
BEGIN
    EXECUTE format('ALTER FUNCTION refuse_delete() SET search_path = %s, pg_temp',
                   (SELECT relnamespace::regnamespace FROM pg_class WHERE oid = 'quarantine'::regclass));
END $$;
