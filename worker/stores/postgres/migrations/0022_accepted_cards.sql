-- oldest release: 0.3.0 (schema 22)
-- The numbers of the cards that each unfinished draw has acknowledged, so that a lost row shows.

CREATE TABLE accepted_cards (
    draw_id text COLLATE "C" PRIMARY KEY,
    numbers int8multirange NOT NULL
) WITH (fillfactor = 50);

INSERT INTO accepted_cards
SELECT draw_id, range_agg(int8range(number, number + greatest(cards, 0))) FROM tickets
WHERE acknowledged GROUP BY draw_id;
