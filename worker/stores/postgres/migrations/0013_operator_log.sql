-- oldest release: 9ac318a (schema 4)
-- What operators did: controls, voids, replays, key changes and acknowledged alarms. The controls in
-- force are the sum of these rows, by `at`. The log topic holds a copy. See worker/controls/log.py.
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

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON operator_log
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- A batch calls this before it decides. The lock blocks nobody: it lets a command that changes a
-- control see which batches began before the change, and wait for them.
CREATE FUNCTION log_version_for_batch() RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('fairsettle batch'), 0);
    RETURN (SELECT id FROM operator_log ORDER BY serial DESC LIMIT 1);
END $$;

-- Earlier runs and acknowledgements. Their ids follow from their times, so a backup that is
-- migrated a second time gives the same entries. JSON writes a time in the session's zone.
SET LOCAL timezone = 'UTC';
INSERT INTO operator_log (id, at, "by", reason, action, subject, before, after)
SELECT md5(action || extract(epoch FROM at) || subject)::uuid, * FROM (
    SELECT started_at AS at, run_by, reason, 'replay' AS action,
           json_build_object('run_id', run_id) AS subject, NULL::json, arguments::json
    FROM replay_runs
    UNION ALL
    SELECT finished_at, run_by, reason, 'replay finished', json_build_object('run_id', run_id),
           json_build_object('differences', summary -> 'differences'),
           json_build_object('mended', summary -> 'mended', 'net_minor', summary -> 'net_minor',
                             'resent', summary -> 'resent', 'notes', summary -> 'notes')
    FROM replay_runs WHERE finished_at IS NOT NULL
    UNION ALL
    SELECT acknowledged_at, coalesce(acknowledged_by, ''), coalesce(reason, ''), 'alarms ack',
           json_build_object('alarm_id', id, 'key', key, 'check', "check", 'game', game,
                             'wallet_id', wallet_id, 'player_id', player_id),
           json_build_object('open', true, 'raised_at', raised_at, 'summary', evidence -> 'summary'),
           json_build_object('open', false)
    FROM alarms WHERE acknowledged_at IS NOT NULL
) AS past ORDER BY at;

-- A void is a bet's last adjustment. Release 9ac318a would take it for a wrong amount, and undo it.
CREATE FUNCTION refuse_after_void() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM adjustments
        WHERE (bet_id, wallet_id) = (NEW.bet_id, NEW.wallet_id)
          AND sequence < NEW.sequence AND reason = 'voided'
    ) THEN
        RAISE EXCEPTION 'a voided bet cannot be adjusted; replay it with a release that knows voids'
            USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NEW;
END $$;

CREATE TRIGGER void_is_final BEFORE INSERT ON adjustments
    FOR EACH ROW EXECUTE FUNCTION refuse_after_void();
