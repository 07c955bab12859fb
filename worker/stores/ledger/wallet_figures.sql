-- name: is_due
-- A time in the future means that the clock was set back.
SELECT chosen_at NOT BETWEEN clock_timestamp() - $1::interval AND clock_timestamp()
FROM wallet_choice;

-- name: choose
-- Wallets are ranked by an open alarm, then by the last day's rounds, then by all their rounds. So
-- are each wallet's books. Every wallet's first book comes before any wallet's second.
WITH books AS (
    SELECT wallet_id, game, currency,
           (wallet_id, game) IN (SELECT wallet_id COLLATE "C", game COLLATE "C" FROM alarms
                                 WHERE acknowledged_at IS NULL AND wallet_id IS NOT NULL) AS alarmed,
           coalesce(sum(rounds) FILTER (WHERE span = 'hour'), 0) AS recent,
           coalesce(sum(rounds) FILTER (WHERE span = 'all'), 0) AS ever
    FROM rtp_buckets
    WHERE span = 'all' OR (span = 'hour' AND starts_at >= now() - interval '24 hours')
    GROUP BY 1, 2, 3
), placed AS (
    SELECT wallet_id, game, currency,
           row_number() OVER (wallet ORDER BY alarmed DESC, recent DESC, ever DESC, game, currency)
               AS place,
           bool_or(alarmed) OVER wallet AS alarmed,
           sum(recent) OVER wallet AS recent,
           sum(ever) OVER wallet AS ever
    FROM books WHERE ever > 0 WINDOW wallet AS (PARTITION BY wallet_id)
), ranked AS (
    SELECT *, dense_rank() OVER (ORDER BY alarmed DESC, recent DESC, ever DESC, wallet_id) AS rank,
           count(*) FILTER (WHERE place = 1) OVER () AS all_wallets, count(*) OVER () AS all_books
    FROM placed
)
SELECT wallet_id, game, currency, all_wallets, all_books FROM ranked
WHERE rank <= $1 ORDER BY place, rank LIMIT $2;

-- name: windows
-- The day is read as its whole hours and the minutes before them: at most 85 rows for a book.
SELECT wanted.*, found.*
FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (wallet_id, game, currency)
CROSS JOIN LATERAL (
    SELECT name, sum(rounds), sum(stake_minor), sum(payout_minor),
           sum(expected_minor) FILTER (WHERE sound), sum(variance) FILTER (WHERE sound)
    FROM (SELECT now() - interval '24 hours',
                 date_trunc('hour', now(), 'UTC') - interval '23 hours') AS day (starts, whole_hours),
    LATERAL (VALUES ('day', 'minute', starts, whole_hours),
                    ('day', 'hour', whole_hours, 'infinity'),
                    ('all', 'all', '-infinity', 'infinity')) AS parts (name, span, since, until),
    -- The OFFSET makes each part one look-up, even in a plan made while the table was empty.
    LATERAL (SELECT *, is_sound(bucket) AS sound FROM rtp_buckets AS bucket
             WHERE (wallet_id, game, currency, span)
                   = (wanted.wallet_id, wanted.game, wanted.currency, parts.span)
               AND starts_at >= since AND starts_at < until OFFSET 0) AS buckets
    GROUP BY name HAVING sum(rounds) > 0 AND bool_and(sound)
) AS found;

-- name: clear
DELETE FROM wallet_figures;

-- name: add
INSERT INTO wallet_figures VALUES ($1, $2, $3, $4, $5, $6, $7, $8);

-- name: note_choice
UPDATE wallet_choice SET chosen_at = clock_timestamp(), wallets_omitted = $1, books_omitted = $2;

-- name: figures
SELECT wallet_id, game, currency, window_name, rounds, observed_rtp, expected_rtp, tolerance
FROM wallet_figures ORDER BY 1, 2, 3, 4;

-- name: omitted
SELECT wallets_omitted, books_omitted FROM wallet_choice;
