-- oldest release: 0.3.0 (schema 29)
-- The public log's last checkpoint, and where each of its entries is.

CREATE TABLE public_log (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version     uuid NOT NULL DEFAULT gen_random_uuid(),
    head        text
);
INSERT INTO public_log DEFAULT VALUES;

CREATE TABLE public_log_index (
    first_index bigint PRIMARY KEY,
    second      bigint NOT NULL,
    prints      bytea NOT NULL CHECK (length(prints) % 8 = 0)
);
CREATE INDEX public_log_by_second ON public_log_index (second);
