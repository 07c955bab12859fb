-- name: all
SELECT id, definition, first_used_at IS NOT NULL FROM games ORDER BY id;

-- name: offer
INSERT INTO games VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE
SET fingerprint = excluded.fingerprint, definition = excluded.definition
WHERE games.first_used_at IS NULL AND games.fingerprint <> excluded.fingerprint;

-- name: fix
INSERT INTO games VALUES ($1, $2, $3, now()) ON CONFLICT (id) DO UPDATE
SET fingerprint = excluded.fingerprint, definition = excluded.definition, first_used_at = now()
WHERE games.first_used_at IS NULL;

-- name: is_offered
SELECT id FROM games WHERE id = ANY($1::text[]) ORDER BY id LIMIT 1;
