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

-- name: verdict_entries
-- This and the next date each answer by when it was made, with what it has the wallet credit.
SELECT CASE WHEN reason IS NULL THEN 'payout' ELSE 'rejection' END AS type,
       decided_at, encode(event_id, 'hex') COLLATE "C" AS event_id,
       wallet_id, bet_id, player_id, round_id, game, currency,
       coalesce(funding, 'cash') AS funding, stake_minor,
       CASE WHEN reason IS NULL THEN payout_minor WHEN {takes_its_id} THEN stake_minor ELSE 0 END
           AS amount_minor,
       reason IS NOT NULL AND {takes_its_id} AS refund,
       reason, pay100,
       -- What is no known commitment may be a secret seed, sent in the wrong field.
       CASE WHEN reason IS NULL OR EXISTS (SELECT FROM seeds WHERE commitment = v.commitment)
            THEN encode(commitment, 'hex') END AS server_seed_hash,
       client_seed, nonce, placed_at, 0 AS sequence,
       source_partition, source_epoch, source_offset, metadata, picks, draw_id
FROM verdicts AS v

-- name: adjustment_entries
SELECT 'adjustment' AS type, adjusted_at AS decided_at, event_id, wallet_id, bet_id, player_id,
       round_id, game, currency, coalesce(funding, 'cash') AS funding,
       NULL::numeric(40) AS stake_minor, amount_minor::numeric, false, reason, pay100,
       NULL::text, NULL::text, NULL::bigint, NULL::timestamptz, sequence,
       source_partition, source_epoch, source_offset, metadata, NULL::bytea, NULL::text COLLATE "C"
FROM adjustments

-- name: in_span
decided_at >= $1 AND decided_at < $2
AND ($3::text IS NULL OR wallet_id = $3) AND ($4::text IS NULL OR game = $4)

-- name: export
SELECT type, decided_at, event_id, wallet_id, bet_id, player_id, round_id, game, currency, funding,
       stake_minor::text, amount_minor::text, refund, reason, pay100, server_seed_hash, client_seed,
       nonce, placed_at, source_partition, source_epoch, source_offset, metadata,
       (SELECT string_agg(get_byte(picks, place)::text, ' ' ORDER BY place)
        FROM generate_series(0, length(picks) - 1) AS place) AS picks, draw_id,
       CASE WHEN type = 'payout' OR seed_wallet = wallet_id THEN imported END AS seed_imported
FROM ({verdict_entries} UNION ALL {adjustment_entries}) AS entries
LEFT JOIN (SELECT commitment, wallet_id AS seed_wallet, imported FROM seeds) AS seeds
       ON commitment = decode(server_seed_hash, 'hex')
WHERE {in_span}
ORDER BY decided_at, source_partition, source_epoch, source_offset, sequence;

-- name: period
-- An hour's start is in UTC, since the zone's clocks may show it twice.
CASE $5 WHEN 'all' THEN NULL
        WHEN 'hour' THEN date_trunc('hour', decided_at) AT TIME ZONE 'UTC'
        ELSE date_trunc($5, decided_at::timestamp) END

-- name: money_of_stretch
-- The rows of the stretch `s`. A rejection that refunds nothing can name any wallet and currency,
-- so it is not worth a group. The OFFSET keeps the planner to the primary key.
SELECT decided_at, type, reason, wallet_id, game, currency, funding, 1 AS answers,
       (amount_minor IS NULL)::integer AS without_stake, stake_minor, amount_minor
FROM ({verdict_entries}) AS entries
WHERE source_partition = s.partition AND source_epoch = s.epoch
  AND source_offset > s.after_offset AND source_offset <= s.last_offset
  AND (type = 'payout' OR refund)
OFFSET 0

-- name: sums_of_stretch
SELECT date_bin('15 min', decided_at, 'epoch') AS quarter, type, reason, wallet_id, game, currency,
       funding, count(*) AS answers, sum(without_stake) AS without_stake,
       sum(stake_minor) AS stake_minor, sum(amount_minor) AS amount_minor,
       min(decided_at) AS first_at, max(decided_at) AS last_at
FROM ({money_of_stretch}) AS entries WHERE isfinite(decided_at) GROUP BY 1, 2, 3, 4, 5, 6, 7

-- name: sum_columns
quarter, type, reason, wallet_id, game, currency, funding, answers, without_stake, stake_minor,
amount_minor

-- name: unsummed
-- For each epoch of each partition, the offsets after its last stretch. It steps down the primary
-- key from one epoch's last row to the next's.
WITH RECURSIVE ends AS (
    (SELECT source_partition AS partition, source_epoch AS epoch, source_offset AS last_offset
     FROM verdicts ORDER BY 1 DESC, 2 DESC, 3 DESC LIMIT 1)
    UNION ALL
    SELECT next.* FROM ends, LATERAL (
        SELECT source_partition, source_epoch, source_offset FROM verdicts
        WHERE (source_partition, source_epoch) < (partition, epoch)
        ORDER BY 1 DESC, 2 DESC, 3 DESC LIMIT 1
    ) AS next
)
SELECT partition, epoch, last_offset, coalesce(
    (SELECT max(last_offset) FROM money_stretches WHERE partition = ends.partition AND epoch = ends.epoch),
    -9223372036854775808
) AS after_offset
FROM ends

-- name: money_in_span
WITH touched AS MATERIALIZED (
    SELECT *, first_at >= $1 AND last_at < $2 AS is_inside FROM money_stretches
    WHERE last_at >= $1 AND first_at < $2
)
SELECT type, reason, wallet_id, game, currency, funding, {period} AS period,
       sum(answers) AS answers, sum(without_stake) AS without_stake,
       sum(stake_minor) AS stake_minor, sum(amount_minor) AS amount_minor
