-- name: begin
-- Everything is set per transaction, so it holds behind a transaction pooler too.
BEGIN ISOLATION LEVEL {isolation};
SET LOCAL application_name = 'fairsettle';
SET LOCAL lock_timeout = {stall_ms};
SET LOCAL jit = off;
-- A plan made while the ledger was empty must still be right when it is large.
SET LOCAL enable_seqscan = off;
-- Nothing is announced that a crash of Postgres could take back.
SELECT set_config('synchronous_commit', 'on', true)
WHERE current_setting('synchronous_commit') = 'off';

-- name: is_server_process
SELECT WHERE pg_backend_pid() = {pid};

-- name: evict_stalled
-- Ends our own sessions that block another while their process says nothing, as a frozen worker's
-- do. No server-side timeout would: one stopped in the middle of a COPY counts as busy.
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND usename = session_user
  AND application_name = 'fairsettle' AND wait_event_type = 'Client'
  AND backend_xid IS NOT NULL
  AND greatest(query_start, state_change) < now() - make_interval(secs => $1);

-- name: lock_migrations
SET LOCAL lock_timeout = 0;
SELECT pg_advisory_xact_lock(hashtext('fairsettle migrations'));

-- name: create_migrations
CREATE TABLE IF NOT EXISTS schema_migrations (
    version    integer PRIMARY KEY,
    name       text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- name: has_migrations
SELECT to_regclass('schema_migrations') IS NOT NULL;

-- name: schema_version
SELECT coalesce(max(version), 0) FROM schema_migrations;

-- name: note_migration
INSERT INTO schema_migrations (version, name) VALUES ($1, $2);
