-- oldest release: 9ac318a (schema 4)
-- The RTP of the wallets that have series in /metrics. The monitor chooses them and rewrites these
-- rows every few seconds, so that a scrape costs the same however many wallets there are.
CREATE TABLE wallet_figures (
    wallet_id    text COLLATE "C",
    game         text COLLATE "C",
    currency     text COLLATE "C",
    window_name  text,                       -- 'day' or 'all'
    rounds       bigint NOT NULL,
    observed_rtp double precision NOT NULL,
    expected_rtp double precision NOT NULL,
    tolerance    double precision NOT NULL,  -- half the width of the band around `expected_rtp`
    PRIMARY KEY (wallet_id, game, currency, window_name)
);

-- Always one row: when those wallets were chosen, and what was left out.
CREATE TABLE wallet_choice (
    only_row        boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    chosen_at       timestamptz NOT NULL DEFAULT '-infinity',
    wallets_omitted bigint NOT NULL DEFAULT 0,
    books_omitted   bigint NOT NULL DEFAULT 0  -- a book is one wallet, game and currency
) WITH (fillfactor = 10);

INSERT INTO wallet_choice DEFAULT VALUES;
