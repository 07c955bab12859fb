-- name: try_lock
SELECT adjustment_serial FROM monitor_progress FOR UPDATE SKIP LOCKED;

-- name: take_lock
SELECT FROM monitor_progress FOR UPDATE;

-- name: is_due
-- The order makes it use the index of adjustments, where EXISTS could read them all.
SELECT passed_at NOT BETWEEN clock_timestamp() - $1::interval AND clock_timestamp()
    OR EXISTS (SELECT FROM partitions LEFT JOIN monitor_cursors USING (partition)
               WHERE (coalesce(source_epoch, 0), coalesce(source_offset, 0)) <> (epoch, recorded))
    OR EXISTS (SELECT FROM nonce_gaps WHERE NOT examined)
    OR (SELECT serial FROM adjustments AS a WHERE serial > adjustment_serial AND {corrects_solo_play}
        ORDER BY serial LIMIT 1) IS NOT NULL
FROM monitor_progress;

-- name: note_pass
-- It also deletes what is no longer needed.
WITH gaps AS (DELETE FROM nonce_gaps WHERE examined AND found_at < now() - interval '1 day'),
     late AS (DELETE FROM late_bets AS l USING monitor_cursors AS c
              WHERE l.source_partition = c.partition
                AND (l.source_epoch, l.source_offset) < (c.source_epoch, c.source_offset)),
     hours AS (DELETE FROM rtp_buckets WHERE span = 'hour' AND starts_at < now() - interval '31 days'),
     minutes AS (DELETE FROM rtp_buckets WHERE span = 'minute' AND starts_at < now() - interval '2 days')
UPDATE monitor_progress SET passed_at = clock_timestamp(), adjustment_serial = $1;

-- name: unread
SELECT partition, coalesce(source_epoch, 0), coalesce(source_offset, 0), epoch, recorded
FROM partitions LEFT JOIN monitor_cursors USING (partition);

-- name: progress
SELECT extract(epoch FROM passed_at)::float8, (
    SELECT coalesce(sum(recorded - CASE WHEN source_epoch = epoch THEN source_offset ELSE 0 END), 0)
    FROM partitions LEFT JOIN monitor_cursors USING (partition)
)::bigint FROM monitor_progress;

-- name: games
SELECT id, fingerprint, definition FROM games WHERE first_used_at IS NOT NULL;

-- name: in_span
-- The limit is hidden from the planner. If it expected fewer rows than that, as it does of any that
-- are newer than its statistics, it would read and sort the whole span for each page.
(source_partition, source_epoch) = (span.partition, span.epoch)
AND source_offset >= span.start AND source_offset < span.stop
ORDER BY source_offset LIMIT (SELECT $5::bigint)

-- name: rounds
-- The last column is null for a refund. For a settlement it says whether the worker could have
-- written the row. A time that it could not is replaced, since Python may be unable to hold it.
-- NaN is above every number.
SELECT page.*
FROM unnest($1::integer[], $2::integer[], $3::bigint[], $4::bigint[])
    AS span (partition, epoch, start, stop)
CROSS JOIN LATERAL (
    (SELECT source_partition, source_epoch, source_offset,
            CASE WHEN {timely} THEN decided_at ELSE 'epoch' END, wallet_id, player_id, game,
            currency, stake_minor::text, payout_minor::text, commitment, nonce, length(picks),
            CASE WHEN reason IS NULL THEN
                ({timely} AND stake_minor BETWEEN 1 AND {max_stake}
                 AND payout_minor BETWEEN 0 AND 1e40 AND nonce BETWEEN 0 AND {max_nonce}
                 AND length(commitment) = 32 AND octet_length(wallet_id) BETWEEN 1 AND {max_id}
                 AND octet_length(player_id) <= {max_id} AND octet_length(currency) <= {max_id}
                ) IS TRUE
            END
     FROM verdicts WHERE (reason IS NULL OR {refunds_a_round}) AND {is_solo} AND {in_span})
    UNION ALL
    (SELECT source_partition, source_epoch, source_offset,
            CASE WHEN {timely} THEN decided_at ELSE 'epoch' END,
            NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
     FROM late_bets WHERE {in_span})
    ORDER BY source_offset LIMIT (SELECT $5::bigint)
) AS page
ORDER BY source_partition, source_offset;

-- name: first_verdicts
SELECT first.*
FROM unnest($1::integer[], $2::integer[], $3::bigint[], $4::bigint[])
    AS span (partition, epoch, start, stop)
CROSS JOIN LATERAL (SELECT * FROM verdicts WHERE {in_span}) AS first;

-- name: move_cursors
INSERT INTO monitor_cursors SELECT * FROM unnest($1::integer[], $2::integer[], $3::bigint[])
ON CONFLICT (partition) DO UPDATE
SET source_epoch = excluded.source_epoch, source_offset = excluded.source_offset;

-- name: new_adjustments
SELECT serial, CASE WHEN {timely} THEN decided_at ELSE 'epoch' END,
       a.wallet_id, a.game, a.currency, amount_minor::text,
       ({timely} AND abs(amount_minor) <= 1e40 AND octet_length(a.wallet_id) BETWEEN 1 AND {max_id}
        AND octet_length(a.currency) <= {max_id}) IS TRUE
