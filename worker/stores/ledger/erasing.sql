-- name: below_marks
-- $4 and $5 have an epoch and an offset for each partition, from 0 on.
(source_epoch, source_offset)
    < (($4::integer[])[source_partition + 1], ($5::bigint[])[source_partition + 1])

-- name: theirs
-- A player's verdicts, in a form that the indexes serve.
({of_player} AND {takes_its_id} OR {of_player} AND reason IN ('malformed', 'bet_id_conflict'))

-- name: done
SELECT entry_id::text FROM erasures WHERE entry_id = ANY($1::uuid[]);

-- name: any_not_done
-- EXCEPT reads each side once, whatever the statistics say.
SELECT EXISTS (SELECT id FROM operator_log WHERE action = 'erase' EXCEPT SELECT entry_id FROM erasures);

-- name: note_done
INSERT INTO erasures (entry_id) SELECT unnest($1::uuid[]);

-- name: allow_scans
-- The small tables have no index by player.
SET LOCAL enable_seqscan = on; SET LOCAL plan_cache_mode = force_custom_plan;

-- name: named_elsewhere
-- With `verdicts`, every row that names a player in a field. `erase_player` covers each table.
SELECT 'adjustments' AS place, wallet_id, player_id FROM adjustments
UNION ALL SELECT 'tickets', wallet_id, player_id FROM tickets
UNION ALL SELECT 'seeds', wallet_id, player_id FROM seeds
UNION ALL SELECT 'alarms', wallet_id, player_id FROM alarms
UNION ALL SELECT 'quarantine', content ->> 'wallet_id', content ->> 'player_id' FROM quarantine
UNION ALL SELECT 'late_bets', bet ->> 'wallet_id', bet ->> 'player_id'
    FROM late_bets, CAST(convert_from(raw, 'UTF8') AS jsonb) AS bet
UNION ALL SELECT 'watch_state', replace(replace(split_part(key, '/', 3), '%2F', '/'), '%25', '%'),
                                replace(replace(split_part(key, '/', 5), '%2F', '/'), '%25', '%')
    FROM watch_state WHERE starts_with(key, 'player/')

-- name: everyone
-- A row that names no wallet may be about any of them.
SELECT wallet, player_id FROM (
    SELECT wallet_id, player_id FROM verdicts
    UNION SELECT wallet_id, player_id FROM ({named_elsewhere}) AS named
) AS players JOIN unnest($1::text[]) AS wallet ON wallet = coalesce(wallet_id, wallet)
WHERE player_id IS NOT NULL;

-- name: count
SELECT 'verdicts', count(*) FROM verdicts WHERE {theirs}
UNION ALL SELECT place, count(*) FROM ({named_elsewhere}) AS named
WHERE wallet_id = $1 AND player_id = $2 GROUP BY place;

-- name: seeds
SELECT encode(commitment, 'hex'), revealed_at IS NOT NULL FROM seeds
WHERE wallet_id = $1 AND player_id = $2 ORDER BY commitment;

-- name: verdicts
UPDATE verdicts SET player_id = $3, metadata = NULL, client_seed = left(client_seed, 0),
                    raw = substr(raw, 1, 0)
WHERE {theirs} AND {below_marks};

-- name: adjustments
UPDATE adjustments SET player_id = $3, metadata = NULL
WHERE wallet_id = $1 AND player_id = $2 AND {below_marks};

-- name: tickets
SELECT bet_id, event FROM tickets WHERE wallet_id = $1 AND player_id = $2;

-- name: scrub_ticket
UPDATE tickets SET player_id = $3, event = $4 WHERE wallet_id = $1 AND bet_id = $2;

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
WHERE (wallet_id IS NULL OR player_id IS NULL)
  AND reason IS NOT NULL AND (length(raw) > 0 OR player_id IS NOT NULL);

-- name: scrub_unattributed
UPDATE verdicts SET player_id = $4, metadata = NULL, raw = ''
WHERE (source_partition, source_epoch, source_offset) = ($1, $2, $3);

-- name: entries
-- This and the next two find the records that may name the player $1, or with '', any player.
SELECT id::text FROM operator_log
WHERE strpos(reason, $1) > 0 OR strpos(concat(subject, before, after), '"player_id"') > 0;

-- name: alarms
SELECT id, json_build_object('key', key, 'wallet_id', wallet_id, 'player_id', player_id,
                             'reason', reason)
FROM alarms WHERE $1 IN ('', player_id) OR strpos(reason, $1) > 0;

-- name: later_alarms
-- The log still names their player. So they came after the erasure, and were restored from the log.
SELECT alarms.id FROM alarms JOIN operator_log
    ON action = 'alarms ack' AND subject ->> 'key' = key AND (before ->> 'raised_at')::timestamptz = raised_at
WHERE wallet_id = $1 AND player_id = $2;

-- name: scrub_alarms
-- An earlier erasure may have left an open alarm under the same key.
UPDATE alarms SET player_id = $2::jsonb ->> 'player_id', reason = $2::jsonb ->> 'reason',
    key = $2::jsonb ->> 'key' || CASE WHEN acknowledged_at IS NULL AND EXISTS (
        SELECT FROM alarms WHERE key = $2::jsonb ->> 'key' AND acknowledged_at IS NULL AND id <> $1
    ) THEN '/' || id ELSE '' END
WHERE id = $1;

-- name: runs
SELECT run_id, json_build_object('reason', reason, 'arguments', arguments, 'summary', summary)
FROM replay_runs
WHERE strpos(reason, $1) > 0 OR strpos(concat(arguments, summary), '"player_id"') > 0;

-- name: scrub_runs
UPDATE replay_runs SET reason = $2::jsonb ->> 'reason', arguments = $2::jsonb -> 'arguments',
                       summary = nullif($2::jsonb -> 'summary', 'null')
WHERE run_id = $1;
