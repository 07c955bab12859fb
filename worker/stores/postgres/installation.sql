-- name: read
-- No row: the database has not been migrated.
SELECT coalesce(substring(obj_description(oid, 'pg_class') FROM '^installation (.+)$'), '')
FROM pg_class WHERE oid = to_regclass('schema_migrations');

-- name: statement_to_write
-- COMMENT takes no parameter, so Postgres quotes the name first.
SELECT format('COMMENT ON TABLE schema_migrations IS %L', 'installation ' || nullif($1::text, ''));
