-- oldest release: 9ac318a (schema 4)

-- `rtp_totals` and `rtp_buckets`, summed over wallets. Triggers keep the sums, so they are right
-- whichever release writes. A row that cannot be real counts in `damaged` and adds no amount:
-- a NaN could never be subtracted again.

-- Kept per partition, so no two partitions' batches wait for one row.
CREATE TABLE rtp_total_sums (
    partition               integer,
    game                    text COLLATE "C",
    currency                text COLLATE "C",
    spots                   smallint,
    outcome_count           smallint,
    damaged                 integer NOT NULL,
    rounds                  numeric NOT NULL,
    stake_minor             numeric NOT NULL,
    payout_minor            numeric NOT NULL,
    rounding_nano           numeric NOT NULL,
    rounds_taken_back       numeric NOT NULL,
    stake_taken_back_minor  numeric NOT NULL,
    payout_taken_back_minor numeric NOT NULL,
    PRIMARY KEY (partition, game, currency, spots, outcome_count)
) WITH (fillfactor = 30);

-- No column is a float, so that what was added can be subtracted exactly.
CREATE TABLE rtp_bucket_sums (
    span           text,
    starts_at      timestamptz,
    game           text COLLATE "C",
    currency       text COLLATE "C",
    buckets        integer NOT NULL,
    damaged        integer NOT NULL,
    rounds         numeric NOT NULL,
    stake_minor    numeric NOT NULL,
    payout_minor   numeric NOT NULL,
    expected_minor numeric NOT NULL,
    variance       numeric NOT NULL,
    PRIMARY KEY (span, starts_at, game, currency)
) WITH (fillfactor = 70);

CREATE INDEX damaged_total_sums ON rtp_total_sums (game) WHERE damaged > 0;
CREATE INDEX damaged_bucket_sums ON rtp_bucket_sums (game) WHERE damaged > 0;
CREATE INDEX rtp_totals_by_wallet ON rtp_totals (wallet_id);
CREATE INDEX rtp_buckets_by_wallet ON rtp_buckets (wallet_id, span, starts_at);

-- NaN is above every number.
CREATE FUNCTION is_sound(total rtp_totals) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT abs(total.stake_minor) + abs(total.payout_minor) + abs(total.rounding_nano)
           + abs(total.stake_taken_back_minor) + abs(total.payout_taken_back_minor) < 1e80
$$;

-- A bucket that holds adjustments alone has no rounds.
CREATE FUNCTION is_sound(bucket rtp_buckets) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT bucket.rounds BETWEEN 0 AND 1e18 AND bucket.stake_minor BETWEEN bucket.rounds AND 1e80
           AND abs(bucket.payout_minor) < 1e80 AND abs(bucket.expected_minor) < 1e80
           AND bucket.variance BETWEEN 0 AND 1e160
$$;

