-- name: lock
SELECT partition, announcer, stamp FROM partitions WHERE partition = ANY($1::integer[])
ORDER BY partition FOR UPDATE;

-- name: begin
UPDATE partitions SET claim = $2, announcer = $3, stamp = NULL
WHERE partition = ANY($1::integer[]);

-- name: finish
UPDATE partitions SET stamp = taken.stamp
FROM unnest($1::integer[], $2::text[]) AS taken (partition, stamp)
WHERE partitions.partition = taken.partition AND claim = $3
RETURNING true;

-- name: release
UPDATE partitions SET claim = NULL, announcer = NULL WHERE claim = $1;
