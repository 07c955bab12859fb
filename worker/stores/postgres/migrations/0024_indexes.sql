-- oldest release: 0.3.0 (schema 24)
-- Indexes, so that work on one player or on the log costs the same however long the history is.

-- The player comes first, so that one can be found without knowing the wallet.
DROP INDEX verdicts_by_player;
CREATE INDEX verdicts_by_player ON verdicts (hashtext(player_id), hashtext(wallet_id), decided_at)
    WHERE reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict');
-- What `verdicts_by_player` leaves out, and the rows that name no player or no wallet.
CREATE INDEX other_verdicts_by_player ON verdicts (hashtext(player_id), hashtext(wallet_id))
    WHERE reason IN ('malformed', 'bet_id_conflict') OR wallet_id IS NULL OR player_id IS NULL;
CREATE INDEX adjustments_by_player ON adjustments (player_id, wallet_id);
DROP INDEX seeds_by_wallet;
CREATE INDEX seeds_by_wallet ON seeds (wallet_id, player_id);

CREATE INDEX operator_log_by_action ON operator_log (action, serial);
CREATE INDEX operator_log_by_time ON operator_log (at);
CREATE INDEX erasures_by_transaction ON erasures (transaction_id);
