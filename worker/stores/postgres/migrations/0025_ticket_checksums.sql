-- oldest release: 0.3.0 (schema 25)
-- What makes a large draw quick to pay. A row from before has no checksum, and is checked in full.

ALTER TABLE tickets ADD COLUMN checksum bigint;

CREATE INDEX tickets_by_size ON tickets (cards) WHERE cards > 1;
