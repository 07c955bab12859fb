-- name: all
SELECT id, definition FROM writer_schemas;

-- name: add
INSERT INTO writer_schemas (id, definition) VALUES ($1, $2) ON CONFLICT (id) DO NOTHING;
