-- oldest release: 0.3.0 (schema 27)
-- The schemas of Avro and Protobuf bets.

CREATE TABLE writer_schemas (
    id         text COLLATE "C" PRIMARY KEY,
    definition text NOT NULL,
    kept_at    timestamptz NOT NULL DEFAULT now()
);

CREATE TRIGGER fixed_once_kept BEFORE UPDATE OR DELETE ON writer_schemas FOR EACH ROW
    EXECUTE FUNCTION refuse_change();
