-- name: is_intact
games.fingerprint = encode(sha256(convert_to(games.definition, 'UTF8')), 'hex')

-- name: all
SELECT id, definition, first_used_at IS NOT NULL FROM games WHERE {is_intact} ORDER BY id;

-- name: altered
SELECT id FROM games WHERE first_used_at IS NOT NULL AND NOT ({is_intact}) ORDER BY id;

-- name: definition
SELECT definition FROM games WHERE id = $1;

-- name: offer
INSERT INTO games VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE
SET fingerprint = excluded.fingerprint, definition = excluded.definition
WHERE games.first_used_at IS NULL AND games.definition <> excluded.definition;

-- name: fix
INSERT INTO games VALUES ($1, $2, $3, now()) ON CONFLICT (id) DO UPDATE
SET fingerprint = excluded.fingerprint, definition = excluded.definition,
    first_used_at = coalesce(games.first_used_at, now())
WHERE games.first_used_at IS NULL OR ($4 AND NOT ({is_intact}));

-- name: offered
SELECT id FROM games WHERE id = ANY($1::text[]);
