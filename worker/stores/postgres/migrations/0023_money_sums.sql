-- oldest release: 0.3.0 (schema 23)
-- The verdicts' money, added up ahead of requests for totals.

CREATE TABLE money_stretches (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    partition    integer NOT NULL,
    epoch        integer NOT NULL,
    after_offset bigint NOT NULL,
    last_offset  bigint NOT NULL,
    first_at     timestamptz NOT NULL DEFAULT '-infinity',
    last_at      timestamptz NOT NULL DEFAULT 'infinity',
    UNIQUE (partition, epoch, last_offset)
);
CREATE INDEX money_stretches_by_time ON money_stretches (last_at);

CREATE TABLE money_sums (
    stretch_id    bigint NOT NULL REFERENCES money_stretches ON DELETE CASCADE,
    quarter       timestamptz NOT NULL,
    type          text NOT NULL,
    reason        text,
    wallet_id     text COLLATE "C",
    game          text COLLATE "C",
    currency      text COLLATE "C",
    funding       text NOT NULL,
    answers       bigint NOT NULL,
    without_stake bigint NOT NULL,
    stake_minor   numeric,
    amount_minor  numeric
);
CREATE INDEX money_sums_by_stretch ON money_sums (stretch_id, wallet_id);