FROM adjustments AS a JOIN verdicts USING (source_partition, source_epoch, source_offset)
WHERE serial > $1 AND {corrects_solo_play} ORDER BY serial LIMIT $2;

-- name: read_state
SELECT key, state FROM watch_state WHERE key = ANY($1::text[]);

-- name: read_state_under
SELECT key, state FROM watch_state WHERE starts_with(key, $1);

-- name: write_state
INSERT INTO watch_state SELECT * FROM unnest($1::text[], $2::bytea[])
ON CONFLICT (key) DO UPDATE SET state = excluded.state;

-- name: forget_state
DELETE FROM watch_state WHERE key = ANY($1::text[]);

-- name: note_gaps
-- A gap counts only between two rounds of one client seed, game and picks: otherwise there is no
-- telling what the missing bets would have been.
INSERT INTO nonce_gaps (commitment, nonce, wallet_id, game, client_seed, picks)
SELECT above.commitment, generate_series(below.nonce + 1, above.nonce - 1),
       above.wallet_id, above.game, above.client_seed, above.picks
FROM unnest($1::bytea[], $2::bigint[]) AS seen (commitment, nonce)
CROSS JOIN LATERAL (
    SELECT * FROM verdicts WHERE commitment = seen.commitment AND reason IS NULL
      AND nonce < seen.nonce AND nonce >= seen.nonce - $3 - 1
    ORDER BY nonce DESC LIMIT 1
) AS below
CROSS JOIN LATERAL (
    SELECT * FROM verdicts WHERE commitment = seen.commitment AND reason IS NULL
      AND nonce = seen.nonce AND below.nonce < seen.nonce - 1
    LIMIT 1
) AS above
WHERE (above.game, above.client_seed) = (below.game, below.client_seed)
  AND above.picks IS NOT DISTINCT FROM below.picks AND above.client_seed <> ''  -- nor if erased
LIMIT greatest(0, $4 - (SELECT count(*) FROM nonce_gaps WHERE NOT examined))
ON CONFLICT DO NOTHING;

-- name: take_due_gaps
-- A refusal accounts for a nonce only if its round has been tested as a refunded one. Otherwise
-- spoiling a winning bet would hide it from both checks.
WITH due AS (
    UPDATE nonce_gaps SET examined = true WHERE (commitment, nonce) IN (
        SELECT commitment, nonce FROM nonce_gaps
        WHERE NOT examined AND found_at < now() - make_interval(secs => $1)
        ORDER BY found_at LIMIT $2
    ) RETURNING *
)
SELECT encode(commitment, 'hex'), nonce, wallet_id, game, client_seed, picks FROM due
WHERE NOT EXISTS (SELECT FROM verdicts AS v
                  WHERE (v.commitment, v.nonce) = (due.commitment, due.nonce) AND reason IS NULL)
  AND NOT EXISTS (SELECT FROM archived_nonces AS a
                  WHERE a.commitment = due.commitment AND nonces @> due.nonce)
  AND NOT EXISTS (SELECT FROM refunded_rounds AS r
                  WHERE (r.commitment, r.nonce, r.client_seed)
                      = (due.commitment, due.nonce, due.client_seed))
ORDER BY found_at, commitment, nonce;

-- name: note_late_bets
INSERT INTO late_bets
SELECT partition, epoch, "offset", $5, raw
FROM unnest($1::integer[], $2::integer[], $3::bigint[], $4::bytea[])
    AS late (partition, epoch, "offset", raw)
ON CONFLICT DO NOTHING;

-- name: refunded_messages
SELECT coalesce(
    (SELECT raw FROM late_bets WHERE (source_partition, source_epoch, source_offset)
                                   = (wanted.partition, wanted.epoch, wanted."offset")),
    (SELECT raw FROM verdicts WHERE (source_partition, source_epoch, source_offset)
                                  = (wanted.partition, wanted.epoch, wanted."offset")))
FROM unnest($1::integer[], $2::integer[], $3::bigint[])
    WITH ORDINALITY AS wanted (partition, epoch, "offset", place)
ORDER BY place;

-- name: count_refunded_rounds
-- Another client seed on the same nonce is another round, of which a settlement tells nothing.
INSERT INTO refunded_rounds
SELECT commitment, nonce, client_seed
FROM unnest($1::bytea[], $2::bigint[], $3::text[], $4::timestamptz[])
    AS refund (commitment, nonce, client_seed, unknown_until)
WHERE (SELECT v.client_seed = refund.client_seed AND decided_at <= unknown_until FROM verdicts AS v
       WHERE (v.commitment, v.nonce) = (refund.commitment, refund.nonce) AND reason IS NULL
       LIMIT 1) IS NOT TRUE
  AND (SELECT nonces @> refund.nonce FROM archived_nonces AS a
       WHERE a.commitment = refund.commitment) IS NOT TRUE
ON CONFLICT DO NOTHING
RETURNING encode(commitment, 'hex'), nonce, client_seed;
