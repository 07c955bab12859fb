-- oldest release: 0.3.0 (schema 26)
-- Indexes of the topics, for replays and voids of a few bets.

CREATE TABLE topic_indexes (
    topic        text,
    partition    integer,
    kind         text,
    start_offset bigint,
    end_offset   bigint NOT NULL,
    sealed       bytea NOT NULL,
    PRIMARY KEY (topic, partition, kind, start_offset)
);
