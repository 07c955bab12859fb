-- oldest release: 0.3.0 (schema 21)
-- Draws can be listed by game and state. The records are searched rather than parsed, so that a
-- damaged one cannot stop the migration.

ALTER TABLE draws ADD COLUMN game text COLLATE "C", ADD COLUMN state text;

UPDATE draws
SET game = substring(value FROM '"game":"([^"]+)"'),
    state = substring(value FROM '"state":"([a-z]+)"')
FROM draw_records WHERE key = 'draw/' || draw_id || '/' || step;

CREATE INDEX draws_by_game ON draws (game, opened_at, draw_id);
CREATE INDEX draws_by_state ON draws (state, opened_at, draw_id);
