-- oldest release: 0.3.0 (schema 19)
-- `games` holds the halls too, which 0.2.0 kept among the draws' records.

INSERT INTO games
SELECT substr(key, 6), encode(sha256(convert_to(value, 'UTF8')), 'hex'), value, now()
FROM draw_records
WHERE key LIKE 'game/%' AND starts_with(value, 'id = "' || substr(key, 6) || E'"\nkind = "hall"\n')
ON CONFLICT (id) DO UPDATE
SET fingerprint = excluded.fingerprint, definition = excluded.definition, first_used_at = now()
WHERE games.first_used_at IS NULL;

DROP TRIGGER fixed_once_used ON games;
CREATE TRIGGER fixed_once_used BEFORE UPDATE OR DELETE ON games FOR EACH ROW
    WHEN (OLD.first_used_at IS NOT NULL
          AND OLD.fingerprint = encode(sha256(convert_to(OLD.definition, 'UTF8')), 'hex'))
    EXECUTE FUNCTION refuse_change();

-- A player's history lists the tickets that wait for their draws.
CREATE INDEX tickets_by_player ON tickets (player_id, wallet_id);

-- A ticket is sold only to a wallet that has a token or a seed.
CREATE INDEX seeds_by_wallet ON seeds (wallet_id);
