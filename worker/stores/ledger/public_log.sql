-- name: head
SELECT version, head FROM public_log;

-- name: take
UPDATE public_log SET version = gen_random_uuid() RETURNING version, head;

-- name: save
UPDATE public_log SET version = gen_random_uuid(), head = coalesce($2, head) WHERE version = $1
RETURNING version;

-- name: forget_head
UPDATE public_log SET head = NULL;

-- name: forget_from
DELETE FROM public_log_index WHERE first_index >= $1;

-- name: add
INSERT INTO public_log_index SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bytea[]);

-- name: of_seconds
SELECT prints FROM public_log_index WHERE second = ANY($1::bigint[]);

-- name: containing
SELECT first_index, prints FROM public_log_index WHERE second = $1 AND position($2 IN prints) > 0
ORDER BY first_index;

-- name: waiting_lists
SELECT value FROM draws JOIN draw_records ON key = 'listed/' || draw_id WHERE step = 0 AND step < 3;
