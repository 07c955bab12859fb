-- oldest release: 0.3.0 (schema 28)
-- What guarantees and jackpots have paid, and each pot's history.

ALTER TABLE draw_totals
    ADD COLUMN guarantees_minor numeric NOT NULL DEFAULT 0,
    ADD COLUMN jackpots_minor   numeric NOT NULL DEFAULT 0;

CREATE VIEW jackpots AS
SELECT split_part(turn.key, '/', 2) AS pot, split_part(turn.key, '/', 3) AS currency,
       split_part(turn.key, '/', 4)::bigint AS turn, turn.value AS draw_id, amounts.*
FROM draw_records AS turn
JOIN draw_records AS settled ON settled.key = 'draw/' || turn.value || '/2' AND settled.published,
jsonb_to_record(settled.value::jsonb -> 'jackpot')
    AS amounts (before_minor numeric, added_minor numeric, paid_minor numeric, after_minor numeric)
WHERE turn.key > 'pot/' AND turn.key < 'pot0';
