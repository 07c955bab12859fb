-- name: add_totals
-- Only a replay's recount adds a negative number. That is also counted as taken back.
INSERT INTO rtp_totals AS total
SELECT *, greatest(-rounds, 0), greatest(-stake, 0), greatest(-payout, 0)
FROM unnest($1::integer[], $2::text[], $3::text[], $4::text[], $5::smallint[], $6::smallint[],
            $7::bigint[], $8::numeric[], $9::numeric[], $10::numeric[])
     AS added (partition, wallet_id, game, currency, spots, outcome_count,
               rounds, stake, payout, rounding)
ON CONFLICT (partition, wallet_id, game, currency, spots, outcome_count) DO UPDATE
SET rounds = total.rounds + excluded.rounds,
    stake_minor = total.stake_minor + excluded.stake_minor,
    payout_minor = total.payout_minor + excluded.payout_minor,
    rounding_nano = total.rounding_nano + excluded.rounding_nano,
    rounds_taken_back = total.rounds_taken_back + excluded.rounds_taken_back,
    stake_taken_back_minor = total.stake_taken_back_minor + excluded.stake_taken_back_minor,
    payout_taken_back_minor = total.payout_taken_back_minor + excluded.payout_taken_back_minor;

-- name: add_rejections
INSERT INTO rejection_totals AS total
SELECT *, greatest(-rejections, 0)
FROM unnest($1::integer[], $2::text[], $3::bigint[]) AS added (partition, reason, rejections)
ON CONFLICT (partition, reason) DO UPDATE
SET rejections = total.rejections + excluded.rejections,
    rejections_taken_back = total.rejections_taken_back + excluded.rejections_taken_back;

-- name: rejections
SELECT reason, sum(rejections + rejections_taken_back), sum(rejections_taken_back)
FROM rejection_totals GROUP BY reason;

-- name: repeats
SELECT coalesce(sum(repeats), 0) FROM partitions;

-- name: damaged
-- NaN is above every number. Five amounts below this limit pass `is_sound`.
SELECT EXISTS (SELECT FROM rtp_totals WHERE partition = $1
               AND greatest(abs(stake_minor), abs(payout_minor), abs(rounding_nano),
                            abs(stake_taken_back_minor), abs(payout_taken_back_minor)) >= 1e79),
       EXISTS (SELECT FROM archived_totals WHERE partition = $1
               AND greatest(abs(stake_minor), abs(payout_minor), abs(rounding_nano)) >= 1e79);

-- name: zero_damaged
UPDATE rtp_totals
SET stake_minor = CASE WHEN abs(stake_minor) < 1e79 THEN stake_minor ELSE 0 END,
    payout_minor = CASE WHEN abs(payout_minor) < 1e79 THEN payout_minor ELSE 0 END,
    rounding_nano = CASE WHEN abs(rounding_nano) < 1e79 THEN rounding_nano ELSE 0 END,
    stake_taken_back_minor
        = CASE WHEN abs(stake_taken_back_minor) < 1e79 THEN stake_taken_back_minor ELSE 0 END,
    payout_taken_back_minor
        = CASE WHEN abs(payout_taken_back_minor) < 1e79 THEN payout_taken_back_minor ELSE 0 END
WHERE partition = $1 AND greatest(abs(stake_minor), abs(payout_minor), abs(rounding_nano),
                                  abs(stake_taken_back_minor), abs(payout_taken_back_minor)) >= 1e79;

-- name: zero_archived
UPDATE archived_totals
SET rounds = 0, stake_minor = 0, payout_minor = 0, rounding_nano = 0, rounds_moved = 0
WHERE partition = $1;

-- name: stored_totals
-- Less the archived part, so that what is left should equal the rows.
SELECT wallet_id, game, currency, spots, outcome_count, rounds, stake_minor, payout_minor, rounding_nano
FROM rtp_totals WHERE partition = $1
UNION ALL
SELECT wallet_id, game, currency, spots, outcome_count, -rounds, -stake_minor, -payout_minor, -rounding_nano
FROM archived_totals WHERE partition = $1;

-- name: stored_rejections
SELECT reason, rejections FROM rejection_totals WHERE partition = $1
UNION ALL
SELECT key, -value::bigint FROM archived_segments, jsonb_each(rejections) WHERE partition = $1;
