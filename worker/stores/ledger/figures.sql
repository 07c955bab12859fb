-- name: add_to_buckets
INSERT INTO rtp_buckets AS bucket
SELECT span, CASE span WHEN 'all' THEN '-infinity' ELSE date_trunc(span, settled_at, 'UTC') END,
       wallet_id, game, currency, sum(rounds), sum(stake), sum(payout), sum(expected), sum(variance)
FROM unnest($1::timestamptz[], $2::text[], $3::text[], $4::text[], $5::bigint[], $6::numeric[],
            $7::numeric[], $8::float8[], $9::float8[])
     AS added (settled_at, wallet_id, game, currency, rounds, stake, payout, expected, variance),
     unnest(ARRAY['minute', 'hour', 'all']) AS span
GROUP BY 1, 2, 3, 4, 5
ON CONFLICT (span, starts_at, wallet_id, game, currency) DO UPDATE
SET rounds = bucket.rounds + excluded.rounds,
    stake_minor = bucket.stake_minor + excluded.stake_minor,
    payout_minor = bucket.payout_minor + excluded.payout_minor,
    expected_minor = bucket.expected_minor + excluded.expected_minor,
    variance = bucket.variance + excluded.variance;

-- name: all_time
-- The wallet '' stands for all of them. The last column says whether the figures can be real.
-- The LIMIT makes each book one look-up, even in a plan made while the table was empty.
SELECT found.* FROM unnest($1::text[], $2::text[], $3::text[]) AS wanted (wallet_id, game, currency)
CROSS JOIN LATERAL (
    SELECT wallet_id, game, currency,
           rounds, stake_minor, payout_minor, expected_minor, variance, is_sound(bucket)
    FROM rtp_buckets AS bucket
    WHERE (span, starts_at, wallet_id, game, currency)
          = ('all', '-infinity', wanted.wallet_id, wanted.game, wanted.currency)
    LIMIT 1
) AS found
UNION ALL
SELECT '', game, currency, rounds, stake_minor, payout_minor, expected_minor, variance, damaged = 0
FROM rtp_bucket_sums WHERE span = 'all' AND starts_at = '-infinity';

-- name: windows
SELECT game, currency, name,
       sum(rounds), sum(stake_minor), sum(payout_minor), sum(expected_minor), sum(variance)
FROM (VALUES ('hour', 'minute', now() - interval '1 hour'),
             ('day', 'minute', now() - interval '24 hours'),
             ('30d', 'hour', now() - interval '720 hours'),
             ('all', 'all', '-infinity')) AS windows (name, span, since)
JOIN rtp_bucket_sums USING (span)
WHERE starts_at >= since
GROUP BY game, currency, name HAVING sum(rounds) > 0 AND sum(damaged) = 0;

-- name: windows_of_wallet
SELECT game, currency, name, sum(rounds), sum(stake_minor), sum(payout_minor),
       sum(expected_minor) FILTER (WHERE is_sound(bucket)),
       sum(variance) FILTER (WHERE is_sound(bucket))
FROM (VALUES ('hour', 'minute', now() - interval '1 hour'),
             ('day', 'minute', now() - interval '24 hours'),
             ('30d', 'hour', now() - interval '720 hours'),
             ('all', 'all', '-infinity')) AS windows (name, span, since)
JOIN rtp_buckets AS bucket USING (span)
WHERE starts_at >= since AND wallet_id = $1
GROUP BY game, currency, name HAVING sum(rounds) > 0 AND bool_and(is_sound(bucket));

-- name: totals
SELECT game, currency, spots, outcome_count, sum(damaged) > 0,
       sum(rounds), sum(stake_minor), sum(payout_minor), sum(rounding_nano),
       sum(rounds_taken_back), sum(stake_taken_back_minor), sum(payout_taken_back_minor)
FROM rtp_total_sums GROUP BY 1, 2, 3, 4;

-- name: totals_of_wallet
SELECT game, currency, spots, outcome_count, NOT bool_and(is_sound(total)),
       sum(rounds), sum(stake_minor), sum(payout_minor), sum(rounding_nano),
       sum(rounds_taken_back), sum(stake_taken_back_minor), sum(payout_taken_back_minor)
FROM rtp_totals AS total WHERE wallet_id = $1 GROUP BY 1, 2, 3, 4;

-- name: wallets
-- One step down the index for each wallet, however many rows it has.
WITH RECURSIVE found (wallet_id) AS (
    SELECT min(wallet_id) FROM rtp_totals
    UNION ALL
    SELECT (SELECT min(wallet_id) FROM rtp_totals WHERE wallet_id > found.wallet_id)
    FROM found WHERE wallet_id IS NOT NULL
)
SELECT wallet_id FROM found WHERE wallet_id IS NOT NULL LIMIT $1;

-- name: damaged_games
SELECT game FROM rtp_total_sums WHERE damaged > 0
UNION SELECT game FROM rtp_bucket_sums WHERE damaged > 0;

-- name: extend_trail
INSERT INTO rtp_trail VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING;

-- name: trail
SELECT game, currency, rounds, observed_rtp, expected_rtp, tolerance FROM rtp_trail
WHERE wallet_id = $1 ORDER BY game, currency, rounds;
