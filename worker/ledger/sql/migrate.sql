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
