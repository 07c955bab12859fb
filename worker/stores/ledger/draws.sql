-- name: latest
SELECT value FROM draws JOIN draw_records ON key = 'draw/' || draw_id || '/' || step

-- name: find
{latest} WHERE draw_id = ANY($1::text[]);

-- name: page
{latest} WHERE (opened_at, draw_id) < ($1, $2) AND (step < 3 OR NOT $3)
  AND (game = $4 OR $4 IS NULL) AND (state = $5 OR $5 IS NULL)
ORDER BY opened_at DESC, draw_id DESC LIMIT $6;

-- name: lock
-- Held until the commit. It puts a draw's sales and steps in order.
SELECT draw_id FROM draws WHERE draw_id = ANY($1::text[]) AND step <= $2
ORDER BY draw_id FOR NO KEY UPDATE;

-- name: unfinished_draws
-- A revealed seed ends the sale, whatever the time.
SELECT draw_id, step, least(due_at, (
    SELECT revealed_at FROM seeds WHERE commitment = draws.commitment AND step = 0
)) AS due_at FROM draws WHERE step < 3

-- name: unfinished
{unfinished_draws} ORDER BY 3;

-- name: outlook
SELECT ({log_version}), EXISTS (SELECT FROM draw_records WHERE NOT published), unfinished.*
FROM (SELECT) AS one_row LEFT JOIN ({unfinished_draws}) AS unfinished ON true ORDER BY due_at;

-- name: any
SELECT EXISTS (SELECT FROM draws);

-- name: has_proved
SELECT EXISTS (
    SELECT FROM ({latest}) AS draw, jsonb_extract_path(value::jsonb, 'beacon') AS beacon
    WHERE beacon -> 'chain' = $1::text::jsonb
      AND coalesce(beacon ->> 'signature', beacon ->> 'latest_at_close') IS NOT NULL
);

-- name: values
SELECT key, value FROM draw_records WHERE key = ANY($1::text[]);

-- name: values_under
-- `0` is the character after `/`.
SELECT value FROM draw_records WHERE key >= $1 AND key < left($1, -1) || '0' ORDER BY key;

-- name: add
INSERT INTO draw_records SELECT *, false FROM unnest($1::text[], $2::text[]);

-- name: any_unpublished
SELECT EXISTS (SELECT FROM draw_records WHERE NOT published);

-- name: unpublished
SELECT key, value FROM draw_records WHERE NOT published ORDER BY key LIMIT $1;

-- name: unpublished_besides_steps
SELECT key, value FROM draw_records WHERE NOT published AND key >= 'game/' ORDER BY key LIMIT $1;

-- name: published_keys
SELECT key FROM draw_records WHERE published;

-- name: queue_all
UPDATE draw_records SET published = false WHERE published;

-- name: take_lock
SELECT pg_advisory_xact_lock(hashtext('fairsettle draws'), 0);

-- name: note_published
INSERT INTO draw_records AS stored SELECT *, true FROM unnest($1::text[], $2::text[])
ON CONFLICT (key) DO UPDATE SET value = excluded.value, published = true
WHERE NOT stored.published OR $3
RETURNING key;

-- name: steps
SELECT draw_id, step FROM draws WHERE draw_id = ANY($1::text[]);

-- name: index
INSERT INTO draws
SELECT * FROM unnest($1::text[], $2::smallint[], $3::bytea[], $4::timestamptz[], $5::timestamptz[],
    $6::text[], $7::text[])
ON CONFLICT (draw_id) DO UPDATE
SET step = excluded.step, due_at = excluded.due_at, game = excluded.game, state = excluded.state;

-- name: delete_tickets
WITH cards AS (DELETE FROM accepted_cards WHERE draw_id = ANY($1::text[]))
DELETE FROM tickets WHERE draw_id = ANY($1::text[]);

-- name: add_to_totals
INSERT INTO draw_totals AS total VALUES ($1, $2, 1, $3, $4, $5, $6, $7, $8)
ON CONFLICT (game, currency) DO UPDATE
SET draws = total.draws + 1, tickets = total.tickets + excluded.tickets,
    sales_minor = total.sales_minor + excluded.sales_minor,
    prizes_minor = total.prizes_minor + excluded.prizes_minor,
    expected_minor = total.expected_minor + excluded.expected_minor,
    guarantees_minor = total.guarantees_minor + excluded.guarantees_minor,
    jackpots_minor = total.jackpots_minor + excluded.jackpots_minor;

-- name: totals
SELECT game, currency, draws, tickets, sales_minor, prizes_minor, expected_minor, guarantees_minor,
       jackpots_minor
FROM draw_totals
WHERE sales_minor BETWEEN 1 AND 1e80 AND abs(prizes_minor) < 1e80 AND abs(expected_minor) < 1e80
  AND abs(guarantees_minor) < 1e80 AND abs(jackpots_minor) < 1e80
ORDER BY tickets DESC, game, currency;
