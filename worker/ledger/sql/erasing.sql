-- name: below_marks
-- $4 and $5 have an epoch and an offset for each partition, from 0 on.
(source_epoch, source_offset)
    < (($4::integer[])[source_partition + 1], ($5::bigint[])[source_partition + 1])

-- name: theirs
-- A player's verdicts, in a form that the indexes serve.
wallet_id = $1 AND player_id = $2 AND (
    hashtextextended(player_id, hashtext(wallet_id)) = hashtextextended($2, hashtext($1))
    AND (reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict'))
    OR reason IS NOT NULL
)

-- name: done
SELECT entry_id::text FROM erasures;

-- name: note_done
INSERT INTO erasures (entry_id) SELECT unnest($1::uuid[]);

-- name: owners
SELECT wallet_id, player_id FROM seeds WHERE wallet_id = ANY($1::text[])
UNION SELECT wallet_id, player_id FROM verdicts
WHERE reason IS NOT NULL AND wallet_id = ANY($1::text[]) AND player_id IS NOT NULL;

-- name: seeds
SELECT encode(commitment, 'hex') FROM seeds
WHERE wallet_id = $1 AND player_id = $2 AND created_at <= $3 ORDER BY commitment;

-- name: count
SELECT (SELECT count(*) FROM verdicts WHERE {theirs}),
       (SELECT count(*) FROM adjustments WHERE wallet_id = $1 AND player_id = $2),
       (SELECT count(*) FROM alarms WHERE wallet_id = $1 AND player_id = $2);

-- name: verdicts
UPDATE verdicts SET player_id = $3, metadata = NULL, client_seed = left(client_seed, 0),
                    raw = substr(raw, 1, 0)
WHERE {theirs} AND {below_marks};

-- name: adjustments
UPDATE adjustments SET player_id = $3, metadata = NULL
WHERE wallet_id = $1 AND player_id = $2 AND {below_marks};

-- name: quarantine
-- An altered row may have the id in any column, or in its raw message.
UPDATE quarantine
SET content = content - 'client_seed' - 'metadata' - 'raw'
    || CASE WHEN content ->> 'player_id' = $2 THEN jsonb_build_object('player_id', $3::text)
            ELSE jsonb_build_object() END
WHERE coalesce(content ->> 'wallet_id', $1) = $1 AND (
    content ->> 'player_id' = $2
    OR content ->> 'player_id' IS NULL AND strpos(content ->> 'raw', encode(convert_to($2, 'UTF8'), 'hex')) > 0
    OR (source_partition, source_epoch, source_offset) IN (
        SELECT source_partition, source_epoch, source_offset FROM verdicts WHERE {theirs}
    )
);

-- name: watch_state
DELETE FROM watch_state
WHERE starts_with(key, 'player/') AND (split_part(key, '/', 3), split_part(key, '/', 5)) = ($1, $2);

-- name: unplayed_rounds
WITH gaps AS (DELETE FROM nonce_gaps WHERE commitment = ANY($1::bytea[]))
DELETE FROM refunded_rounds WHERE commitment = ANY($1::bytea[]);

-- name: late_bets
DELETE FROM late_bets
WHERE (convert_from(raw, 'UTF8')::jsonb) @> jsonb_build_object('wallet_id', $1::text, 'player_id', $2::text);

-- name: unattributed
SELECT * FROM verdicts
WHERE reason IS NOT NULL AND (wallet_id IS NULL OR player_id IS NULL) AND length(raw) > 0;

-- name: scrub_unattributed
UPDATE verdicts SET player_id = $4, metadata = NULL, raw = ''
WHERE (source_partition, source_epoch, source_offset) = ($1, $2, $3);

-- name: alarms
SELECT id, raised_at, json_build_object('key', key, 'wallet_id', wallet_id, 'player_id', player_id,
                                        'reason', reason)
FROM alarms;

-- name: scrub_alarm
-- An earlier erasure may have left an open alarm under the same key.
UPDATE alarms SET player_id = $2::jsonb ->> 'player_id', reason = $2::jsonb ->> 'reason',
    key = $2::jsonb ->> 'key' || CASE WHEN acknowledged_at IS NULL AND EXISTS (
        SELECT FROM alarms WHERE key = $2::jsonb ->> 'key' AND acknowledged_at IS NULL AND id <> $1
    ) THEN '/' || id ELSE '' END
WHERE id = $1;

-- name: runs
SELECT run_id, started_at, json_build_object('reason', reason, 'arguments', arguments, 'summary', summary)
FROM replay_runs;

-- name: scrub_run
UPDATE replay_runs SET reason = $2::jsonb ->> 'reason', arguments = $2::jsonb -> 'arguments',
                       summary = nullif($2::jsonb -> 'summary', 'null')
WHERE run_id = $1;
