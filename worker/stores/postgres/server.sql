-- name: facts
SELECT current_setting('server_version_num')::integer / 10000 AS major_version,
       current_user::text AS role,
       current_setting('server_encoding') AS encoding,
       current_setting('transaction_read_only')::boolean AS read_only,
       current_setting('fsync')::boolean AS fsync,
       current_setting('full_page_writes')::boolean AS full_page_writes,
       EXISTS (SELECT FROM pg_stat_replication) AS has_replicas,
       current_setting('synchronous_standby_names') <> ''
           AND current_setting('synchronous_commit') IN ('on', 'remote_apply') AS waits_for_replica,
       ARRAY(SELECT relname::text FROM pg_class
             WHERE relname::text = ANY($1::text[]) AND pg_table_is_visible(oid)
               AND relpersistence = 'u' ORDER BY 1) AS unlogged_tables;

-- name: fill_scratch_file
-- The rows outgrow work_mem and go to a new file beside the tables, which ends with the statement.
-- An insert that is rolled back would prove less: it may fit in a page that is already on disk.
SET LOCAL work_mem = '64kB';
SET LOCAL temp_tablespaces = '';
WITH filler AS MATERIALIZED (SELECT repeat('x', 1024) FROM generate_series(1, {kibibytes}))
SELECT count(*) FROM filler;