CREATE FUNCTION add_to_total_sums(added rtp_totals[], removed rtp_totals[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO rtp_total_sums AS sums
    SELECT partition, game, currency, spots, outcome_count,
           coalesce(sum(sign) FILTER (WHERE NOT sound), 0),
           sum(sign * rounds::numeric),
           coalesce(sum(sign * stake_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * payout_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * rounding_nano) FILTER (WHERE sound), 0),
           sum(sign * rounds_taken_back::numeric),
           coalesce(sum(sign * stake_taken_back_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * payout_taken_back_minor) FILTER (WHERE sound), 0)
    FROM (SELECT 1 AS sign, is_sound(total) AS sound, * FROM unnest(added) AS total
          UNION ALL SELECT -1, is_sound(total), * FROM unnest(removed) AS total) AS changes
    GROUP BY 1, 2, 3, 4, 5
    ON CONFLICT (partition, game, currency, spots, outcome_count) DO UPDATE
    SET damaged = sums.damaged + excluded.damaged,
        rounds = sums.rounds + excluded.rounds,
        stake_minor = sums.stake_minor + excluded.stake_minor,
        payout_minor = sums.payout_minor + excluded.payout_minor,
        rounding_nano = sums.rounding_nano + excluded.rounding_nano,
        rounds_taken_back = sums.rounds_taken_back + excluded.rounds_taken_back,
        stake_taken_back_minor = sums.stake_taken_back_minor + excluded.stake_taken_back_minor,
        payout_taken_back_minor = sums.payout_taken_back_minor + excluded.payout_taken_back_minor;
END $$;

CREATE FUNCTION add_to_bucket_sums(added rtp_buckets[], removed rtp_buckets[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO rtp_bucket_sums AS sums
    SELECT span, starts_at, game, currency, sum(sign),
           coalesce(sum(sign) FILTER (WHERE NOT sound), 0),
           coalesce(sum(sign * rounds) FILTER (WHERE sound), 0),
           coalesce(sum(sign * stake_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * payout_minor) FILTER (WHERE sound), 0),
           coalesce(sum(sign * expected_minor::numeric) FILTER (WHERE sound), 0),
           coalesce(sum(sign * variance::numeric) FILTER (WHERE sound), 0)
    FROM (SELECT 1 AS sign, is_sound(bucket) AS sound, * FROM unnest(added) AS bucket
          UNION ALL SELECT -1, is_sound(bucket), * FROM unnest(removed) AS bucket) AS changes
    GROUP BY 1, 2, 3, 4
    ON CONFLICT (span, starts_at, game, currency) DO UPDATE
    SET buckets = sums.buckets + excluded.buckets,
        damaged = sums.damaged + excluded.damaged,
        rounds = sums.rounds + excluded.rounds,
        stake_minor = sums.stake_minor + excluded.stake_minor,
        payout_minor = sums.payout_minor + excluded.payout_minor,
        expected_minor = sums.expected_minor + excluded.expected_minor,
        variance = sums.variance + excluded.variance;

    DELETE FROM rtp_bucket_sums WHERE buckets = 0 AND (span, starts_at, game, currency) IN (
        SELECT span, starts_at, game, currency FROM unnest(removed)
    );
END $$;

-- Fills the sums afresh. Writers wait meanwhile.
CREATE FUNCTION rebuild_rtp_sums() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    LOCK TABLE rtp_buckets, rtp_totals IN SHARE MODE;
    DELETE FROM rtp_total_sums;
    DELETE FROM rtp_bucket_sums;
    PERFORM add_to_total_sums(array_agg(total), '{}') FROM rtp_totals AS total
    GROUP BY partition, game, currency;
    PERFORM add_to_bucket_sums(array_agg(bucket), '{}') FROM rtp_buckets AS bucket
    GROUP BY span, starts_at;
END $$;

-- These two run with the owner's rights, so a role that was set up before them can still write.
CREATE FUNCTION sum_totals() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    added rtp_totals[] := '{}';
    removed rtp_totals[] := '{}';
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM rtp_total_sums;
    END IF;
    IF TG_OP IN ('INSERT', 'UPDATE') THEN
        added := ARRAY(SELECT ROW(new_rows.*)::rtp_totals FROM new_rows);
    END IF;
    IF TG_OP IN ('UPDATE', 'DELETE') THEN
        removed := ARRAY(SELECT ROW(old_rows.*)::rtp_totals FROM old_rows);
    END IF;
    IF cardinality(added) + cardinality(removed) > 0 THEN
        PERFORM add_to_total_sums(added, removed);
    END IF;
    RETURN NULL;
END $$;

-- A minute or an hour at a time, since after a long stop the monitor prunes days of them at once.
CREATE FUNCTION sum_buckets() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM rtp_bucket_sums;
    END IF;
    IF TG_OP IN ('INSERT', 'UPDATE') THEN
        PERFORM add_to_bucket_sums(array_agg(ROW(new_rows.*)::rtp_buckets), '{}') FROM new_rows
        GROUP BY span, starts_at;
    END IF;
    IF TG_OP IN ('UPDATE', 'DELETE') THEN
        PERFORM add_to_bucket_sums('{}', array_agg(ROW(old_rows.*)::rtp_buckets)) FROM old_rows
        GROUP BY span, starts_at;
    END IF;
    RETURN NULL;
END $$;

REVOKE EXECUTE ON FUNCTION sum_totals, sum_buckets FROM PUBLIC;

DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['totals', 'buckets'] LOOP
        -- ALWAYS, so that a repair made with the triggers off reaches the sums too.
        EXECUTE format(
            'ALTER FUNCTION sum_%1$s() SET search_path = %2$s, pg_temp;
             ALTER FUNCTION sum_%1$s() SET plan_cache_mode = force_generic_plan;
             CREATE TRIGGER sum_inserted AFTER INSERT ON rtp_%1$s
                 REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION sum_%1$s();
             CREATE TRIGGER sum_updated AFTER UPDATE ON rtp_%1$s
                 REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION sum_%1$s();
             CREATE TRIGGER sum_deleted AFTER DELETE ON rtp_%1$s
                 REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION sum_%1$s();
             CREATE TRIGGER sum_truncated AFTER TRUNCATE ON rtp_%1$s EXECUTE FUNCTION sum_%1$s();
             ALTER TABLE rtp_%1$s
                 ENABLE ALWAYS TRIGGER sum_inserted, ENABLE ALWAYS TRIGGER sum_updated,
                 ENABLE ALWAYS TRIGGER sum_deleted, ENABLE ALWAYS TRIGGER sum_truncated',
            name, (SELECT relnamespace::regnamespace FROM pg_class WHERE oid = 'rtp_totals'::regclass));
    END LOOP;
END $$;

SELECT rebuild_rtp_sums();
