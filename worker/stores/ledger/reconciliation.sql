-- name: plan_for_span
-- A span may be an hour or the whole ledger, so no one plan suits every call.
SET LOCAL enable_seqscan = on;
SET LOCAL plan_cache_mode = force_custom_plan;

-- name: set_zone
-- AT TIME ZONE would take a name such as CET for a fixed offset, with no summer time.
SELECT set_config('timezone', $1, true);

-- name: group_by_hash
-- The planner expects as many periods as rows, and would sort them all.
SET LOCAL enable_sort = off;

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

-- name: totals
SELECT CASE $5 WHEN 'all' THEN NULL ELSE date_trunc($5, decided_at::timestamp) END,
       wallet_id, currency, funding,
       count(*) FILTER (WHERE type = 'payout'),
       sum(stake_minor) FILTER (WHERE type = 'payout'),
       sum(amount_minor) FILTER (WHERE type = 'payout'),
       count(*) FILTER (WHERE refund),
       sum(amount_minor) FILTER (WHERE refund),
       count(*) FILTER (WHERE refund AND amount_minor IS NULL),
       count(*) FILTER (WHERE type = 'adjustment'),
       sum(amount_minor) FILTER (WHERE type = 'adjustment'),
       count(*) FILTER (WHERE reason = 'voided'),
       sum(amount_minor) FILTER (WHERE reason = 'voided')
FROM ({entries}) AS entries
WHERE type <> 'rejection' OR refund
GROUP BY 1, 2, 3, 4;
