-- name: between
SELECT start_offset, end_offset FROM topic_indexes
WHERE topic = $1 AND partition = $2 AND kind = $3 AND end_offset > $4 AND start_offset < $5
ORDER BY start_offset;

-- name: read
SELECT sealed FROM topic_indexes
WHERE topic = $1 AND partition = $2 AND kind = $3 AND start_offset = $4 AND end_offset = $5;

-- name: save
INSERT INTO topic_indexes VALUES ($1, $2, $3, $4, $5, $6);

-- name: drop_overlapping
DELETE FROM topic_indexes
WHERE topic = $1 AND partition = $2 AND kind = $3 AND end_offset > $4 AND start_offset < $5;

-- name: drop_expired
DELETE FROM topic_indexes
WHERE topic = $1 AND partition = $2 AND (start_offset < $3 OR end_offset > $4);

-- name: drop_all
DELETE FROM topic_indexes;
