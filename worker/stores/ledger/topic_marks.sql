-- name: read
SELECT {current_incarnation}, partition, topic_id, start, position
FROM (SELECT) AS one_row LEFT JOIN topic_marks ON mirror = $1 AND topic_id = $2;

-- name: save
-- A slow reader may move a mark back. That is safe, and has what it wrote looked at again.
INSERT INTO topic_marks VALUES ($1, $2, $3, $4, $5) ON CONFLICT (mirror, partition) DO UPDATE
SET topic_id = excluded.topic_id, start = excluded.start, position = excluded.position;
