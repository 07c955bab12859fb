-- name: plan_for_span
-- A span may be an hour or the whole ledger, so no one plan suits every call.
SET LOCAL enable_seqscan = on;
SET LOCAL plan_cache_mode = force_custom_plan;

-- name: set_zone
-- AT TIME ZONE would take a name such as CET for a fixed offset, with no summer time.
SELECT set_config('timezone', $1, true);

-- name: group_by_hash
-- The planner expects as many groups as rows, and would sort them all.
SET LOCAL enable_sort = off;

-- name: allow_sorts
SET LOCAL enable_sort = DEFAULT;

-- name: limit_work
SELECT set_config('max_parallel_workers_per_gather', '0', true)
UNION ALL
SELECT set_config('statement_timeout', $1::integer || 's', true)
WHERE current_setting('statement_timeout')::interval
      NOT BETWEEN '1 ms' AND make_interval(secs => $1);

-- name: entries
-- Every verdict and adjustment, dated by when it was made, with what it has the wallet credit.
SELECT * FROM (
    SELECT CASE WHEN reason IS NULL THEN 'payout' ELSE 'rejection' END AS type,
           decided_at, encode(event_id, 'hex') COLLATE "C" AS event_id,
           wallet_id, bet_id, player_id, round_id, game, currency,
           coalesce(funding, 'cash') AS funding, stake_minor,
           CASE WHEN reason IS NULL THEN payout_minor
                WHEN reason IN ('malformed', 'bet_id_conflict') THEN 0
                ELSE stake_minor END AS amount_minor,
           coalesce(reason NOT IN ('malformed', 'bet_id_conflict'), false) AS refund,
           reason, pay100,
           -- What is no known commitment may be a secret seed, sent in the wrong field.
           CASE WHEN reason IS NULL OR EXISTS (SELECT FROM seeds WHERE commitment = v.commitment)
                THEN encode(commitment, 'hex') END AS server_seed_hash,
           client_seed, nonce, placed_at, 0 AS sequence,
           source_partition, source_epoch, source_offset, metadata, picks, draw_id
    FROM verdicts AS v
    UNION ALL
    SELECT 'adjustment', adjusted_at, event_id, wallet_id, bet_id, player_id, round_id, game,
           currency, coalesce(funding, 'cash'), NULL::numeric(40), amount_minor::numeric, false,
           reason, pay100, NULL, NULL, NULL, NULL, sequence,
           source_partition, source_epoch, source_offset, metadata, NULL, NULL
    FROM adjustments
) AS entries
WHERE decided_at >= $1 AND decided_at < $2
  AND ($3::text IS NULL OR wallet_id = $3) AND ($4::text IS NULL OR game = $4)

-- name: export
SELECT type, decided_at, event_id, wallet_id, bet_id, player_id, round_id, game, currency, funding,
       stake_minor::text, amount_minor::text, refund, reason, pay100, server_seed_hash, client_seed,
       nonce, placed_at, source_partition, source_epoch, source_offset, metadata,
       (SELECT string_agg(get_byte(picks, place)::text, ' ' ORDER BY place)
        FROM generate_series(0, length(picks) - 1) AS place) AS picks, draw_id,
       CASE WHEN type = 'payout' OR seed_wallet = wallet_id THEN imported END AS seed_imported
FROM ({entries}) AS entries
LEFT JOIN (SELECT commitment, wallet_id AS seed_wallet, imported FROM seeds) AS seeds
       ON commitment = decode(server_seed_hash, 'hex')
ORDER BY decided_at, source_partition, source_epoch, source_offset, sequence;

-- name: period
-- An hour's start is in UTC, since the zone's clocks may show it twice.
CASE $5 WHEN 'all' THEN NULL
        WHEN 'hour' THEN date_trunc('hour', decided_at) AT TIME ZONE 'UTC'
        ELSE date_trunc($5, decided_at::timestamp) END

-- name: money_in_span
-- A rejection that refunds nothing can name any wallet and currency, so it is not worth a group.
SELECT type, reason, wallet_id, game, currency, funding,
       {period} AS period,
       count(*) AS answers, count(*) - count(amount_minor) AS without_stake,
       sum(stake_minor) AS stake_minor, sum(amount_minor) AS amount_minor
FROM ({entries}) AS entries
WHERE type <> 'rejection' OR refund
GROUP BY 1, 2, 3, 4, 5, 6, 7;

-- name: rounds
-- Every settlement and, beside its round's columns, every adjustment.
SELECT *, draw_id IS NOT NULL AS is_ticket, length(picks) AS spots,
       (nullif(stake_minor, 'NaN') % 100)::integer AS stake_mod_100
FROM (
    SELECT 'payout' AS type, NULL AS why, stake_minor AS stake, payout_minor AS amount, v.*
    FROM verdicts AS v
    UNION ALL
    SELECT 'adjustment', a.reason, NULL::numeric(40), amount_minor, v.*
    FROM adjustments AS a JOIN verdicts AS v USING (source_partition, source_epoch, source_offset)
) AS answers
WHERE reason IS NULL

-- name: rounds_in_span
SELECT type, why AS reason, wallet_id, game, currency, is_ticket, spots,
       CASE WHEN NOT is_ticket OR spots > 0 THEN stake_mod_100 END AS stake_mod_100,
       CASE WHEN picks IS NULL THEN draw_id END AS hall_draw,
       {period} AS period,
       width_bucket(stake_minor, $6::numeric[]) AS band, count(*) AS answers,
       sum(stake) AS stake_minor, sum(stake * stake) AS stake_squares, sum(amount) AS amount_minor
FROM ({rounds}) AS rounds
WHERE decided_at >= $1 AND decided_at < $2
  AND ($3::text IS NULL OR wallet_id = $3) AND ($4::text IS NULL OR game = $4)
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11;

-- name: rounds_in_range
-- An amount that was altered to NaN counts as nothing until its row is repaired.
SELECT type, why AS reason, wallet_id, game, currency, is_ticket, spots, stake_mod_100,
       outcome_count, count(*) AS answers,
       sum(nullif(stake, 'NaN')) AS stake_minor, sum(nullif(amount, 'NaN')) AS amount_minor
FROM ({rounds}) AS rounds
WHERE {in_range}
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9;

-- name: rejections_in_range
SELECT 'rejection' AS type, reason, count(*) AS answers FROM verdicts
WHERE {in_range} AND reason IS NOT NULL
GROUP BY reason;
