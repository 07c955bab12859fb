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

-- name: is_standby
SELECT WHERE pg_is_in_recovery();

-- name: is_read_only
SELECT WHERE current_setting('transaction_read_only') = 'on';

-- name: standby_is_missing
-- And whether this transaction has written, so that its own commit would wait too.
SELECT EXISTS (
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event = 'SyncRep'
      AND query_start < clock_timestamp() - make_interval(secs => $1)
), pg_current_xact_id_if_assigned() IS NOT NULL;

-- name: evict_stalled
-- Ends our own sessions that block another while their process says nothing, as a frozen worker's
-- do. No server-side timeout would: one stopped in the middle of a COPY counts as busy.
-- A session can block another once it has written, or has locked anything but a table to read it.
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND usename = session_user
  AND application_name = 'fairsettle' AND wait_event_type = 'Client'
  AND (backend_xid IS NOT NULL OR pid IN (
      SELECT pid FROM pg_locks
      WHERE locktype = 'advisory' OR (locktype = 'relation' AND mode <> 'AccessShareLock')
  ))
  AND greatest(query_start, state_change) < now() - make_interval(secs => $1);
