-- name: raise
INSERT INTO alarms (key, "check", game, wallet_id, player_id, evidence)
VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING id;

-- name: list
-- A check over many players' rounds has a source too, but that bet is no more suspect than the
-- others. A damaged row's text may have any length.
SELECT id, key, "check", a.game, a.wallet_id, a.player_id, evidence, raised_at,
       acknowledged_at, acknowledged_by, a.reason,
       coalesce(evidence ->> 'currency', left(v.currency, 256)) AS currency,
       coalesce(evidence ->> 'bet_id', left(v.bet_id, 256)) AS bet_id,
       left(v.wallet_id, 256) AS bet_wallet_id
FROM (SELECT * FROM alarms
      WHERE ($1::text IS NULL OR wallet_id = $1) AND ($2 OR acknowledged_at IS NULL)
      ORDER BY id DESC LIMIT $3) AS a
LEFT JOIN verdicts AS v
    ON (source_partition, source_epoch, source_offset)
     = ((evidence #>> '{source,partition}')::integer,
        coalesce((evidence #>> '{source,epoch}')::integer, 0),
        (evidence #>> '{source,offset}')::bigint)
   AND v.reason IS NULL AND ("check" IN ('player', 'rederivation') OR evidence ? 'payout_minor')
   AND (a.wallet_id IS NULL OR a.wallet_id = v.wallet_id)
ORDER BY id DESC;

-- name: count_game_wide
SELECT count(*) FROM alarms WHERE acknowledged_at IS NULL AND wallet_id IS NULL;

-- name: ringing
SELECT DISTINCT "check", game FROM alarms WHERE acknowledged_at IS NULL;

-- name: ringing_wallets
-- The oldest first, so that a new alarm never takes the place of one that is being alerted on.
-- A damaged row's wallet may have any length.
SELECT left(wallet_id, 256), "check", game, count(*) OVER () FROM alarms
WHERE acknowledged_at IS NULL AND wallet_id IS NOT NULL
GROUP BY 1, 2, 3 ORDER BY min(id) LIMIT $1;

-- name: acknowledge
UPDATE alarms SET acknowledged_at = now(), acknowledged_by = $2, reason = $3
WHERE id = ANY($1::bigint[]) AND acknowledged_at IS NULL
RETURNING id AS alarm_id, key, "check", game, wallet_id, player_id, raised_at, evidence;

-- name: is_acknowledged
-- An alarm is known by its key and time, since a rebuilt database gives it another id.
SELECT true FROM alarms WHERE key = $1 AND raised_at = $2 AND acknowledged_at IS NOT NULL LIMIT 1;

-- name: acknowledge_again
UPDATE alarms SET acknowledged_at = $3, acknowledged_by = $4, reason = $5
WHERE key = $1 AND raised_at = $2 AND acknowledged_at IS NULL RETURNING true;

-- name: restore_acknowledged
INSERT INTO alarms (key, raised_at, acknowledged_at, acknowledged_by, reason,
                    "check", game, wallet_id, player_id, evidence)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10);

-- name: pass_over_gaps
UPDATE nonce_gaps SET examined = true
WHERE NOT examined AND (game, wallet_id) = ($1, $2) AND found_at <= $3;
