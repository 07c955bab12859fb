-- name: take_lock
SELECT pg_advisory_xact_lock(hashtext('fairsettle log'));

-- name: next_time
-- Later than every entry, even if the clock has gone back: the latest entry sets a control.
SELECT greatest(clock_timestamp(), max(at) + interval '1 microsecond') FROM operator_log;

-- name: add
INSERT INTO operator_log (id, at, "by", reason, action, subject, before, after)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id) DO NOTHING;

-- name: replace
UPDATE operator_log SET reason = $2, subject = $3, before = $4, after = $5 WHERE id = $1;

-- name: queue
INSERT INTO unpublished_entries SELECT unnest($1::uuid[]) ORDER BY 1 ON CONFLICT DO NOTHING;

-- name: queue_all
INSERT INTO unpublished_entries SELECT id FROM operator_log ORDER BY 1 ON CONFLICT DO NOTHING;

-- name: unqueue
DELETE FROM unpublished_entries WHERE id IN (SELECT unnest($1::uuid[]));

-- name: queued
SELECT id::text FROM unpublished_entries;

-- name: any_queued
SELECT EXISTS (SELECT FROM unpublished_entries JOIN operator_log USING (id));

-- name: written_here
SELECT id FROM unpublished_entries JOIN operator_log USING (id)
WHERE operator_log.xmin = pg_current_xact_id_if_assigned()::xid;

-- name: entry
json_build_object('id', id, 'at', at, 'by', "by", 'reason', reason, 'action', action,
                  'subject', subject, 'before', before, 'after', after), id

-- name: entries
-- Each half has an index, so the cost follows the entries that are wanted.
SELECT {entry} FROM (
    SELECT * FROM operator_log WHERE action = ANY($1) AND at >= coalesce($2::timestamptz, '-infinity')
    UNION ALL SELECT * FROM operator_log WHERE id = ANY($3::uuid[]) AND action <> ALL($1)
) AS wanted
ORDER BY at, id;

-- name: page
SELECT {entry}, serial FROM operator_log WHERE serial > $1 ORDER BY serial LIMIT $2;

-- name: stamp
-- Whatever writes a row gives it a new `xmin`. Only the first sum stops at $1.
SELECT coalesce(sum(version) FILTER (WHERE serial <= $1), 0), coalesce(max(serial), 0),
       coalesce(sum(version), 0)
FROM (SELECT serial, hashtextextended(xmin::text, serial) AS version FROM operator_log) AS versions;

-- name: latest
SELECT id FROM operator_log WHERE action = $1 ORDER BY serial DESC LIMIT 1;

-- name: version
{log_version};

-- name: version_for_batch
SELECT log_version_for_batch();

-- name: open_batches
SELECT virtualtransaction FROM pg_locks
WHERE locktype = 'advisory' AND (classid, objid, objsubid) = (hashtext('fairsettle batch')::oid, 0, 2)
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database());

-- name: end_silent_batches
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE pid IN (SELECT pid FROM pg_locks WHERE virtualtransaction = ANY($1))
  AND usename = session_user AND wait_event_type = 'Client';