FROM (
    SELECT sums.* FROM touched, LATERAL (
        SELECT {sum_columns} FROM money_sums
        WHERE stretch_id = id AND ($3::text IS NULL OR wallet_id = $3)
          AND ($4::text IS NULL OR game = $4)
        OFFSET 0
    ) AS sums WHERE is_inside
    UNION ALL
    SELECT entries.* FROM (
        SELECT partition, epoch, last_offset, after_offset FROM touched WHERE NOT is_inside
        UNION ALL ({unsummed})
    ) AS s, LATERAL ({money_of_stretch}) AS entries WHERE {in_span}
    UNION ALL
    SELECT decided_at, type, reason, wallet_id, game, currency, funding, 1, 0, stake_minor, amount_minor
    FROM ({adjustment_entries}) AS entries WHERE {in_span}
) AS parts (decided_at)
GROUP BY 1, 2, 3, 4, 5, 6, 7;

-- name: add_stretch
-- After the last one, where at least $1 offsets wait. It takes at most $2 of them. It stays below
-- the `recorded` mark even if a stray row lies beyond, since a worker has yet to fill that gap.
INSERT INTO money_stretches (partition, epoch, after_offset, last_offset)
SELECT partition, epoch, after_offset, least(last_offset, first_offset + $2::numeric - 1)
FROM (
    SELECT partition, s.epoch, after_offset,
           CASE WHEN s.epoch < marks.epoch THEN last_offset ELSE least(last_offset, recorded - 1) END
    FROM ({unsummed}) AS s JOIN partitions AS marks USING (partition) WHERE s.epoch <= marks.epoch
) AS s (partition, epoch, after_offset, last_offset), LATERAL (
    SELECT source_offset AS first_offset FROM verdicts
    WHERE source_partition = partition AND source_epoch = epoch AND source_offset > after_offset
    ORDER BY source_offset LIMIT 1
) AS first
WHERE last_offset >= first_offset + $1::numeric - 1;

-- name: sum_stretch
WITH s AS (SELECT * FROM money_stretches WHERE last_at = 'infinity' LIMIT 1),
sums AS (SELECT id, sums.* FROM s, LATERAL ({sums_of_stretch}) AS sums),
forgotten AS (DELETE FROM money_sums WHERE stretch_id = (SELECT id FROM s)),
kept AS (INSERT INTO money_sums SELECT id, {sum_columns} FROM sums)
UPDATE money_stretches SET (first_at, last_at) = (
    SELECT coalesce(min(first_at), 'epoch'), coalesce(max(last_at), 'epoch') FROM sums
)
WHERE id = (SELECT id FROM s) RETURNING true;

-- name: end_of_previous
-- Where the stretch `s` must begin.
coalesce(
    (SELECT max(last_offset) FROM money_stretches
     WHERE partition = s.partition AND epoch = s.epoch AND last_offset < s.last_offset),
    -9223372036854775808
)

-- name: outdate_stretches
UPDATE money_stretches AS s
SET first_at = DEFAULT, last_at = DEFAULT, after_offset = {end_of_previous}
WHERE id = ANY(ARRAY(
    SELECT found.id FROM unnest($1::integer[], $2::integer[], $3::bigint[]) AS rows (p, e, o), LATERAL (
        SELECT id FROM money_stretches WHERE partition = p AND epoch = e AND last_offset >= o
        ORDER BY last_offset LIMIT 1
    ) AS found
));

-- name: drop_stretches
DELETE FROM money_stretches WHERE partition = $1 AND (epoch, last_offset) < ($2, $3);

-- name: wrong_stretches
SELECT partition, last_offset, epoch FROM money_stretches AS s
WHERE partition = $1 AND (after_offset <> {end_of_previous} OR last_at < 'infinity' AND (
    WITH found AS ({sums_of_stretch}),
    kept AS (SELECT {sum_columns} FROM money_sums WHERE stretch_id = s.id)
    SELECT (SELECT count(*) FROM found) <> (SELECT count(*) FROM kept)
        OR EXISTS (SELECT {sum_columns} FROM found EXCEPT SELECT * FROM kept)
        OR EXISTS (SELECT FROM found WHERE first_at < s.first_at OR last_at > s.last_at)
));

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
       draw_id,
       {period} AS period,
       width_bucket(stake_minor, $6::numeric[]) AS band, count(*) AS answers,
       sum(stake) AS stake_minor, sum(stake * stake) AS stake_squares, sum(amount) AS amount_minor
FROM ({rounds}) AS rounds
WHERE {in_span}
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11;

-- name: tickets_in_span
-- Each payout and adjustment of a ticket is dated by when it was made.
SELECT type, wallet_id, currency, coalesce(funding, 'cash') AS funding, {period} AS period,
       CASE WHEN is_winner THEN draw_id END AS draw_id, CASE WHEN is_winner THEN nonce END AS winner,
       CASE WHEN is_winner THEN outcome_count END AS outcome_count,
       count(*) AS answers, sum(stake_minor) AS stake_minor, sum(amount_minor) AS amount_minor
FROM (
    SELECT 'payout' AS type, decided_at, wallet_id, game, currency, funding, stake_minor,
           payout_minor AS amount_minor, picks IS NULL AND payout_minor > 0 AS is_winner,
           draw_id, nonce, outcome_count
    FROM verdicts WHERE reason IS NULL
    UNION ALL
    SELECT 'adjustment', adjusted_at, a.wallet_id, a.game, a.currency, a.funding, NULL, amount_minor,
           false, draw_id, nonce, outcome_count
    FROM adjustments AS a JOIN verdicts USING (source_partition, source_epoch, source_offset)
) AS answers
WHERE draw_id IS NOT NULL AND {in_span}
GROUP BY 1, 2, 3, 4, 5, 6, 7, 8;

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
