-- oldest release: 0.3.0 (schema 18)
-- An archived id is used for ever. The old hashes cannot tell two wallets' ids apart, or a repeat
-- from a conflict, so `fairsettle migrate` fills the new table from the archive's files.

DROP TABLE archived_ids;
CREATE TABLE archived_ids (
    bucket  integer,
    part    smallint,
    entries bytea NOT NULL,
    PRIMARY KEY (bucket, part)
) WITH (fillfactor = 80);

CREATE TABLE archived_refusals (
    commitment bytea,
    nonce      bigint,
    wallet_id  text COLLATE "C",
    PRIMARY KEY (commitment, nonce, wallet_id)
);
DROP TABLE archived_rejections;

DROP TABLE archived_players;
CREATE TABLE archived_players (
    player  bigint,
    segment integer,
    PRIMARY KEY (player, segment)
);
CREATE INDEX archived_players_by_segment ON archived_players (segment);

ALTER TABLE archived_segments ADD COLUMN indexed boolean NOT NULL DEFAULT false;
CREATE INDEX unindexed_segments ON archived_segments (id) WHERE NOT indexed;

ALTER TABLE archive_place DROP COLUMN synced_to;
DROP INDEX conflicts_by_bet;

-- A worker looks at the schema's version only as it starts. One of an older release that was left
-- running reads this column at each takeover and writes it with each batch, and so now does neither.
ALTER TABLE partitions RENAME outputs_original TO first_outputs;

-- "Ticket" now means only a ticket for a draw.
ALTER TABLE partitions RENAME ticket TO stamp;
