-- name: lock_migrations
SET LOCAL lock_timeout = 0;
SELECT pg_advisory_xact_lock(hashtext('fairsettle migrations'));

-- name: enter_ledger_schema
-- The schema that has the ledger, or that a new one goes to. Unless pg_temp is named, it is first.
SELECT set_config('search_path', coalesce(
    (SELECT relnamespace::regnamespace::text FROM pg_class
     WHERE oid = to_regclass('schema_migrations')),
    quote_ident(current_schema())
) || ', pg_temp', true);

-- name: prepare_migrations
-- A row per migration. `version` is not its number but the schema version that a release must know
-- to run on it: every release, 0.1.0 too, refuses to start if max(version) is above its own.
-- The table is created as 0.1.0 has it, and then both are changed alike.
CREATE TABLE IF NOT EXISTS schema_migrations (
    version    integer PRIMARY KEY,
    name       text NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE schema_migrations
    DROP CONSTRAINT schema_migrations_pkey,
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (name),
    ADD COLUMN IF NOT EXISTS oldest_release text;

-- name: has_migrations
SELECT to_regclass('schema_migrations') IS NOT NULL;

-- name: applied_migrations
-- The strictest first. A table that 0.1.0 made has no column `oldest_release`.
SELECT name, version, to_jsonb(migration) ->> 'oldest_release' AS oldest_release
FROM schema_migrations AS migration ORDER BY version DESC, name;

-- name: note_migration
INSERT INTO schema_migrations (name, version, oldest_release) VALUES ($1, $2, $3)
ON CONFLICT (name) DO UPDATE SET version = $2, oldest_release = $3;
