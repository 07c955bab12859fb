-- oldest release: 9ac318a (schema 4)
-- Building an index stops writes to its table. An operator may have built these beforehand, with
-- CONCURRENTLY.

-- A player's history. Every bet pays for this index, and a hash of the ids is cheaper to keep than
-- the ids, however long they are. Hash partitioning uses the same function, so it never changes.
CREATE INDEX IF NOT EXISTS verdicts_by_player
    ON verdicts (hashtextextended(player_id, hashtext(wallet_id)), decided_at)
    WHERE reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict');

CREATE INDEX IF NOT EXISTS open_seeds_by_player ON seeds (player_id, wallet_id, created_at, commitment)
    WHERE revealed_at IS NULL;

CREATE INDEX IF NOT EXISTS adjustments_by_time ON adjustments (adjusted_at);
