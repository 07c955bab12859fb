-- name: lock
SELECT partition, announcer, ticket FROM partitions WHERE partition = ANY($1::integer[])
ORDER BY partition FOR UPDATE;

-- name: begin
UPDATE partitions SET claim = $2, announcer = $3, ticket = NULL
WHERE partition = ANY($1::integer[]);

-- name: finish
UPDATE partitions SET ticket = taken.ticket
FROM unnest($1::integer[], $2::text[]) AS taken (partition, ticket)
WHERE partitions.partition = taken.partition AND claim = $3
RETURNING true;

-- name: release
UPDATE partitions SET claim = NULL, announcer = NULL WHERE claim = $1;
