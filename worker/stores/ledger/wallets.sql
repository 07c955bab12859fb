-- name: has_wallet
-- The cheap questions come first: the last two may read a whole table.
SELECT CASE WHEN EXISTS (SELECT FROM rtp_totals WHERE wallet_id = $1) THEN true
            WHEN EXISTS (SELECT FROM tickets WHERE wallet_id = $1) THEN true
            WHEN EXISTS (SELECT FROM seeds WHERE wallet_id = $1) THEN true
            ELSE EXISTS (SELECT FROM verdicts WHERE wallet_id = $1 AND reason IS NULL) END;

-- name: with_seeds
-- `min` makes the planner use the index. With EXISTS it may read the whole table for a stranger.
SELECT named FROM unnest($1::text[]) AS named
WHERE named = (SELECT min(wallet_id) FROM seeds WHERE wallet_id >= named);

-- name: has_rejection
SELECT EXISTS (SELECT FROM verdicts WHERE wallet_id = $1 AND reason IS NOT NULL);

-- name: solo_wallets
-- A draw's seed has an empty wallet.
SELECT wallet_id FROM rtp_totals
UNION
SELECT wallet_id FROM seeds WHERE revealed_at IS NULL AND wallet_id <> '';

-- name: solo_currencies
SELECT DISTINCT currency FROM rtp_total_sums WHERE rounds > 0;
