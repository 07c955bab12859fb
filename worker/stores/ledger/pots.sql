-- name: last_turns
-- `0` is the character after `/`.
SELECT key, value FROM draw_records WHERE key >= $1 AND key < left($1, -1) || '0'
ORDER BY key DESC LIMIT 3;

-- name: balances
-- It steps down the primary key from one pot's last turn to the next's.
WITH RECURSIVE pots (prefix) AS (
    SELECT 'pot0' COLLATE "C"
    UNION ALL
    SELECT (SELECT regexp_replace(key, '[^/]*$', '') FROM draw_records
            WHERE key > 'pot/' AND key < prefix ORDER BY key DESC LIMIT 1)
    FROM pots WHERE prefix IS NOT NULL
)
SELECT split_part(prefix, '/', 2), split_part(prefix, '/', 3), after_minor FROM pots, LATERAL (
    SELECT settled.value::jsonb #>> '{jackpot,after_minor}' AS after_minor
    FROM draw_records AS turn
    JOIN draw_records AS settled ON settled.key = 'draw/' || turn.value || '/2' AND settled.published
    WHERE turn.key > prefix AND turn.key < left(prefix, -1) || '0' ORDER BY turn.key DESC LIMIT 1
) AS last WHERE after_minor ~ '^[0-9]{1,80}$' ORDER BY 1, 2;
