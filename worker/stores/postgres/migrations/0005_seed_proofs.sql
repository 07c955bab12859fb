-- oldest release: 9ac318a (schema 4)

-- Only a process that can open a seed can compute its proofs. See worker/vault/keyring.py.
-- `imported` is null where the release that stored the seed did not record it.
ALTER TABLE seeds
    ADD COLUMN imported boolean,
    ADD COLUMN origin_proof bytea,
    ADD COLUMN reveal_proof bytea;

-- Below this position, every reveal on the sealed-seeds topic has its proof in `seeds`.
ALTER TABLE seed_marks ADD COLUMN proved bigint NOT NULL DEFAULT 0;

-- A closed seed never reopens. Its time changes only with its proof, when a real reveal replaces
-- one that was written in SQL.
CREATE OR REPLACE TRIGGER revealed_for_good BEFORE UPDATE ON seeds FOR EACH ROW
    WHEN (NEW.commitment <> OLD.commitment
          OR (OLD.revealed_at IS NOT NULL AND NEW.revealed_at IS NULL)
          OR (NEW.revealed_at <> OLD.revealed_at
              AND (NEW.reveal_proof IS NULL OR NEW.reveal_proof = OLD.reveal_proof)))
    EXECUTE FUNCTION refuse_change();
