-- name: has_wallet
-- The cheap questions come first: the last two may read a whole table.
SELECT CASE WHEN EXISTS (SELECT FROM rtp_totals WHERE wallet_id = $1) THEN true
            WHEN EXISTS (SELECT FROM tickets WHERE wallet_id = $1) THEN true
            WHEN EXISTS (SELECT FROM seeds WHERE wallet_id = $1) THEN true
            ELSE EXISTS (SELECT FROM verdicts WHERE wallet_id = $1 AND reason IS NULL) END;

-- name: has_rejection
SELECT EXISTS (SELECT FROM verdicts WHERE wallet_id = $1 AND reason IS NOT NULL);

-- name: solo_wallets
-- A draw's seed has an empty wallet.
SELECT wallet_id FROM rtp_totals
UNION
SELECT wallet_id FROM seeds WHERE revealed_at IS NULL AND wallet_id <> '';

-- name: solo_currencies
SELECT DISTINCT currency FROM rtp_total_sums WHERE rounds > 0;
