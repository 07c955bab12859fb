SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.rtp_buckets (
    span text NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    rounds bigint NOT NULL,
    stake_minor numeric NOT NULL,
    payout_minor numeric NOT NULL,
    expected_minor double precision NOT NULL,
    variance double precision NOT NULL,
    CONSTRAINT rtp_buckets_span_check CHECK ((span = ANY (ARRAY['minute'::text, 'hour'::text, 'all'::text])))
)
WITH (fillfactor='70');


CREATE FUNCTION public.add_to_bucket_sums(added public.rtp_buckets[], removed public.rtp_buckets[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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


CREATE TABLE public.rtp_totals (
    partition integer NOT NULL,
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    spots smallint NOT NULL,
    outcome_count smallint NOT NULL,
    rounds bigint NOT NULL,
    stake_minor numeric NOT NULL,
    payout_minor numeric NOT NULL,
    rounding_nano numeric NOT NULL,
    rounds_taken_back bigint DEFAULT 0 NOT NULL,
    stake_taken_back_minor numeric DEFAULT 0 NOT NULL,
    payout_taken_back_minor numeric DEFAULT 0 NOT NULL
)
WITH (fillfactor='30');


CREATE FUNCTION public.add_to_total_sums(added public.rtp_totals[], removed public.rtp_totals[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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


CREATE FUNCTION public.is_sound(bucket public.rtp_buckets) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT bucket.rounds BETWEEN 0 AND 1e18 AND bucket.stake_minor BETWEEN bucket.rounds AND 1e80
           AND abs(bucket.payout_minor) < 1e80 AND abs(bucket.expected_minor) < 1e80
           AND bucket.variance BETWEEN 0 AND 1e160
$$;


CREATE FUNCTION public.is_sound(total public.rtp_totals) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT abs(total.stake_minor) + abs(total.payout_minor) + abs(total.rounding_nano)
           + abs(total.stake_taken_back_minor) + abs(total.payout_taken_back_minor) < 1e80
$$;


CREATE FUNCTION public.log_version_for_batch() RETURNS uuid
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('fairsettle batch'), 0);
    RETURN (SELECT id FROM operator_log ORDER BY serial DESC LIMIT 1);
END $$;


CREATE FUNCTION public.numbers(packed bytea) RETURNS integer[]
    LANGUAGE sql IMMUTABLE STRICT
    AS $$ SELECT ARRAY(SELECT get_byte(packed, i) FROM generate_series(0, length(packed) - 1) AS i) $$;


CREATE FUNCTION public.rebuild_rtp_sums() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    LOCK TABLE rtp_buckets, rtp_totals IN SHARE MODE;
    DELETE FROM rtp_total_sums;
    DELETE FROM rtp_bucket_sums;
    PERFORM add_to_total_sums(array_agg(total), '{}') FROM rtp_totals AS total
    GROUP BY partition, game, currency;
    PERFORM add_to_bucket_sums(array_agg(bucket), '{}') FROM rtp_buckets AS bucket
    GROUP BY span, starts_at;
END $$;


CREATE FUNCTION public.refuse_after_void() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (
        SELECT FROM adjustments
        WHERE (bet_id, wallet_id) = (NEW.bet_id, NEW.wallet_id)
          AND sequence < NEW.sequence AND reason = 'voided'
    ) THEN
        RAISE EXCEPTION 'a voided bet cannot be adjusted; replay it with a release that knows voids'
            USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NEW;
END $$;


CREATE FUNCTION public.refuse_answered_id() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('fairsettle tickets'), 0);
    IF EXISTS (SELECT FROM verdicts WHERE bet_id = NEW.bet_id AND wallet_id = NEW.wallet_id
               AND (reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict'))) THEN
        RAISE EXCEPTION 'a ticket''s id has a verdict' USING ERRCODE = 'unique_violation';
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% on % is refused: history is never rewritten', TG_OP, TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;


CREATE FUNCTION public.refuse_claimed() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM partitions WHERE partition = NEW.partition AND announcer IS NOT NULL) THEN
        RAISE EXCEPTION 'a newer worker has claimed partition %; see "Rolling back" in the manual',
            NEW.partition USING ERRCODE = 'object_in_use';
    END IF;
    RETURN NEW;
END $$;


CREATE FUNCTION public.refuse_delete() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    IF EXISTS (
        SELECT FROM deleted AS d LEFT JOIN archived_marks AS m ON m.partition = d.source_partition
        WHERE CASE WHEN (d.source_epoch, d.source_offset) < (m.source_epoch, m.source_offset)
              THEN false ELSE NOT EXISTS (
            SELECT FROM quarantine AS q
            WHERE (q.source_partition, q.source_epoch, q.source_offset)
                      = (d.source_partition, d.source_epoch, d.source_offset)
              AND q.transaction_id = pg_current_xact_id() AND q.content = to_jsonb(d)
        ) END
    ) THEN
        RAISE EXCEPTION 'DELETE on % is refused: history is never rewritten', TG_TABLE_NAME
            USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION public.refuse_sold_id() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('fairsettle tickets'), 0);
    IF NOT EXISTS (SELECT FROM draws WHERE step < 3) THEN
        RETURN NULL;
    END IF;
    IF EXISTS (
        SELECT FROM verdicts AS v
        WHERE (source_partition, source_epoch) = (NEW.partition, NEW.epoch)
          AND source_offset >= OLD.recorded AND source_offset < NEW.recorded
          AND (reason IS NULL OR reason NOT IN ('malformed', 'bet_id_conflict'))
          AND (SELECT (t.draw_id, t.number) IS DISTINCT FROM (v.draw_id, v.nonce) FROM tickets AS t
               WHERE t.bet_id = v.bet_id AND t.wallet_id = v.wallet_id)
    ) THEN
        RAISE EXCEPTION 'a ticket has a verdict''s id' USING ERRCODE = 'unique_violation';
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION public.refuse_unclaimed() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    IF EXISTS (SELECT FROM archived_marks) THEN
        RAISE EXCEPTION 'bets have been archived, so only a worker that knows the archive may settle'
            USING ERRCODE = 'object_in_use';
    END IF;
    IF EXISTS (SELECT FROM draws) THEN
        RAISE EXCEPTION 'a draw has been opened, so only a worker that knows draws may settle'
            USING ERRCODE = 'object_in_use';
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION public.refuse_unless_erasing() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM erasures WHERE transaction_id = pg_current_xact_id()) THEN
        RAISE EXCEPTION 'UPDATE on % is refused: history is never rewritten', TG_TABLE_NAME
            USING ERRCODE = 'restrict_violation';
    END IF;
    RETURN NULL;
END $$;


CREATE FUNCTION public.shut_out_older_releases() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    UPDATE schema_migrations SET version = 14, oldest_release = 'one that has `archive`'
    WHERE name = '0014_archive.sql' AND version < 14;
    RETURN NULL;
END $$;


CREATE FUNCTION public.sum_buckets() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


CREATE FUNCTION public.sum_totals() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'public', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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


CREATE TABLE public.acknowledged_losses (
    run_id bigint NOT NULL,
    partition integer NOT NULL,
    detail text NOT NULL
);


CREATE TABLE public.adjustments (
    event_id text NOT NULL COLLATE pg_catalog."C",
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    bet_id text NOT NULL COLLATE pg_catalog."C",
    player_id text NOT NULL COLLATE pg_catalog."C",
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    amount_minor numeric(40,0) NOT NULL,
    reason text NOT NULL,
    sequence integer NOT NULL,
    pay100 integer NOT NULL,
    outcome jsonb NOT NULL,
    adjusted_at timestamp with time zone NOT NULL,
    source_partition integer NOT NULL,
    source_epoch integer NOT NULL,
    source_offset bigint NOT NULL,
    run_id bigint NOT NULL,
    serial bigint NOT NULL,
    round_id text COLLATE pg_catalog."C",
    funding text,
    metadata text
);


ALTER TABLE public.adjustments ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.adjustments_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.alarms (
    id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    "check" text NOT NULL,
    game text NOT NULL,
    wallet_id text,
    player_id text,
    evidence jsonb NOT NULL,
    raised_at timestamp with time zone DEFAULT now() NOT NULL,
    acknowledged_at timestamp with time zone,
    acknowledged_by text,
    reason text
);


ALTER TABLE public.alarms ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.alarms_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.archive_place (
    only_row boolean DEFAULT true NOT NULL,
    url text NOT NULL,
    synced_to uuid,
    CONSTRAINT archive_place_only_row_check CHECK (only_row)
);


CREATE TABLE public.archived_ids (
    bucket smallint NOT NULL,
    segment integer NOT NULL,
    bet_ids integer[] NOT NULL
);


CREATE TABLE public.archived_marks (
    partition integer NOT NULL,
    source_epoch integer NOT NULL,
    source_offset bigint NOT NULL
);


CREATE TABLE public.archived_nonces (
    commitment bytea NOT NULL,
    nonces int8multirange NOT NULL
)
WITH (fillfactor='80');


CREATE TABLE public.archived_players (
    player bigint NOT NULL,
    segment integer NOT NULL,
    bet_ids bigint[] NOT NULL
);


CREATE TABLE public.archived_rejections (
    bet_id text NOT NULL COLLATE pg_catalog."C",
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    refund boolean NOT NULL,
    commitment bytea,
    nonce bigint
);


CREATE TABLE public.archived_segments (
    id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    partition integer NOT NULL,
    first_at timestamp with time zone NOT NULL,
    last_at timestamp with time zone NOT NULL,
    manifest text NOT NULL,
    rejections jsonb NOT NULL
);


ALTER TABLE public.archived_segments ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.archived_segments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.archived_totals (
    partition integer NOT NULL,
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    spots smallint NOT NULL,
    outcome_count smallint NOT NULL,
    rounds bigint NOT NULL,
    stake_minor numeric NOT NULL,
    payout_minor numeric NOT NULL,
    rounding_nano numeric NOT NULL,
    rounds_moved bigint NOT NULL
);


CREATE TABLE public.draw_marks (
    topic text NOT NULL,
    partition integer NOT NULL,
    topic_id text NOT NULL,
    "position" bigint NOT NULL,
    CONSTRAINT draw_marks_topic_check CHECK ((topic = ANY (ARRAY['draws'::text, 'accepted'::text])))
)
WITH (fillfactor='10');


CREATE TABLE public.draw_records (
    key text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL,
    published boolean NOT NULL
);


CREATE TABLE public.draw_totals (
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    draws bigint NOT NULL,
    tickets bigint NOT NULL,
    sales_minor numeric NOT NULL,
    prizes_minor numeric NOT NULL,
    expected_minor double precision NOT NULL
);


CREATE TABLE public.draws (
    draw_id text NOT NULL COLLATE pg_catalog."C",
    step smallint NOT NULL,
    commitment bytea NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL
);


CREATE TABLE public.erasures (
    entry_id uuid NOT NULL,
    transaction_id xid8 DEFAULT pg_current_xact_id() NOT NULL
);


CREATE TABLE public.games (
    id text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    definition text NOT NULL,
    first_used_at timestamp with time zone
);


CREATE TABLE public.late_bets (
    source_partition integer NOT NULL,
    source_epoch integer NOT NULL,
    source_offset bigint NOT NULL,
    decided_at timestamp with time zone NOT NULL,
    raw bytea NOT NULL
);


CREATE TABLE public.monitor_cursors (
    partition integer NOT NULL,
    source_epoch integer NOT NULL,
    source_offset bigint NOT NULL
)
WITH (fillfactor='10');


CREATE TABLE public.monitor_progress (
    only_row boolean DEFAULT true NOT NULL,
    passed_at timestamp with time zone DEFAULT now() NOT NULL,
    adjustment_serial bigint DEFAULT 0 NOT NULL,
    CONSTRAINT monitor_progress_only_row_check CHECK (only_row)
)
WITH (fillfactor='10');


CREATE TABLE public.nonce_gaps (
    commitment bytea NOT NULL,
    nonce bigint NOT NULL,
    wallet_id text NOT NULL,
    game text NOT NULL,
    client_seed text NOT NULL,
    picks bytea,
    found_at timestamp with time zone DEFAULT now() NOT NULL,
    examined boolean DEFAULT false NOT NULL
);


CREATE TABLE public.operator_log (
    id uuid NOT NULL,
    serial bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    by text NOT NULL,
    reason text NOT NULL,
    action text NOT NULL,
    subject json NOT NULL,
    before json,
    after json
);


ALTER TABLE public.operator_log ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.operator_log_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.partitions (
    partition integer NOT NULL,
    topic_id text NOT NULL,
    epoch integer DEFAULT 0 NOT NULL,
    recorded bigint DEFAULT 0 NOT NULL,
    announced bigint DEFAULT 0 NOT NULL,
    outputs_id text NOT NULL,
    outputs_original boolean DEFAULT true NOT NULL,
    payouts_position bigint DEFAULT 0 NOT NULL,
    rejected_position bigint DEFAULT 0 NOT NULL,
    repeats bigint DEFAULT 0 NOT NULL,
    mending boolean DEFAULT false NOT NULL,
    claim uuid,
    announcer text,
    ticket text,
    CONSTRAINT partitions_check CHECK ((announced <= recorded))
)
WITH (fillfactor='10');


CREATE TABLE public.quarantine (
    run_id bigint NOT NULL,
    source_partition integer NOT NULL,
    source_epoch integer NOT NULL,
    source_offset bigint NOT NULL,
    from_table text NOT NULL,
    content jsonb NOT NULL,
    transaction_id xid8 DEFAULT pg_current_xact_id() NOT NULL
);


CREATE TABLE public.refunded_rounds (
    commitment bytea NOT NULL,
    nonce bigint NOT NULL,
    client_seed text NOT NULL COLLATE pg_catalog."C"
);


CREATE TABLE public.rejection_totals (
    partition integer NOT NULL,
    reason text NOT NULL,
    rejections bigint NOT NULL,
    rejections_taken_back bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='30');


CREATE TABLE public.verdicts (
    source_offset bigint NOT NULL,
    decided_at timestamp with time zone NOT NULL,
    placed_at timestamp with time zone,
    nonce bigint,
    source_partition integer NOT NULL,
    source_epoch integer NOT NULL,
    pay100 integer,
    outcome_count smallint,
    event_id bytea NOT NULL,
    wallet_id text COLLATE pg_catalog."C",
    bet_id text COLLATE pg_catalog."C",
    player_id text COLLATE pg_catalog."C",
    game text COLLATE pg_catalog."C",
    currency text COLLATE pg_catalog."C",
    stake_minor numeric(40,0),
    payout_minor numeric(40,0),
    commitment bytea,
    client_seed text,
    card bytea,
    balls bytea,
    lines bytea,
    picks bytea,
    hits bytea,
    reason text,
    detail text,
    fingerprint text,
    raw bytea,
    round_id text COLLATE pg_catalog."C",
    funding text,
    metadata text,
    traceparent text,
    draw_id text COLLATE pg_catalog."C",
    CONSTRAINT settled_or_refused CHECK (
CASE
    WHEN (reason IS NULL) THEN ((num_nulls(wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor, pay100, outcome_count, commitment, client_seed, nonce, balls) = 0) AND (stake_minor > (0)::numeric) AND (payout_minor >= (0)::numeric))
    ELSE ((payout_minor IS NULL) AND ((reason = 'malformed'::text) = (bet_id IS NULL)))
END)
);


CREATE VIEW public.rejections AS
 SELECT verdicts.wallet_id,
    verdicts.bet_id,
    verdicts.player_id,
    verdicts.reason,
    verdicts.detail,
    (verdicts.reason <> ALL (ARRAY['malformed'::text, 'bet_id_conflict'::text])) AS refund,
    verdicts.game,
    verdicts.currency,
    verdicts.stake_minor,
    encode(verdicts.commitment, 'hex'::text) AS server_seed_hash,
    verdicts.nonce,
    verdicts.raw,
    verdicts.decided_at AS rejected_at,
    encode(verdicts.event_id, 'hex'::text) AS event_id,
    verdicts.source_partition,
    verdicts.source_epoch,
    verdicts.source_offset,
    verdicts.round_id,
    COALESCE(verdicts.funding, 'cash'::text) AS funding,
    verdicts.metadata,
    verdicts.draw_id
   FROM public.verdicts
  WHERE (verdicts.reason IS NOT NULL);


CREATE TABLE public.replay_runs (
    run_id bigint NOT NULL,
    run_by text NOT NULL,
    reason text NOT NULL,
    arguments jsonb NOT NULL,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    finished_at timestamp with time zone,
    summary jsonb
);


ALTER TABLE public.replay_runs ALTER COLUMN run_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.replay_runs_run_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.rtp_bucket_sums (
    span text NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    buckets integer NOT NULL,
    damaged integer NOT NULL,
    rounds numeric NOT NULL,
    stake_minor numeric NOT NULL,
    payout_minor numeric NOT NULL,
    expected_minor numeric NOT NULL,
    variance numeric NOT NULL
)
WITH (fillfactor='70');


CREATE TABLE public.rtp_total_sums (
    partition integer NOT NULL,
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    spots smallint NOT NULL,
    outcome_count smallint NOT NULL,
    damaged integer NOT NULL,
    rounds numeric NOT NULL,
    stake_minor numeric NOT NULL,
    payout_minor numeric NOT NULL,
    rounding_nano numeric NOT NULL,
    rounds_taken_back numeric NOT NULL,
    stake_taken_back_minor numeric NOT NULL,
    payout_taken_back_minor numeric NOT NULL
)
WITH (fillfactor='30');


CREATE TABLE public.rtp_trail (
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    rounds bigint NOT NULL,
    observed_rtp double precision NOT NULL,
    expected_rtp double precision NOT NULL,
    tolerance double precision NOT NULL
);


CREATE TABLE public.schema_migrations (
    version integer NOT NULL,
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL,
    oldest_release text
);


CREATE TABLE public.seed_marks (
    partition integer NOT NULL,
    topic_id text NOT NULL,
    "position" bigint NOT NULL,
    proved bigint DEFAULT 0 NOT NULL
);


CREATE TABLE public.seeds (
    commitment bytea NOT NULL,
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    player_id text NOT NULL COLLATE pg_catalog."C",
    key_id text NOT NULL,
    sealed bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revealed_at timestamp with time zone,
    imported boolean,
    origin_proof bytea,
    reveal_proof bytea,
    CONSTRAINT seeds_commitment_check CHECK ((length(commitment) = 32))
);


CREATE TABLE public.settlement_lines (
    source_offset bigint NOT NULL,
    source_partition integer NOT NULL,
    source_epoch integer NOT NULL,
    line smallint NOT NULL,
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    bet_id text NOT NULL COLLATE pg_catalog."C"
);


CREATE VIEW public.settlements AS
 SELECT verdicts.wallet_id,
    verdicts.bet_id,
    verdicts.player_id,
    verdicts.game,
    verdicts.currency,
    verdicts.stake_minor,
    verdicts.payout_minor,
    verdicts.pay100,
    verdicts.outcome_count,
    public.numbers(verdicts.card) AS card,
    public.numbers(verdicts.balls) AS balls,
    public.numbers(verdicts.lines) AS lines,
    public.numbers(verdicts.picks) AS picks,
    public.numbers(verdicts.hits) AS hits,
    encode(verdicts.commitment, 'hex'::text) AS server_seed_hash,
    verdicts.client_seed,
    verdicts.nonce,
    verdicts.placed_at,
    verdicts.decided_at AS settled_at,
    encode(verdicts.event_id, 'hex'::text) AS event_id,
    verdicts.source_partition,
    verdicts.source_epoch,
    verdicts.source_offset,
    verdicts.round_id,
    COALESCE(verdicts.funding, 'cash'::text) AS funding,
    verdicts.metadata,
    verdicts.draw_id
   FROM public.verdicts
  WHERE (verdicts.reason IS NULL);


CREATE TABLE public.tickets (
    bet_id text NOT NULL COLLATE pg_catalog."C",
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    player_id text NOT NULL COLLATE pg_catalog."C",
    draw_id text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    cards integer NOT NULL,
    stake_minor numeric(40,0) NOT NULL,
    source_partition integer NOT NULL,
    fingerprint text NOT NULL,
    entry text NOT NULL,
    event text NOT NULL,
    acknowledged boolean NOT NULL
);


CREATE TABLE public.unpublished_seeds (
    commitment bytea NOT NULL
);


CREATE TABLE public.vault_keys (
    key_id text NOT NULL,
    serial bigint NOT NULL
);


ALTER TABLE public.vault_keys ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.vault_keys_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


CREATE TABLE public.wallet_choice (
    only_row boolean DEFAULT true NOT NULL,
    chosen_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    wallets_omitted bigint DEFAULT 0 NOT NULL,
    books_omitted bigint DEFAULT 0 NOT NULL,
    CONSTRAINT wallet_choice_only_row_check CHECK (only_row)
)
WITH (fillfactor='10');


CREATE TABLE public.wallet_figures (
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    game text NOT NULL COLLATE pg_catalog."C",
    currency text NOT NULL COLLATE pg_catalog."C",
    window_name text NOT NULL,
    rounds bigint NOT NULL,
    observed_rtp double precision NOT NULL,
    expected_rtp double precision NOT NULL,
    tolerance double precision NOT NULL
);


CREATE TABLE public.watch_state (
    key text NOT NULL COLLATE pg_catalog."C",
    state bytea NOT NULL
)
WITH (fillfactor='50');


COPY public.acknowledged_losses (run_id, partition, detail) FROM stdin;
\.


COPY public.adjustments (event_id, wallet_id, bet_id, player_id, game, currency, amount_minor, reason, sequence, pay100, outcome, adjusted_at, source_partition, source_epoch, source_offset, run_id, serial, round_id, funding, metadata) FROM stdin;
40c3696459dc198820d09afbd70504b3	main	ann-7	ann	bingo75.v1	EUR	107	voided	1	0	{"card": [15, 18, 45, 52, 70, 12, 16, 34, 48, 69, 3, 25, 0, 54, 71, 11, 26, 33, 51, 65, 6, 27, 36, 58, 67], "balls": [49, 17, 20, 3, 67, 55, 70, 10, 1, 31, 38, 73, 75, 62, 51, 11, 60, 7, 4, 30, 26, 59, 25, 41, 34, 37, 64, 54, 52, 22, 6, 28, 9, 57, 36, 29, 5, 39], "lines": []}	2027-01-02 15:17:30.205675+00	0	0	13	5	3	\N	\N	\N
5f5a7798d3578a229898ec4ffb07f4b3	main	eve-3	erased-bae06ec254a8dae5e4f57e67550e5fc7	bingo75.v1	EUR	-51	voided	1	150	{"card": [5, 22, 44, 60, 62, 13, 17, 31, 46, 70, 10, 18, 0, 56, 65, 8, 24, 41, 55, 61, 14, 30, 34, 53, 67], "balls": [18, 36, 10, 38, 50, 1, 41, 28, 4, 5, 55, 73, 11, 59, 44, 6, 25, 56, 67, 21, 65, 70, 49, 45, 24, 19, 29, 40, 60, 15, 27, 53, 16, 12, 39, 22, 54, 75], "lines": [2]}	2027-01-02 15:17:31.923753+00	0	0	15	6	4	\N	\N	\N
\.


COPY public.alarms (id, key, "check", game, wallet_id, player_id, evidence, raised_at, acknowledged_at, acknowledged_by, reason) FROM stdin;
1	outcomes/bingo75.v1	outcomes	bingo75.v1	\N	\N	{"source": {"offset": 1, "partition": 0}, "summary": "A stake of 102 was paid 102, which no prize of the game gives.", "currency": "EUR", "stake_minor": "102", "payout_minor": "102"}	2027-01-02 15:17:08.967828+00	\N	\N	\N
2	outcomes/bingo75.v1/main	outcomes	bingo75.v1	main	\N	{"source": {"offset": 1, "partition": 0}, "summary": "A stake of 102 was paid 102, which no prize of the game gives.", "currency": "EUR", "stake_minor": "102", "payout_minor": "102"}	2027-01-02 15:17:08.967828+00	\N	\N	\N
\.


COPY public.archive_place (only_row, url, synced_to) FROM stdin;
t	<place of the archive>	d349c1d8-1dc0-4cad-bb15-276880faa670
\.


COPY public.archived_ids (bucket, segment, bet_ids) FROM stdin;
323	1	{-2007995096,-2007995096}
218	1	{-21473804}
991	1	{-1697180962}
258	1	{1832344976}
210	1	{273253893}
167	1	{1162178253}
772	2	{-24128640}
447	2	{689141400}
667	2	{637288108}
8	3	{-1683084738}
268	3	{-2035611628}
134	3	{-1493374469}
781	3	{897284286}
154	4	{-645191548}
394	4	{-2028995486}
90	4	{648117370}
55	4	{274417045}
48	4	{1058622692}
\.


COPY public.archived_marks (partition, source_epoch, source_offset) FROM stdin;
0	0	13
1	0	10
\.


COPY public.archived_nonces (commitment, nonces) FROM stdin;
\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	{[1,5)}
\\x97bea218c5067b40affeda7db41335e0d9e8a515d8c91f7c818d1fabb6a81642	{[1,2)}
\\x40b021d9267bc458589aa1f06e60d18fa0649eb0c6a027bc97ec1c4b67652652	{[1,3)}
\\xb59ff3b2b3e81ae817854d6665ea946c667f2f9abbb317c30f685eac3d209b13	{[0,3)}
\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	{[1,6)}
\.


COPY public.archived_players (player, segment, bet_ids) FROM stdin;
8580780036629336126	1	{4991517590196981927}
-2958252202688481531	1	{-92229284707588902,1173616537078570194,7869861750784711938,-8624273266978557629,-8624273266978557629,-7289336725862576161}
6036420282278359105	2	{-103631717249245436}
6694068699614482931	2	{2737131584422936219,2959839778957426111}
8580780036629336126	3	{-8742885368030452468}
-2958252202688481531	3	{-6413994501855202170,3853806667186989837}
0	3	{}
6036420282278359105	3	{-7228793904118313976}
6694068699614482931	4	{2783642911478067290,-2771076597176587110,4546749843764636720,-8714469254454251126}
8580780036629336126	4	{1178612236337734711}
\.


COPY public.archived_rejections (bet_id, wallet_id, fingerprint, refund, commitment, nonce) FROM stdin;
ann-4	main	6b2ae0ccb811c9240047b4be1103f858	f	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	4
ann-5	main	4e7a842662b5da44cab636e5404a64f3	t	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	5
ann-6	main	cancel	t	\N	\N
revealed-3	main	3e3277734d66dde6e251d1c683c20f4c	t	\\x97bea218c5067b40affeda7db41335e0d9e8a515d8c91f7c818d1fabb6a81642	3
\.


COPY public.archived_segments (id, name, partition, first_at, last_at, manifest, rejections) FROM stdin;
2	p0001-e000-000000000000000	1	2027-01-02 15:17:04.883344+00	2027-01-02 15:17:12.468968+00	{\n  "format": 1,\n  "start": {\n    "partition": 1,\n    "offset": 0\n  },\n  "end": {\n    "partition": 1,\n    "offset": 3\n  },\n  "revision": 1,\n  "kafka": {\n    "topic_id": "<id of bets>",\n    "outputs_id": "<id of payouts>+<id of rejected>",\n    "outputs_original": true,\n    "payouts_position": 7,\n    "rejected_position": 0\n  },\n  "files": [\n    {\n      "path": "verdicts/day=2027-01-02/p0001-e000-000000000000000-f8f57448.parquet",\n      "kind": "verdicts",\n      "rows": 3,\n      "size_bytes": 10012,\n      "sha256": "6acd21911b931eb3fd51ba6162d4f5413777155501b565cbba3af2b3ca5d88e0",\n      "first_at": "2027-01-02T15:17:04.883344Z",\n      "last_at": "2027-01-02T15:17:10.390186Z"\n    },\n    {\n      "path": "adjustments/day=2027-01-02/p0001-e000-000000000000000-a2c723d7.parquet",\n      "kind": "adjustments",\n      "rows": 1,\n      "size_bytes": 6414,\n      "sha256": "a724e597c9f4022e54762c7ecb695391703f1dab9dec23ebd3879c4f651ee9c6",\n      "first_at": "2027-01-02T15:17:12.468968Z",\n      "last_at": "2027-01-02T15:17:12.468968Z"\n    }\n  ]\n}	{}
1	p0000-e000-000000000000000	0	2027-01-02 15:17:04.443847+00	2027-01-02 15:17:10.227793+00	{\n  "format": 1,\n  "start": {\n    "partition": 0,\n    "offset": 0\n  },\n  "end": {\n    "partition": 0,\n    "offset": 7\n  },\n  "revision": 2,\n  "kafka": {\n    "topic_id": "<id of bets>",\n    "outputs_id": "<id of payouts>+<id of rejected>",\n    "outputs_original": true,\n    "payouts_position": 9,\n    "rejected_position": 3\n  },\n  "files": [\n    {\n      "path": "verdicts/day=2027-01-02/p0000-e000-000000000000000-5c70464b.parquet",\n      "kind": "verdicts",\n      "rows": 7,\n      "size_bytes": 12401,\n      "sha256": "042a5c4bfe236eeb75ecb064651afd38b369df2316669595d06ee9b6de8220b5",\n      "first_at": "2027-01-02T15:17:04.443847Z",\n      "last_at": "2027-01-02T15:17:10.227793Z"\n    },\n    {\n      "path": "adjustments/day=2027-01-02/p0000-e000-000000000000000-9c7eff72.parquet",\n      "kind": "adjustments",\n      "rows": 1,\n      "size_bytes": 6433,\n      "sha256": "c3890c212c9407ec6406e2306e55df6dbb3f7de532afd0cbd585857cdc3a58bd",\n      "first_at": "2027-01-02T15:17:07.253333Z",\n      "last_at": "2027-01-02T15:17:07.253333Z"\n    }\n  ]\n}	{"unknown_game": 1, "bet_id_conflict": 1}
4	p0001-e000-000000000000003	1	2027-01-02 15:17:16.858053+00	2027-01-02 15:17:21.679547+00	{\n  "format": 1,\n  "start": {\n    "partition": 1,\n    "offset": 3\n  },\n  "end": {\n    "partition": 1,\n    "offset": 10\n  },\n  "revision": 2,\n  "kafka": {\n    "topic_id": "<id of bets>",\n    "outputs_id": "<id of payouts>+<id of rejected>",\n    "outputs_original": true,\n    "payouts_position": 14,\n    "rejected_position": 0\n  },\n  "files": [\n    {\n      "path": "verdicts/day=2027-01-02/p0001-e000-000000000000003-02a6443d.parquet",\n      "kind": "verdicts",\n      "rows": 5,\n      "size_bytes": 10561,\n      "sha256": "c728d5d44584bd7746d2994f7988cdadc6255ac0eed6af0a224642758f5805fc",\n      "first_at": "2027-01-02T15:17:16.858053Z",\n      "last_at": "2027-01-02T15:17:21.679547Z"\n    }\n  ]\n}	{}
3	p0000-e000-000000000000007	0	2027-01-02 15:17:16.579185+00	2027-01-02 15:17:21.553517+00	{\n  "format": 1,\n  "start": {\n    "partition": 0,\n    "offset": 7\n  },\n  "end": {\n    "partition": 0,\n    "offset": 13\n  },\n  "revision": 2,\n  "kafka": {\n    "topic_id": "<id of bets>",\n    "outputs_id": "<id of payouts>+<id of rejected>",\n    "outputs_original": true,\n    "payouts_position": 13,\n    "rejected_position": 8\n  },\n  "files": [\n    {\n      "path": "verdicts/day=2027-01-02/p0000-e000-000000000000007-b70ed697.parquet",\n      "kind": "verdicts",\n      "rows": 5,\n      "size_bytes": 11702,\n      "sha256": "704328412e6b2d159a34d3c7ef2f473d6fb2c04616e6b588e7d7bd655de55cc8",\n      "first_at": "2027-01-02T15:17:16.579185Z",\n      "last_at": "2027-01-02T15:17:21.553517Z"\n    }\n  ]\n}	{"cancelled": 1, "malformed": 1, "seed_revealed": 1}
\.


COPY public.archived_totals (partition, wallet_id, game, currency, spots, outcome_count, rounds, stake_minor, payout_minor, rounding_nano, rounds_moved) FROM stdin;
0	main	bingo75.v1	EUR	0	3	1	104	1248	0	0
1	main	bingo75.v1	EUR	0	1	1	101	151	142983201	0
0	main	bingo75.v1	EUR	0	0	5	509	0	428949603	0
1	main	bingo75.v1	EUR	0	0	3	306	0	285966402	0
1	main	house-keno.v1	EUR	1	0	1	105	0	0	0
1	main	keno80.v1	JPY	5	1	1	104	0	33574021	0
\.


COPY public.draw_marks (topic, partition, topic_id, "position") FROM stdin;
draws	0	<id of draws>	15
accepted	0	<id of accepted>	6
accepted	1	<id of accepted>	7
\.


COPY public.draw_records (key, value, published) FROM stdin;
game/hall90.v1	id = "hall90.v1"\nkind = "hall"\nballs = 90\nmin_players = 2\n\n[[stages]]\nname = "one line"\nlines = 1\nshare = 15.00\n\n[[stages]]\nname = "two lines"\nlines = 2\nshare = 25.00\n\n[[stages]]\nname = "full house"\nlines = 3\nshare = 56.66\n	t
draw/b59ff3b2b3e81ae81785/0	{"draw_id":"b59ff3b2b3e81ae81785","state":"open","game":"hall90.v1","fingerprint":"e072c74d4285df4421c6ea3cd41d8561c7e61284141196e946f3983320c3e0c7","currency":"EUR","price_minor":"25","commitment":"b59ff3b2b3e81ae817854d6665ea946c667f2f9abbb317c30f685eac3d209b13","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:18.597329Z","closes_at":"2027-01-02T15:27:18.481295Z","closed_at":null,"ticket_count":0,"sales_minor":"0","tickets_digest":null,"server_seed":null,"decided_at":null,"cancelled_because":null,"balls":null,"stages":[],"prizes_minor":null,"house_minor":null,"expected_minor":null,"finished_at":null}	t
list/b59ff3b2b3e81ae81785/0000	[{"number":0,"cards":1,"key":"515c1046a9241c93","stake_minor":"25"},{"number":1,"cards":1,"key":"5726e1042691bd0c","stake_minor":"25"},{"number":2,"cards":1,"key":"386dab960c62742d","stake_minor":"25"}]	t
draw/b59ff3b2b3e81ae81785/1	{"draw_id":"b59ff3b2b3e81ae81785","state":"closed","game":"hall90.v1","fingerprint":"e072c74d4285df4421c6ea3cd41d8561c7e61284141196e946f3983320c3e0c7","currency":"EUR","price_minor":"25","commitment":"b59ff3b2b3e81ae817854d6665ea946c667f2f9abbb317c30f685eac3d209b13","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:18.597329Z","closes_at":"2027-01-02T15:27:18.481295Z","closed_at":"2027-01-02T15:17:21.008701Z","ticket_count":3,"sales_minor":"75","tickets_digest":"0fbb5244ae22a1c8a95ac6570fbbf9319cba413fc99d250e179ed50991c60000","server_seed":"99706e4da504092a84381d78e1a1de6e9a2541ff243773e1627527c835ed3306","decided_at":null,"cancelled_because":null,"balls":null,"stages":[],"prizes_minor":null,"house_minor":null,"expected_minor":null,"finished_at":null}	t
draw/b59ff3b2b3e81ae81785/2	{"draw_id":"b59ff3b2b3e81ae81785","state":"settled","game":"hall90.v1","fingerprint":"e072c74d4285df4421c6ea3cd41d8561c7e61284141196e946f3983320c3e0c7","currency":"EUR","price_minor":"25","commitment":"b59ff3b2b3e81ae817854d6665ea946c667f2f9abbb317c30f685eac3d209b13","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:18.597329Z","closes_at":"2027-01-02T15:27:18.481295Z","closed_at":"2027-01-02T15:17:21.008701Z","ticket_count":3,"sales_minor":"75","tickets_digest":"0fbb5244ae22a1c8a95ac6570fbbf9319cba413fc99d250e179ed50991c60000","server_seed":"99706e4da504092a84381d78e1a1de6e9a2541ff243773e1627527c835ed3306","decided_at":"2027-01-02T15:17:21.327877Z","cancelled_because":null,"balls":[10,1,65,90,9,88,52,73,41,66,31,64,47,84,7,56,58,19,49,46,77,40,61,29,59,6,48,72,60,13,85,4,68,82,86,28,17,11,37,53,63,81,2,71,76,27,34,24,26,21,45,67,43,8,51,44,75,15,74,70,83,89,30,57,3,20,14,69,22,36,50,38,12,80,32,33,42,16],"stages":[{"name":"one line","call":59,"prize_minor":"11","winners":[1]},{"name":"two lines","call":68,"prize_minor":"19","winners":[1]},{"name":"full house","call":78,"prize_minor":"42","winners":[1]}],"prizes_minor":"72","house_minor":"3","expected_minor":72.0,"finished_at":null}	t
draw/b59ff3b2b3e81ae81785/3	{"draw_id":"b59ff3b2b3e81ae81785","state":"settled","game":"hall90.v1","fingerprint":"e072c74d4285df4421c6ea3cd41d8561c7e61284141196e946f3983320c3e0c7","currency":"EUR","price_minor":"25","commitment":"b59ff3b2b3e81ae817854d6665ea946c667f2f9abbb317c30f685eac3d209b13","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:18.597329Z","closes_at":"2027-01-02T15:27:18.481295Z","closed_at":"2027-01-02T15:17:21.008701Z","ticket_count":3,"sales_minor":"75","tickets_digest":"0fbb5244ae22a1c8a95ac6570fbbf9319cba413fc99d250e179ed50991c60000","server_seed":"99706e4da504092a84381d78e1a1de6e9a2541ff243773e1627527c835ed3306","decided_at":"2027-01-02T15:17:21.327877Z","cancelled_because":null,"balls":[10,1,65,90,9,88,52,73,41,66,31,64,47,84,7,56,58,19,49,46,77,40,61,29,59,6,48,72,60,13,85,4,68,82,86,28,17,11,37,53,63,81,2,71,76,27,34,24,26,21,45,67,43,8,51,44,75,15,74,70,83,89,30,57,3,20,14,69,22,36,50,38,12,80,32,33,42,16],"stages":[{"name":"one line","call":59,"prize_minor":"11","winners":[1]},{"name":"two lines","call":68,"prize_minor":"19","winners":[1]},{"name":"full house","call":78,"prize_minor":"42","winners":[1]}],"prizes_minor":"72","house_minor":"3","expected_minor":72.0,"finished_at":"2027-01-02T15:17:21.984875Z"}	t
game/keno80.v1	id = "keno80.v1"\nkind = "keno"\nballs = 80\ndraws = 20\n\n[pays.1]\n1 = 3.87\n\n[pays.2]\n1 = 1.00\n2 = 9.75\n\n[pays.3]\n2 = 2.50\n3 = 44.75\n\n[pays.4]\n2 = 1.50\n3 = 8.25\n4 = 95.00\n\n[pays.5]\n2 = 1.00\n3 = 3.10\n4 = 20.00\n5 = 300.00\n\n[pays.6]\n3 = 2.00\n4 = 10.50\n5 = 90.00\n6 = 1000.00\n\n[pays.7]\n3 = 1.50\n4 = 5.00\n5 = 23.00\n6 = 250.00\n7 = 2500.00\n\n[pays.8]\n3 = 1.00\n4 = 2.30\n5 = 10.00\n6 = 75.00\n7 = 1000.00\n8 = 10000.00\n\n[pays.9]\n3 = 1.00\n4 = 2.00\n5 = 6.00\n6 = 22.00\n7 = 150.00\n8 = 2000.00\n9 = 25000.00\n\n[pays.10]\n0 = 2.00\n4 = 1.50\n5 = 3.50\n6 = 14.00\n7 = 90.00\n8 = 750.00\n9 = 10000.00\n10 = 50000.00\n\n[pays.11]\n0 = 2.00\n4 = 1.00\n5 = 2.50\n6 = 7.00\n7 = 37.00\n8 = 300.00\n9 = 3000.00\n10 = 50000.00\n11 = 100000.00\n\n[pays.12]\n0 = 3.00\n4 = 1.00\n5 = 2.00\n6 = 4.80\n7 = 16.00\n8 = 100.00\n9 = 750.00\n10 = 8000.00\n11 = 50000.00\n12 = 100000.00\n\n[pays.13]\n0 = 5.00\n5 = 1.50\n6 = 3.50\n7 = 12.00\n8 = 70.00\n9 = 400.00\n10 = 5000.00\n11 = 25000.00\n12 = 50000.00\n13 = 100000.00\n\n[pays.14]\n0 = 8.00\n5 = 1.00\n6 = 2.00\n7 = 6.00\n8 = 36.00\n9 = 200.00\n10 = 2000.00\n11 = 20000.00\n12 = 25000.00\n13 = 50000.00\n14 = 100000.00\n\n[pays.15]\n0 = 10.00\n5 = 1.00\n6 = 2.00\n7 = 5.00\n8 = 16.50\n9 = 80.00\n10 = 600.00\n11 = 5000.00\n12 = 20000.00\n13 = 25000.00\n14 = 50000.00\n15 = 100000.00\n\n[pays.16]\n0 = 15.00\n6 = 2.00\n7 = 4.50\n8 = 14.00\n9 = 49.00\n10 = 250.00\n11 = 2000.00\n12 = 15000.00\n13 = 20000.00\n14 = 25000.00\n15 = 50000.00\n16 = 100000.00\n\n[pays.17]\n0 = 20.00\n6 = 1.50\n7 = 3.00\n8 = 8.00\n9 = 30.00\n10 = 150.00\n11 = 1000.00\n12 = 8000.00\n13 = 15000.00\n14 = 20000.00\n15 = 25000.00\n16 = 50000.00\n17 = 100000.00\n\n[pays.18]\n0 = 30.00\n6 = 1.00\n7 = 2.00\n8 = 4.80\n9 = 20.00\n10 = 80.00\n11 = 600.00\n12 = 5000.00\n13 = 10000.00\n14 = 15000.00\n15 = 20000.00\n16 = 25000.00\n17 = 50000.00\n18 = 100000.00\n\n[pays.19]\n0 = 50.00\n6 = 1.00\n7 = 2.00\n8 = 3.50\n9 = 11.00\n10 = 44.00\n11 = 200.00\n12 = 1500.00\n13 = 7500.00\n14 = 10000.00\n15 = 15000.00\n16 = 20000.00\n17 = 25000.00\n18 = 50000.00\n19 = 100000.00\n\n[pays.20]\n0 = 75.00\n7 = 1.50\n8 = 3.00\n9 = 10.00\n10 = 34.00\n11 = 150.00\n12 = 1200.00\n13 = 5000.00\n14 = 7500.00\n15 = 10000.00\n16 = 15000.00\n17 = 20000.00\n18 = 25000.00\n19 = 50000.00\n20 = 100000.00\n	t
draw/759071fad005fdab5233/0	{"draw_id":"759071fad005fdab5233","state":"open","game":"keno80.v1","fingerprint":"b0353ba21cd9a2a5a9c20cd15369441fd81635d841b52a8d4d8252818015ae8e","currency":"EUR","price_minor":"25","commitment":"759071fad005fdab5233b66efcfd73edbbc468e79be2169a330c2092173341a3","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:33.612334Z","closes_at":"2027-01-02T15:27:33.488164Z","closed_at":null,"ticket_count":0,"sales_minor":"0","tickets_digest":null,"server_seed":null,"decided_at":null,"cancelled_because":null,"balls":null,"stages":[],"prizes_minor":null,"house_minor":null,"expected_minor":null,"finished_at":null}	t
list/759071fad005fdab5233/0000	[{"number":0,"cards":1,"key":"515c1046a9241c93","stake_minor":"25","picks":[7]},{"number":1,"cards":1,"key":"386dab960c62742d","stake_minor":"25","picks":[7]}]	t
draw/759071fad005fdab5233/1	{"draw_id":"759071fad005fdab5233","state":"closed","game":"keno80.v1","fingerprint":"b0353ba21cd9a2a5a9c20cd15369441fd81635d841b52a8d4d8252818015ae8e","currency":"EUR","price_minor":"25","commitment":"759071fad005fdab5233b66efcfd73edbbc468e79be2169a330c2092173341a3","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:33.612334Z","closes_at":"2027-01-02T15:27:33.488164Z","closed_at":"2027-01-02T15:17:36.715495Z","ticket_count":2,"sales_minor":"50","tickets_digest":"e4b0e65af439a8dc49525a490aab4611fff813a3aef5b55d246dacaf4fb0e82b","server_seed":"43ebe64382295fc4aef17248c587b1ce0367a44c663b5270cc22d2f9f1fe2914","decided_at":null,"cancelled_because":null,"balls":null,"stages":[],"prizes_minor":null,"house_minor":null,"expected_minor":null,"finished_at":null}	t
draw/759071fad005fdab5233/2	{"draw_id":"759071fad005fdab5233","state":"settled","game":"keno80.v1","fingerprint":"b0353ba21cd9a2a5a9c20cd15369441fd81635d841b52a8d4d8252818015ae8e","currency":"EUR","price_minor":"25","commitment":"759071fad005fdab5233b66efcfd73edbbc468e79be2169a330c2092173341a3","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:33.612334Z","closes_at":"2027-01-02T15:27:33.488164Z","closed_at":"2027-01-02T15:17:36.715495Z","ticket_count":2,"sales_minor":"50","tickets_digest":"e4b0e65af439a8dc49525a490aab4611fff813a3aef5b55d246dacaf4fb0e82b","server_seed":"43ebe64382295fc4aef17248c587b1ce0367a44c663b5270cc22d2f9f1fe2914","decided_at":"2027-01-02T15:17:36.863151Z","cancelled_because":null,"balls":[68,78,26,46,72,79,52,17,50,56,11,18,55,37,10,65,9,25,7,47],"stages":[],"prizes_minor":"192","house_minor":"-142","expected_minor":48.0,"finished_at":null}	t
draw/759071fad005fdab5233/3	{"draw_id":"759071fad005fdab5233","state":"settled","game":"keno80.v1","fingerprint":"b0353ba21cd9a2a5a9c20cd15369441fd81635d841b52a8d4d8252818015ae8e","currency":"EUR","price_minor":"25","commitment":"759071fad005fdab5233b66efcfd73edbbc468e79be2169a330c2092173341a3","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:33.612334Z","closes_at":"2027-01-02T15:27:33.488164Z","closed_at":"2027-01-02T15:17:36.715495Z","ticket_count":2,"sales_minor":"50","tickets_digest":"e4b0e65af439a8dc49525a490aab4611fff813a3aef5b55d246dacaf4fb0e82b","server_seed":"43ebe64382295fc4aef17248c587b1ce0367a44c663b5270cc22d2f9f1fe2914","decided_at":"2027-01-02T15:17:36.863151Z","cancelled_because":null,"balls":[68,78,26,46,72,79,52,17,50,56,11,18,55,37,10,65,9,25,7,47],"stages":[],"prizes_minor":"192","house_minor":"-142","expected_minor":48.0,"finished_at":"2027-01-02T15:17:37.352891Z"}	t
draw/fe3af8f9628962b2c23d/0	{"draw_id":"fe3af8f9628962b2c23d","state":"open","game":"hall90.v1","fingerprint":"e072c74d4285df4421c6ea3cd41d8561c7e61284141196e946f3983320c3e0c7","currency":"EUR","price_minor":"25","commitment":"fe3af8f9628962b2c23d6e5b3f27ddead3c2c22e2941f42dd4c3e2e29d706d59","beacon":null,"schedule":null,"opened_at":"2027-01-02T15:17:41.246103Z","closes_at":"2027-01-02T15:18:11.102281Z","closed_at":null,"ticket_count":0,"sales_minor":"0","tickets_digest":null,"server_seed":null,"decided_at":null,"cancelled_because":null,"balls":null,"stages":[],"prizes_minor":null,"house_minor":null,"expected_minor":null,"finished_at":null}	t
\.


COPY public.draw_totals (game, currency, draws, tickets, sales_minor, prizes_minor, expected_minor) FROM stdin;
hall90.v1	EUR	1	3	75	72	72
keno80.v1@draws	EUR	1	2	50	192	48
\.


COPY public.draws (draw_id, step, commitment, opened_at, due_at) FROM stdin;
b59ff3b2b3e81ae81785	3	\\xb59ff3b2b3e81ae817854d6665ea946c667f2f9abbb317c30f685eac3d209b13	2027-01-02 15:17:18.597329+00	2027-01-02 15:17:21.327877+00
759071fad005fdab5233	3	\\x759071fad005fdab5233b66efcfd73edbbc468e79be2169a330c2092173341a3	2027-01-02 15:17:33.612334+00	2027-01-02 15:17:36.863151+00
fe3af8f9628962b2c23d	0	\\xfe3af8f9628962b2c23d6e5b3f27ddead3c2c22e2941f42dd4c3e2e29d706d59	2027-01-02 15:17:41.246103+00	2027-01-02 15:18:11.102281+00
\.


COPY public.erasures (entry_id, transaction_id) FROM stdin;
d349c1d8-1dc0-4cad-bb15-276880faa670	916
\.


COPY public.games (id, fingerprint, definition, first_used_at) FROM stdin;
bingo75.v1	7f8802745be294b90fd9856e479fe2d1615101170115f06174170f6c7c4132c4	id = "bingo75.v1"\nkind = "bingo"\ndraws = 38\n\n[pays]\n1 = 1.50\n2 = 4.00\n3 = 12.00\n4 = 30.00\n5 = 100.00\n6 = 200.00\n7 = 500.00\n	2027-01-02 15:17:04.372196+00
house-keno.v1	350b4b7575e06913b11c4545d92ddb451599fa3b69988b45ce060b09d10a1385	id = "house-keno.v1"\nkind = "keno"\nballs = 40\ndraws = 10\n\n[pays.1]\n1 = 3.80\n	2027-01-02 15:17:16.732933+00
keno80.v1	b0353ba21cd9a2a5a9c20cd15369441fd81635d841b52a8d4d8252818015ae8e	id = "keno80.v1"\nkind = "keno"\nballs = 80\ndraws = 20\n\n[pays.1]\n1 = 3.87\n\n[pays.2]\n1 = 1.00\n2 = 9.75\n\n[pays.3]\n2 = 2.50\n3 = 44.75\n\n[pays.4]\n2 = 1.50\n3 = 8.25\n4 = 95.00\n\n[pays.5]\n2 = 1.00\n3 = 3.10\n4 = 20.00\n5 = 300.00\n\n[pays.6]\n3 = 2.00\n4 = 10.50\n5 = 90.00\n6 = 1000.00\n\n[pays.7]\n3 = 1.50\n4 = 5.00\n5 = 23.00\n6 = 250.00\n7 = 2500.00\n\n[pays.8]\n3 = 1.00\n4 = 2.30\n5 = 10.00\n6 = 75.00\n7 = 1000.00\n8 = 10000.00\n\n[pays.9]\n3 = 1.00\n4 = 2.00\n5 = 6.00\n6 = 22.00\n7 = 150.00\n8 = 2000.00\n9 = 25000.00\n\n[pays.10]\n0 = 2.00\n4 = 1.50\n5 = 3.50\n6 = 14.00\n7 = 90.00\n8 = 750.00\n9 = 10000.00\n10 = 50000.00\n\n[pays.11]\n0 = 2.00\n4 = 1.00\n5 = 2.50\n6 = 7.00\n7 = 37.00\n8 = 300.00\n9 = 3000.00\n10 = 50000.00\n11 = 100000.00\n\n[pays.12]\n0 = 3.00\n4 = 1.00\n5 = 2.00\n6 = 4.80\n7 = 16.00\n8 = 100.00\n9 = 750.00\n10 = 8000.00\n11 = 50000.00\n12 = 100000.00\n\n[pays.13]\n0 = 5.00\n5 = 1.50\n6 = 3.50\n7 = 12.00\n8 = 70.00\n9 = 400.00\n10 = 5000.00\n11 = 25000.00\n12 = 50000.00\n13 = 100000.00\n\n[pays.14]\n0 = 8.00\n5 = 1.00\n6 = 2.00\n7 = 6.00\n8 = 36.00\n9 = 200.00\n10 = 2000.00\n11 = 20000.00\n12 = 25000.00\n13 = 50000.00\n14 = 100000.00\n\n[pays.15]\n0 = 10.00\n5 = 1.00\n6 = 2.00\n7 = 5.00\n8 = 16.50\n9 = 80.00\n10 = 600.00\n11 = 5000.00\n12 = 20000.00\n13 = 25000.00\n14 = 50000.00\n15 = 100000.00\n\n[pays.16]\n0 = 15.00\n6 = 2.00\n7 = 4.50\n8 = 14.00\n9 = 49.00\n10 = 250.00\n11 = 2000.00\n12 = 15000.00\n13 = 20000.00\n14 = 25000.00\n15 = 50000.00\n16 = 100000.00\n\n[pays.17]\n0 = 20.00\n6 = 1.50\n7 = 3.00\n8 = 8.00\n9 = 30.00\n10 = 150.00\n11 = 1000.00\n12 = 8000.00\n13 = 15000.00\n14 = 20000.00\n15 = 25000.00\n16 = 50000.00\n17 = 100000.00\n\n[pays.18]\n0 = 30.00\n6 = 1.00\n7 = 2.00\n8 = 4.80\n9 = 20.00\n10 = 80.00\n11 = 600.00\n12 = 5000.00\n13 = 10000.00\n14 = 15000.00\n15 = 20000.00\n16 = 25000.00\n17 = 50000.00\n18 = 100000.00\n\n[pays.19]\n0 = 50.00\n6 = 1.00\n7 = 2.00\n8 = 3.50\n9 = 11.00\n10 = 44.00\n11 = 200.00\n12 = 1500.00\n13 = 7500.00\n14 = 10000.00\n15 = 15000.00\n16 = 20000.00\n17 = 25000.00\n18 = 50000.00\n19 = 100000.00\n\n[pays.20]\n0 = 75.00\n7 = 1.50\n8 = 3.00\n9 = 10.00\n10 = 34.00\n11 = 150.00\n12 = 1200.00\n13 = 5000.00\n14 = 7500.00\n15 = 10000.00\n16 = 15000.00\n17 = 20000.00\n18 = 25000.00\n19 = 50000.00\n20 = 100000.00\n	2027-01-02 15:17:16.797341+00
keno40-low.v1	1ee7e0f45718bf2caa16f220f9030724407b31c29095bd1233c384c965a72d00	id = "keno40-low.v1"\nkind = "keno"\nballs = 40\ndraws = 10\nscheme = "stake"\n\n[pays.1]\n0 = 0.65\n1 = 1.92\n\n[pays.2]\n1 = 1.91\n2 = 4.00\n\n[pays.3]\n1 = 0.84\n2 = 2.59\n3 = 20.00\n\n[pays.4]\n1 = 0.55\n2 = 1.40\n3 = 7.20\n4 = 60.00\n\n[pays.5]\n2 = 1.55\n3 = 3.80\n4 = 18.50\n5 = 150.00\n\n[pays.6]\n2 = 1.17\n3 = 2.30\n4 = 8.30\n5 = 43.00\n6 = 300.00\n\n[pays.7]\n2 = 0.96\n3 = 1.65\n4 = 4.60\n5 = 17.50\n6 = 84.00\n7 = 500.00\n\n[pays.8]\n2 = 0.83\n3 = 1.31\n4 = 3.00\n5 = 8.90\n6 = 32.00\n7 = 140.00\n8 = 700.00\n\n[pays.9]\n2 = 0.75\n3 = 1.04\n4 = 2.21\n5 = 5.50\n6 = 16.50\n7 = 57.00\n8 = 220.00\n9 = 1000.00\n\n[pays.10]\n2 = 0.55\n3 = 0.80\n4 = 1.70\n5 = 4.40\n6 = 14.00\n7 = 51.00\n8 = 210.00\n9 = 1000.00\n10 = 1000.00\n	2027-01-02 15:17:27.869436+00
\.


COPY public.late_bets (source_partition, source_epoch, source_offset, decided_at, raw) FROM stdin;
\.


COPY public.monitor_cursors (partition, source_epoch, source_offset) FROM stdin;
1	0	14
0	0	20
\.


COPY public.monitor_progress (only_row, passed_at, adjustment_serial) FROM stdin;
t	2027-01-02 15:17:42.232236+00	1
\.


COPY public.nonce_gaps (commitment, nonce, wallet_id, game, client_seed, picks, found_at, examined) FROM stdin;
\.


COPY public.operator_log (id, serial, at, by, reason, action, subject, before, after) FROM stdin;
4b43c54c-f526-4077-852a-cdd09d28b970	1	2027-01-02 15:17:07.059269+00	operator	a faulty release	replay	{"run_id":1}	\N	{"scope":{"since":null,"until":null,"partitions":[],"from_offset":null,"to_offset":null,"wallet_id":null,"player_id":null,"game":null,"archive":null,"since_backup":false,"skip_archived":false},"permissions":{"by":"operator","reason":"a faulty release","claw_back":true,"acknowledge_loss":false,"resend_to":null,"resend_rejections_to":null,"trust_ledger":false}}
807229d5-47ff-4d58-a876-5fb0736d6c76	2	2027-01-02 15:17:07.295156+00	operator	a faulty release	replay finished	{"run_id":1}	{"differences":{"overpaid":1}}	{"mended":{"overpaid":1},"net_minor":{"EUR":"-102"},"resent":0,"notes":[]}
49d44354-af6e-41a0-a14c-b5318e1fb0b6	3	2027-01-02 15:17:12.265056+00	operator	a mistaken stake	void	{"run_id":2}	\N	{"since_backup":false,"skip_archived":false,"bet_ids":["bob-2"],"payouts_only":false}
e40084a9-2783-499f-9378-c4e116244b33	4	2027-01-02 15:17:12.500534+00	operator	a mistaken stake	void finished	{"run_id":2}	{"stake_minor":{"EUR":"102"},"paid_minor":{"EUR":"0"},"voided_before":0}	{"voided":1,"unproven":0,"net_minor":{"EUR":"102"},"run_id":2,"reaches_archive":false}
0c422dc4-85bc-42dd-b676-18a10ab3709e	5	2027-01-02 15:17:15.750206+00	operator	not given	archive	{"run_id":3,"to":"<place of the archive>","archive_id":"1df1663c-1200-42a9-aba9-a1c6516eb2aa"}	\N	{"before":"2027-01-02T15:17:15.113346+00:00"}
c17c5168-e464-4383-b9a1-f1141c44ddcc	6	2027-01-02 15:17:16.374027+00	operator	not given	archive finished	{"run_id":3}	\N	{"verdicts":10,"last_segments":["p0000-e000-000000000000000","p0001-e000-000000000000000"]}
efcc24c0-7609-4191-b959-f66e93c73305	7	2027-01-02 15:17:20.858599+00	operator	sold out	draws close	{"draw_id":"b59ff3b2b3e81ae81785","game":"hall90.v1"}	\N	\N
bc758792-6c89-4838-b15d-9a487b9d2653	8	2027-01-02 15:17:23.770708+00	operator	not given	archive	{"run_id":4,"to":"<place of the archive>","archive_id":"1df1663c-1200-42a9-aba9-a1c6516eb2aa"}	\N	{"before":"2027-01-02T15:17:23.368114+00:00"}
baf39fcb-c319-4e48-9de3-4147d33e3b7b	9	2027-01-02 15:17:24.247572+00	operator	not given	archive finished	{"run_id":4}	\N	{"verdicts":10,"last_segments":["p0000-e000-000000000000007","p0001-e000-000000000000003"]}
65e81547-e1c6-4b83-afb4-1220d7ef7cb6	10	2027-01-02 15:17:25.602318+00	operator	under review	games close	{"game":"keno40-low.v1","wallet_id":null}	{"closed":false}	{"closed":true}
2647237e-a15f-4d38-a8ae-5dc2f325e7b9	11	2027-01-02 15:17:26.961419+00	operator	the licence	limits set	{"currency":"EUR","wallet_id":null,"game":null}	\N	{"min_stake_minor":null,"max_stake_minor":"5000","max_win_minor":null}
db63e512-ca78-45fd-b6b6-2e8bf0a26a5a	12	2027-01-02 15:17:30.061396+00	operator	a mistaken stake	void	{"run_id":5}	\N	{"since_backup":false,"skip_archived":false,"bet_ids":["ann-7"],"payouts_only":false}
9fa5df43-464e-4e9c-9deb-e7ae7d1b5bf8	13	2027-01-02 15:17:30.229625+00	operator	a mistaken stake	void finished	{"run_id":5}	{"stake_minor":{"EUR":"107"},"paid_minor":{"EUR":"0"},"voided_before":0}	{"voided":1,"unproven":0,"net_minor":{"EUR":"107"},"run_id":5,"reaches_archive":false}
e637080c-9ca3-4dd0-845a-ed6cea49594c	16	2027-01-02 15:17:36.598945+00	operator	sold out	draws close	{"draw_id":"759071fad005fdab5233","game":"keno80.v1"}	\N	\N
d349c1d8-1dc0-4cad-bb15-276880faa670	17	2027-01-02 15:17:39.088516+00	operator	she asked	erase	{"run_id":7,"wallet_id":"main","pseudonym":"erased-bae06ec254a8dae5e4f57e67550e5fc7"}	\N	{"seeds_until":"2027-01-02T15:17:39.066356+00:00","marks":{"0":[0,19],"1":[0,14]}}
cec8af7d-0c39-4009-aa5a-aa8ee5acbd5b	14	2027-01-02 15:17:31.800577+00	operator	erased-bae06ec254a8dae5e4f57e67550e5fc7 rang	void	{"run_id":6}	\N	{"player_id":"erased-bae06ec254a8dae5e4f57e67550e5fc7","since_backup":false,"skip_archived":false,"bet_ids":["eve-3"],"payouts_only":false}
89e34c07-ac03-45d5-812d-255db4d6642d	15	2027-01-02 15:17:31.967057+00	operator	erased-bae06ec254a8dae5e4f57e67550e5fc7 rang	void finished	{"run_id":6}	{"stake_minor":{"EUR":"103"},"paid_minor":{"EUR":"154"},"voided_before":0}	{"voided":1,"unproven":0,"net_minor":{"EUR":"-51"},"run_id":6,"reaches_archive":false}
bf373c84-f35b-428d-9b7c-c18b5c75dd10	18	2027-01-02 15:17:39.331955+00	operator	she asked	erase finished	{"run_id":7}	\N	{"pseudonym":"erased-bae06ec254a8dae5e4f57e67550e5fc7"}
\.


COPY public.partitions (partition, topic_id, epoch, recorded, announced, outputs_id, outputs_original, payouts_position, rejected_position, repeats, mending, claim, announcer, ticket) FROM stdin;
0	<id of bets>	0	20	20	<id of payouts>+<id of rejected>	t	23	10	0	f	\N	\N	1/1
1	<id of bets>	0	15	15	<id of payouts>+<id of rejected>	t	18	2	0	f	\N	\N	2/1
\.


COPY public.quarantine (run_id, source_partition, source_epoch, source_offset, from_table, content, transaction_id) FROM stdin;
\.


COPY public.refunded_rounds (commitment, nonce, client_seed) FROM stdin;
\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	8	chosen-by-ann
\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	21	chosen-by-bob
\.


COPY public.rejection_totals (partition, reason, rejections, rejections_taken_back) FROM stdin;
0	bet_id_conflict	1	0
0	unknown_game	1	0
0	malformed	1	0
0	cancelled	1	0
0	seed_revealed	1	0
0	stake_out_of_range	1	0
1	game_disabled	1	0
\.


COPY public.replay_runs (run_id, run_by, reason, arguments, started_at, finished_at, summary) FROM stdin;
1	operator	a faulty release	{"scope": {"game": null, "since": null, "until": null, "archive": null, "player_id": null, "to_offset": null, "wallet_id": null, "partitions": [], "from_offset": null, "since_backup": false, "skip_archived": false}, "permissions": {"by": "operator", "reason": "a faulty release", "claw_back": true, "resend_to": null, "trust_ledger": false, "acknowledge_loss": false, "resend_rejections_to": null}}	2027-01-02 15:17:07.04299+00	2027-01-02 15:17:07.294121+00	{"notes": [], "mended": {"overpaid": 1}, "resent": 0, "run_id": 1, "checked": 5, "largest": [{"game": "bingo75.v1", "kind": "overpaid", "epoch": 0, "bet_id": "ann-2", "detail": "", "mended": true, "offset": 1, "currency": "EUR", "partition": 0, "player_id": "ann", "wallet_id": "main", "owed_minor": "-102", "ledger_minor": "102", "expected_minor": "0", "announced_minor": "102"}], "unbacked": 0, "left_held": [], "net_minor": {"EUR": "-102"}, "unverified": 0, "differences": {"overpaid": 1}, "net_minor_by_kind": {"overpaid": {"EUR": "-102"}}}
2	operator	a mistaken stake	{"bet_ids": ["bob-2"], "payouts_only": false, "since_backup": false, "skip_archived": false}	2027-01-02 15:17:12.255092+00	2027-01-02 15:17:12.500194+00	{"run_id": 2, "voided": 1, "unproven": 0, "net_minor": {"EUR": "102"}, "paid_minor": {"EUR": "0"}, "stake_minor": {"EUR": "102"}, "voided_before": 0, "reaches_archive": false}
3	operator	not given	{"before": "2027-01-02T15:17:15.113346+00:00", "command": "archive"}	2027-01-02 15:17:15.749372+00	2027-01-02 15:17:16.373626+00	{"run_id": null, "waiting": 0, "verdicts": 10, "size_bytes": 35220}
4	operator	not given	{"before": "2027-01-02T15:17:23.368114+00:00", "command": "archive"}	2027-01-02 15:17:23.769162+00	2027-01-02 15:17:24.247227+00	{"run_id": null, "waiting": 0, "verdicts": 10, "size_bytes": 22311}
5	operator	a mistaken stake	{"bet_ids": ["ann-7"], "payouts_only": false, "since_backup": false, "skip_archived": false}	2027-01-02 15:17:30.045618+00	2027-01-02 15:17:30.229155+00	{"run_id": 5, "voided": 1, "unproven": 0, "net_minor": {"EUR": "107"}, "paid_minor": {"EUR": "0"}, "stake_minor": {"EUR": "107"}, "voided_before": 0, "reaches_archive": false}
6	operator	erased-bae06ec254a8dae5e4f57e67550e5fc7 rang	{"bet_ids": ["eve-3"], "player_id": "erased-bae06ec254a8dae5e4f57e67550e5fc7", "payouts_only": false, "since_backup": false, "skip_archived": false}	2027-01-02 15:17:31.782892+00	2027-01-02 15:17:31.965832+00	{"run_id": 6, "voided": 1, "unproven": 0, "net_minor": {"EUR": "-51"}, "paid_minor": {"EUR": "154"}, "stake_minor": {"EUR": "103"}, "voided_before": 0, "reaches_archive": false}
7	operator	she asked	{"command": "erase"}	2027-01-02 15:17:39.085056+00	2027-01-02 15:17:39.330856+00	{"seeds": 1, "alarms": 0, "verdicts": 2, "adjustments": 1, "archived_verdicts": 3}
\.


COPY public.rtp_bucket_sums (span, starts_at, game, currency, buckets, damaged, rounds, stake_minor, payout_minor, expected_minor, variance) FROM stdin;
minute	2027-01-02 15:17:00+00	keno80.v1	JPY	1	0	1	104	0	100.428369099255	681653.918726802
all	-infinity	keno80.v1	JPY	1	0	1	104	0	100.428369099255	681653.918726802
hour	2027-01-02 15:00:00+00	keno80.v1	JPY	1	0	1	104	0	100.428369099255	681653.918726802
minute	2027-01-02 15:17:00+00	house-keno.v1	EUR	1	0	1	105	0	99.75	29850.1875
all	-infinity	house-keno.v1	EUR	1	0	1	105	0	99.75	29850.1875
hour	2027-01-02 15:00:00+00	house-keno.v1	EUR	1	0	1	105	0	99.75	29850.1875
minute	2027-01-02 15:17:00+00	bingo75.v1	EUR	1	0	14	1454	1889	1404.326161458970	1611545.442597550
all	-infinity	bingo75.v1	EUR	1	0	14	1454	1889	1404.326161458970	1611545.442597550
hour	2027-01-02 15:00:00+00	bingo75.v1	EUR	1	0	14	1454	1889	1404.326161458970	1611545.442597550
\.


COPY public.rtp_buckets (span, starts_at, wallet_id, game, currency, rounds, stake_minor, payout_minor, expected_minor, variance) FROM stdin;
all	-infinity	main	keno80.v1	JPY	1	104	0	100.42836909925518	681653.9187268018
hour	2027-01-02 15:00:00+00	main	keno80.v1	JPY	1	104	0	100.42836909925518	681653.9187268018
minute	2027-01-02 15:17:00+00	main	keno80.v1	JPY	1	104	0	100.42836909925518	681653.9187268018
minute	2027-01-02 15:17:00+00	main	house-keno.v1	EUR	1	105	0	99.75	29850.1875
all	-infinity	main	house-keno.v1	EUR	1	105	0	99.75	29850.1875
hour	2027-01-02 15:00:00+00	main	house-keno.v1	EUR	1	105	0	99.75	29850.1875
minute	2027-01-02 15:17:00+00	main	bingo75.v1	EUR	14	1454	1889	1404.326161458965	1611545.4425975455
hour	2027-01-02 15:00:00+00	main	bingo75.v1	EUR	14	1454	1889	1404.326161458965	1611545.4425975455
all	-infinity	main	bingo75.v1	EUR	14	1454	1889	1404.326161458965	1611545.4425975455
\.


COPY public.rtp_total_sums (partition, game, currency, spots, outcome_count, damaged, rounds, stake_minor, payout_minor, rounding_nano, rounds_taken_back, stake_taken_back_minor, payout_taken_back_minor) FROM stdin;
0	bingo75.v1	EUR	0	3	0	1	104	1248	0	0	0	0
1	bingo75.v1	EUR	0	0	0	3	306	0	285966402	0	0	0
1	keno80.v1	JPY	5	1	0	1	104	0	33574021	0	0	0
1	house-keno.v1	EUR	1	0	0	1	105	0	0	0	0	0
0	bingo75.v1	EUR	0	0	0	6	616	0	571932804	0	0	102
0	bingo75.v1	EUR	0	1	0	2	207	310	142983201	0	0	0
1	bingo75.v1	EUR	0	1	0	2	221	331	142983201	0	0	0
\.


COPY public.rtp_totals (partition, wallet_id, game, currency, spots, outcome_count, rounds, stake_minor, payout_minor, rounding_nano, rounds_taken_back, stake_taken_back_minor, payout_taken_back_minor) FROM stdin;
0	main	bingo75.v1	EUR	0	3	1	104	1248	0	0	0	0
1	main	bingo75.v1	EUR	0	0	3	306	0	285966402	0	0	0
1	main	keno80.v1	JPY	5	1	1	104	0	33574021	0	0	0
1	main	house-keno.v1	EUR	1	0	1	105	0	0	0	0	0
0	main	bingo75.v1	EUR	0	0	6	616	0	571932804	0	0	102
0	main	bingo75.v1	EUR	0	1	2	207	310	142983201	0	0	0
1	main	bingo75.v1	EUR	0	1	2	221	331	142983201	0	0	0
\.


COPY public.rtp_trail (wallet_id, game, currency, rounds, observed_rtp, expected_rtp, tolerance) FROM stdin;
main	bingo75.v1	EUR	1	0	0.9652074520239224	6.3960161253492975
main	bingo75.v1	EUR	2	0.5024630541871922	0.9659187765374163	4.5228826364572
main	bingo75.v1	EUR	3	0.3333333333333333	0.9656885965557974	3.69294864587939
main	bingo75.v1	EUR	4	3.292682926829268	0.9659256482519895	3.19831351799718
main	bingo75.v1	EUR	5	2.6418786692759295	0.9657836955728607	2.8606545113533777
	bingo75.v1	EUR	1	0	0.9652074520239224	6.3960161253492975
	bingo75.v1	EUR	2	0.5024630541871922	0.9659187765374163	4.5228826364572
	bingo75.v1	EUR	3	0.3333333333333333	0.9656885965557974	3.69294864587939
	bingo75.v1	EUR	4	3.292682926829268	0.9659256482519895	3.19831351799718
	bingo75.v1	EUR	5	2.6418786692759295	0.9657836955728607	2.8606545113533777
main	bingo75.v1	EUR	6	2.0392156862745097	0.9656885965557974	2.611393293885165
main	bingo75.v1	EUR	7	1.7478991596638656	0.9658221009451363	2.4176743008300754
main	bingo75.v1	EUR	8	1.7165644171779142	0.9657459297291332	2.261515304239209
	bingo75.v1	EUR	6	2.0392156862745097	0.9656885965557975	2.611393293885165
	bingo75.v1	EUR	7	1.7478991596638656	0.9658221009451365	2.417674300830076
	bingo75.v1	EUR	8	1.7165644171779142	0.9657459297291332	2.2615153042392095
main	bingo75.v1	EUR	9	1.525627044711014	0.9658435024121297	2.1321748929065407
main	bingo75.v1	EUR	10	1.3715686274509804	0.9657820496283347	2.02275339458308
	bingo75.v1	EUR	9	1.525627044711014	0.9658435024121301	2.1321748929065407
	bingo75.v1	EUR	10	1.3715686274509804	0.9657820496283351	2.02275339458308
main	keno80.v1	JPY	1	0	0.9656573951851459	15.559824703454295
	keno80.v1	JPY	1	0	0.9656573951851459	15.559824703454295
main	house-keno.v1	EUR	1	0	0.95	3.22507860369325
	house-keno.v1	EUR	1	0	0.95	3.22507860369325
main	bingo75.v1	EUR	11	1.241348713398403	0.9657350328651327	1.9287955410378586
main	bingo75.v1	EUR	12	1.2626016260162602	0.9656931552422627	1.8466572352648318
main	bingo75.v1	EUR	13	1.2811094452773613	0.9657656568105133	1.774212505058376
main	bingo75.v1	EUR	14	1.2991746905089407	0.9658364246622868	1.7112479583434828
	bingo75.v1	EUR	11	1.241348713398403	0.9657350328651323	1.9287955410378577
	bingo75.v1	EUR	12	1.2626016260162602	0.9656931552422624	1.8466572352648314
	bingo75.v1	EUR	13	1.2811094452773613	0.965765656810513	1.7742125050583755
	bingo75.v1	EUR	14	1.2991746905089407	0.9658364246622866	1.7112479583434825
\.


COPY public.schema_migrations (version, name, applied_at, oldest_release) FROM stdin;
1	0001_ledger.sql	2027-01-02 15:16:59.075157+00	\N
2	0002_replay.sql	2027-01-02 15:16:59.075157+00	\N
3	0003_monitor.sql	2027-01-02 15:16:59.075157+00	\N
4	0004_trigger_path.sql	2027-01-02 15:16:59.075157+00	\N
4	0005_seed_proofs.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0006_taken_back.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0007_claims.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0008_sums.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0009_contract_2.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0010_history.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0011_refunded_rounds.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0012_wallet_figures.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0013_operator_log.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0015_erasures.sql	2027-01-02 15:16:59.075157+00	9ac318a
4	0016_draws.sql	2027-01-02 15:16:59.075157+00	9ac318a
14	0014_archive.sql	2027-01-02 15:16:59.075157+00	one that has `archive`
\.


COPY public.seed_marks (partition, topic_id, "position", proved) FROM stdin;
0	<id of seeds>	11	11
\.


COPY public.seeds (commitment, wallet_id, player_id, key_id, sealed, created_at, revealed_at, imported, origin_proof, reveal_proof) FROM stdin;
\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	main	ann	d63cc6daa220612f	\\x98c31f4d46633c9765ac87826e6c1a788be25dc57a56a5a5ca54694719286e95b9df6f4f9fecdbbd4e5743120351105de683aaba938fd619c68da172d7f4498f968f75123bfbe06127531b5acf7c611295f641ff531acc7377df33f0	2027-01-02 15:17:00.988963+00	\N	t	\\x2ecd73fa3d076579fb086900f2cb274bcec93550bf6a2722dd531a885fd0caff	\N
\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	main	bob	d63cc6daa220612f	\\xb4ee402b629252fc101a73307b43d370a88548a42e18478834d60810c48041db87e5e53d5179cabe0c07494bfa5ec31deba0e4428315a42bc311b4c5df0f815352136c2d9bf02e0fcc798d8a4f8a5468cf7e708e81ec7db0246c0775	2027-01-02 15:17:00.988963+00	\N	t	\\x4c6bda1033d45315ad386fe6bece08d21d68144ad0be270f21bbf74e2124bdee	\N
\\x97bea218c5067b40affeda7db41335e0d9e8a515d8c91f7c818d1fabb6a81642	main	revealed	d63cc6daa220612f	\\x67dfa780fd48fa9546ff0be2f770971b6f7ca16501abb62d545c81d4bb391f3b6f39d43181867394365958b374fe1f321e1d3c709a30dd5fb28d00ecaceaefd15d98978d64346b77467c5aa4c2f27cfc2624ba2d44a1a6106a1d5e98	2027-01-02 15:17:00.988963+00	2027-01-02 15:17:13.379062+00	t	\\x2492f429a6625b258c10d7a1a644d27109f625a7523077950badb2ebb809b852	\\xe4be08a9a59cc366a207d853efd3b714a47aca09c58e1ee9851aa1f344251a88
\\xb59ff3b2b3e81ae817854d6665ea946c667f2f9abbb317c30f685eac3d209b13		draw	d63cc6daa220612f	\\x279dd805d011179394c2e103933670083b4a1bf2f7bdbe8564c383f6328bc5b53698096eb3225799a51633cdbb49a146996ead458ae7830aaf352d4184dd2fc8131ad4b614d543a0a32ee52020c85e71b264efee14e3f4128d3c7e79	2027-01-02 15:17:18.522455+00	2027-01-02 15:17:20.856402+00	f	\\x4a52b5d57402b5f0d481a06bbf7e9854f1355a4a0a8eb8b5c23df6b1fd18c7c8	\\xeaefc32142e3340ab4120c648684382c92f4285603ef2a4e4edae0a670bd534a
\\x759071fad005fdab5233b66efcfd73edbbc468e79be2169a330c2092173341a3		draw	d63cc6daa220612f	\\x6e2d5ad96547e6b54e55230cb29672a82ade6a6920a56621f1a18aa36ea31ba27fe3479104df93d96ed71491331071e1747a8347157563de18f6b4bbf424fc4995194f1ff61ef49afd2b93234aee2e56a609c5fe1a82a692922c2e79	2027-01-02 15:17:33.553925+00	2027-01-02 15:17:36.596817+00	f	\\xad2213ad4810346b545fc76390ac4c3f67cf03fcac04a4de540c1bfd37343415	\\x106f102fc07f521be9e3f1befc2182b593c0d1dbd17b210cfe184ae29457046a
\\x40b021d9267bc458589aa1f06e60d18fa0649eb0c6a027bc97ec1c4b67652652	main	erased-bae06ec254a8dae5e4f57e67550e5fc7	d63cc6daa220612f	\\x7de0d6d8e60b2222f24cf0868d474e3bc4d0722b20335e29046ba6c7194a8333d71b5d9499e6f17b77f03a52543df465c3ed4740994ab6495eb8aed1c304dfc39b0f1f5705e86325d1702f76228b2f324643c2b626ccbdbd932ac6d3	2027-01-02 15:17:00.988963+00	2027-01-02 15:17:39.076747+00	t	\\x56294151fb50131a14171bc5d24046048a3105a6cc0299b170d1e791bebb7cb0	\\x7e66efa2dc3120a9430b9eb4dad31dd5c29ebf961166a63fbf3e13c4eadfe9c2
\\xfe3af8f9628962b2c23d6e5b3f27ddead3c2c22e2941f42dd4c3e2e29d706d59		draw	d63cc6daa220612f	\\x754abb8b4b6335bb01db27eab3621706250f9bf70292c21b80dccb86b2470814c80e8b958c66ec4d3a87d6332ff93608fb721b5947cea2aeecc99e40b7104eca71482e3c2eb1d44b9438dfe85ec240926a1b106249986734c8352b7e	2027-01-02 15:17:41.183542+00	\N	f	\\xedc1230f74a96a4709e48bc3acca02dd16fbd0dba46f65b7d6ad4106d4d427f2	\N
\.


COPY public.settlement_lines (source_offset, source_partition, source_epoch, line, wallet_id, bet_id) FROM stdin;
15	0	0	2	main	eve-3
16	0	0	7	main	eve-4
10	1	0	5	main	bob-20
\.


COPY public.tickets (bet_id, wallet_id, player_id, draw_id, number, cards, stake_minor, source_partition, fingerprint, entry, event, acknowledged) FROM stdin;
ann-fe3af8f9628962b2c23d	main	ann	fe3af8f9628962b2c23d	0	1	25	0	c786a7d0b5fda922bd5040907ec2cbcb	{"number":0,"cards":1,"key":"515c1046a9241c93","stake_minor":"25"}	{"type":"accepted","event_id":"1d2573bfef5b59b85f43fae3fb06590f","wallet_id":"main","bet_id":"ann-fe3af8f9628962b2c23d","player_id":"ann","game":"hall90.v1","currency":"EUR","stake_minor":"25","draw_id":"fe3af8f9628962b2c23d","server_seed_hash":"fe3af8f9628962b2c23d6e5b3f27ddead3c2c22e2941f42dd4c3e2e29d706d59","client_seed":"chosen-by-ann","nonce":0,"cards":[[[4,21,30,57,81],[27,45,67,73,83],[5,19,33,75,86]]],"source":{"partition":0,"offset":19},"accepted_at":"2027-01-02T15:17:41.748836Z","funding":"cash"}	t
bob-fe3af8f9628962b2c23d	main	bob	fe3af8f9628962b2c23d	1	1	25	1	9c8bd01eacb64e3a25528726ae27c781	{"number":1,"cards":1,"key":"386dab960c62742d","stake_minor":"25"}	{"type":"accepted","event_id":"25148aa3d87f25b00deddcac2c64dc43","wallet_id":"main","bet_id":"bob-fe3af8f9628962b2c23d","player_id":"bob","game":"hall90.v1","currency":"EUR","stake_minor":"25","draw_id":"fe3af8f9628962b2c23d","server_seed_hash":"fe3af8f9628962b2c23d6e5b3f27ddead3c2c22e2941f42dd4c3e2e29d706d59","client_seed":"chosen-by-bob","nonce":1,"cards":[[[6,24,30,43,85],[8,13,28,45,56],[15,39,49,60,77]]],"source":{"partition":1,"offset":14},"accepted_at":"2027-01-02T15:17:42.274398Z","funding":"cash"}	t
\.


COPY public.unpublished_seeds (commitment) FROM stdin;
\.


COPY public.vault_keys (key_id, serial) FROM stdin;
d63cc6daa220612f	1
\.


COPY public.verdicts (source_offset, decided_at, placed_at, nonce, source_partition, source_epoch, pay100, outcome_count, event_id, wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor, commitment, client_seed, card, balls, lines, picks, hits, reason, detail, fingerprint, raw, round_id, funding, metadata, traceparent, draw_id) FROM stdin;
13	2027-01-02 15:17:27.765693+00	\N	7	0	0	0	0	\\xdf9fe97a17c5d5f28250ce7d9c2d3bef	main	ann-7	ann	bingo75.v1	EUR	107	0	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	chosen-by-ann	\\x0f122d34460c1022304503190036470b1a213341061b243a43	\\x311114034337460a011f26494b3e330b3c07041e1a3b1929222540363416061c0939241d0527	\\x	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
14	2027-01-02 15:17:27.765693+00	\N	8	0	0	\N	\N	\\xef1fbbe18d8b5db7088447483921d06b	main	ann-8	ann	bingo75.v1	EUR	5001	\N	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	\N	\N	\N	\N	\N	\N	stake_out_of_range	stake_minor must be from 1 to 5000 for this game and currency	6f65e3ec04715fcb9b5e73e12a23c2ba	\\x7b226265745f6964223a2022616e6e2d38222c202277616c6c65745f6964223a20226d61696e222c2022706c617965725f6964223a2022616e6e222c20227374616b655f6d696e6f72223a20353030312c202263757272656e6379223a2022455552222c20227365727665725f736565645f68617368223a202262353035373961316133303462653339353962663438613131306330356331653261393461633538353736333863363437343434303061653738316266656638222c2022636c69656e745f73656564223a202263686f73656e2d62792d616e6e222c20226e6f6e6365223a20387d	\N	\N	\N	\N	\N
10	2027-01-02 15:17:27.97253+00	\N	20	1	0	150	1	\\x172677ab31150821bd1ddf3d1364eb23	main	bob-20	bob	bingo75.v1	EUR	120	180	\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	chosen-by-bob	\\x041c2b2e480a172236450c1100394702122d323e0f1a203442	\\x0626310f4215220a3013493b022723043d4a2e1d0e0c122541162d3c1f434005370310321b47	\\x05	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
11	2027-01-02 15:17:27.97253+00	\N	21	1	0	\N	\N	\\xbbb1dd961a5198f89ab37fa4969a2b8a	main	bob-21	bob	keno40-low.v1	EUR	121	\N	\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	\N	\N	\N	\N	\N	\N	game_disabled	game has been disabled by the operator; offer another	92b8dbdcdcd2de13bd872b38de51f886	\\x7b226265745f6964223a2022626f622d3231222c202277616c6c65745f6964223a20226d61696e222c2022706c617965725f6964223a2022626f62222c20227374616b655f6d696e6f72223a203132312c202263757272656e6379223a2022455552222c20227365727665725f736565645f68617368223a202264373362373432623065316166663565653965613064393863313039396637383035366632653932643031313035386530336361376462383061643764383464222c2022636c69656e745f73656564223a202263686f73656e2d62792d626f62222c20226e6f6e6365223a2032312c202267616d65223a20226b656e6f34302d6c6f772e7631222c20227069636b73223a205b375d7d	\N	\N	\N	\N	\N
18	2027-01-02 15:17:37.022691+00	\N	0	0	0	387	1	\\xf127f6bbb5d836335a126d129174d9d5	main	ann-759071fad005fdab5233	ann	keno80.v1	EUR	25	96	\\x759071fad005fdab5233b66efcfd73edbbc468e79be2169a330c2092173341a3	chosen-by-ann	\N	\\x444e1a2e484f341132380b1237250a410919072f	\N	\\x07	\\x07	\N	\N	\N	\N	\N	cash	\N	\N	759071fad005fdab5233
13	2027-01-02 15:17:37.074932+00	\N	1	1	0	387	1	\\x1ae141c56d2acfba987bb263ef1d130a	main	bob-759071fad005fdab5233	bob	keno80.v1	EUR	25	96	\\x759071fad005fdab5233b66efcfd73edbbc468e79be2169a330c2092173341a3	chosen-by-bob	\N	\\x444e1a2e484f341132380b1237250a410919072f	\N	\\x07	\\x07	\N	\N	\N	\N	\N	cash	\N	\N	759071fad005fdab5233
15	2027-01-02 15:17:27.765693+00	\N	3	0	0	150	1	\\x1e9d964e602ccfbaf1e4cf158ab1e1e7	main	eve-3	erased-bae06ec254a8dae5e4f57e67550e5fc7	bingo75.v1	EUR	103	154	\\x40b021d9267bc458589aa1f06e60d18fa0649eb0c6a027bc97ec1c4b67652652		\\x05162c3c3e0d111f2e460a12003841081829373d0e1e223543	\\x12240a263201291c040537490b3b2c06193843154146312d18131d283c0f1b35100c2716364b	\\x02	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
16	2027-01-02 15:17:27.765693+00	\N	4	0	0	150	1	\\x98293ab1a0a0a90a894805635b7a042d	main	eve-4	erased-bae06ec254a8dae5e4f57e67550e5fc7	bingo75.v1	EUR	104	156	\\x40b021d9267bc458589aa1f06e60d18fa0649eb0c6a027bc97ec1c4b67652652		\\x0819213548021c27303e0a15002e400d172236490518203c46	\\x2a4b2015011b232e3136333e48270a081044243f0c3b45460b21301f050e2f4a342d07320422	\\x07	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N
\.


COPY public.wallet_choice (only_row, chosen_at, wallets_omitted, books_omitted) FROM stdin;
t	2027-01-02 15:17:41.167076+00	0	0
\.


COPY public.wallet_figures (wallet_id, game, currency, window_name, rounds, observed_rtp, expected_rtp, tolerance) FROM stdin;
main	bingo75.v1	EUR	all	14	1.2991746905089407	0.9658364246622868	1.7112479583434828
main	bingo75.v1	EUR	day	14	1.2991746905089407	0.9658364246622868	1.7112479583434828
main	house-keno.v1	EUR	all	1	0	0.95	3.22507860369325
main	house-keno.v1	EUR	day	1	0	0.95	3.22507860369325
main	keno80.v1	JPY	all	1	0	0.9656573951851459	15.559824703454295
main	keno80.v1	JPY	day	1	0	0.9656573951851459	15.559824703454295
\.


COPY public.watch_state (key, state) FROM stdin;
outcomes/bingo75.v1/main	\\x000000000000f03f
outcomes/bingo75.v1	\\x000000000000f03f
return/bingo75.v1	\\x00000000000000000000000000002c407fe154f6578037c035dc96f8a28437c078ec5249a29537c0af1c1ce43be037c0162351c9907d37c0e07a975fa77937c01b665e94c46c37c0dccd0b2a815637c000000000000000000000000000000000000000000000324004faebf1d7212940
player/bingo75.v1/main/EUR/revealed	\\x7362c87ff1f1a53f000000000000f03f1f15e13002a21a408877b847e395ed3f98e9102865eacc3fcee6da80895bb43f0000000000000000000000000000b03c000000000000b03c000000000000b03c
stake_dependence/bingo75.v1	\\x00000000000000000000000000002c402775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000144050b7357242551340
player/bingo75.v1/main/EUR/bob	\\xbe231ac79308a73f00000000000010404cfedf9b66c61a408777b847e395ed3f98e9102865eacc3fd0e6da80895bb43fa0e8aa94a5e5b73fa096ceec870def3fa9625e5d6d3eda3f000000000000d03c
stakes/bingo75.v1/EUR	\\x00000000000000000000000000002c4000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010400000000000002240000000000000f03f000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
outcomes/keno80.v1/main	\\x0000000000000000000000000000f03fb490086417a537c0f8f4dc0555a337c0e327224c129f37c0cd345941229337c09a482bfd946c37c070589514b9a737c0ef919e0b89a937c0ec8d1f9f1cae37c07fb1880c8bbc37c0b958167b820538c03c395e8a2fa337c07b54c1d66ba537c063bc4d4f3da637c01f40f80f5aa637c09bca4bbe66a637c09bca4bbe66a637c0afaa9acbb3a737c0bc51855400b037c03718c1a577a637c0bfc90e6be5a637c09bca4bbe66a637c09bca4bbe66a637c0c7f822532a9837c070121f8a26b737c021ea424011a237c025a6a2b4b7ab37c02e9eff0dc8a537c01e6cba902ca737c0000000000000000000000000000000000000000000000000000000000000000000000000000000002c09e2970d7fd73f0000000000000000271ae73c0522453f
player/keno80.v1/main/JPY/bob	\\x5182eaacb09f873f000000000000f03f19f1c81140cd1a40000000000000000000000000000000000000000000000000a82e9c5d41d9cf3f000000000000000000000000000000000000000000000000
return/bingo75.v1/main	\\x00000000000000000000000000002c407fe154f6578037c035dc96f8a28437c078ec5249a29537c0af1c1ce43be037c0162351c9907d37c0e07a975fa77937c01b665e94c46c37c0dccd0b2a815637c000000000000000000000000000000000000000000000324004faebf1d7212940
player/bingo75.v1/main/EUR/ann	\\x6d7a6f9a2dd3a33f0000000000001440cfc73cd062b51a4000000000000000004850f520f339b03f15e6b24027baea3fc61ebbd17a27d03f0000000000000000c01ae9c35155ab3fffffffffffffcf3c
outcomes/keno80.v1	\\x0000000000000000000000000000f03fb490086417a537c0f8f4dc0555a337c0e327224c129f37c0cd345941229337c09a482bfd946c37c070589514b9a737c0ef919e0b89a937c0ec8d1f9f1cae37c07fb1880c8bbc37c0b958167b820538c03c395e8a2fa337c07b54c1d66ba537c063bc4d4f3da637c01f40f80f5aa637c09bca4bbe66a637c09bca4bbe66a637c0afaa9acbb3a737c0bc51855400b037c03718c1a577a637c0bfc90e6be5a637c09bca4bbe66a637c09bca4bbe66a637c0c7f822532a9837c070121f8a26b737c021ea424011a237c025a6a2b4b7ab37c02e9eff0dc8a537c01e6cba902ca737c0000000000000000000000000000000000000000000000000000000000000000000000000000000002c09e2970d7fd73f0000000000000000271ae73c0522453f
return/keno80.v1/main	\\x0000000000000000000000000000f03f7371364cb47e37c0e85b4d35147e37c0dec714a4ed7b37c081db714e367337c0c82cae992f7f37c05cccf50fed7f37c0adf2f07add8237c0160263affe9137c000000000000000000000000000000000000000000000000058d8ec5a4fe9ee3f
stake_dependence/keno80.v1	\\x0000000000000000000000000000f03f2775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000002c09e2970d7fd73f
stakes/keno80.v1/JPY	\\x0000000000000000000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
return/keno80.v1	\\x0000000000000000000000000000f03f7371364cb47e37c0e85b4d35147e37c0dec714a4ed7b37c081db714e367337c0c82cae992f7f37c05cccf50fed7f37c0adf2f07add8237c0160263affe9137c000000000000000000000000000000000000000000000000058d8ec5a4fe9ee3f
return/house-keno.v1	\\x0000000000000000000000000000f03f6bcf8145b27e37c07837578efa7d37c066f0977a3e7b37c0b30e5ee9906f37c0bc54d58d2e7f37c037aca3e3e87f37c082a00afacc8237c09bdddcddb09137c0000000000000000000000000000000000000000000000000666666666666ee3f
outcomes/house-keno.v1/main	\\x0000000000000000000000000000f03f51f9999182a537c03d6aacb950a437c0345578d16ea137c0aca7919c709937c084c0c8e67b8037c0b7558d534da737c06cda93248aa837c07a2b704eadab37c0e0fc1850afb537c02c557427d2ea37c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c08ee49d2f459937c04cd3abd6ebb537c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d03f00000000000000000000000000000000
stakes/house-keno.v1/EUR	\\x0000000000000000000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
return/house-keno.v1/main	\\x0000000000000000000000000000f03f6bcf8145b27e37c07837578efa7d37c066f0977a3e7b37c0b30e5ee9906f37c0bc54d58d2e7f37c037aca3e3e87f37c082a00afacc8237c09bdddcddb09137c0000000000000000000000000000000000000000000000000666666666666ee3f
stake_dependence/house-keno.v1	\\x0000000000000000000000000000f03f2775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d03f
player/house-keno.v1/main/EUR/bob	\\x0e258d2847dc7e3f000000000000f03f29c34e2d63db1a40000000000000000000000000000000000000000000000000794196976bcdc43f000000000000000000000000000000000000000000000000
outcomes/house-keno.v1	\\x0000000000000000000000000000f03f51f9999182a537c03d6aacb950a437c0345578d16ea137c0aca7919c709937c084c0c8e67b8037c0b7558d534da737c06cda93248aa837c07a2b704eadab37c0e0fc1850afb537c02c557427d2ea37c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c08ee49d2f459937c04cd3abd6ebb537c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d03f00000000000000000000000000000000
refunded_rounds/bingo75.v1/main/imported	\\xc2e9ad8d64bc7de87a8c15996054f97b3a6ac34c6fe4c84165459bd5b5ed90edacc052de26d327dcacc8bd18bd45848f2d707df3249d2f59a01f5bd340080f2c42b5b57068fa4ee49c026b2239fbd0cb140ce9d5b88ce77d8a0213f60233e0af5356b72c89bb6785bd983651644de19e773a29fd0be494d78ad2dbb711135e0501313571b58b58cbbd54b939
refunded_rounds/keno40-low.v1/main/imported	\\x412d1e4a7f27c0d9cf9b35fa962addeeb5f81c1a7208f6448ab147aa8b3e37fd73b4d8ba95b90e465527a3a1387dff28dba37fbbfbd6ff3ec4142210deb5034b33645af430016242cb00be7bfd5554b127b21131d689a735697f6047294aeab7190ce11e4a256de01ff7f3e402079119dad676473bd00f3192ad0a46749fadcf11a60272c0dde3d2a85f74b9
\.


SELECT pg_catalog.setval('public.adjustments_serial_seq', 4, true);


SELECT pg_catalog.setval('public.alarms_id_seq', 2, true);


SELECT pg_catalog.setval('public.archived_segments_id_seq', 4, true);


SELECT pg_catalog.setval('public.operator_log_serial_seq', 18, true);


SELECT pg_catalog.setval('public.replay_runs_run_id_seq', 7, true);


SELECT pg_catalog.setval('public.vault_keys_serial_seq', 1, true);


ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_bet_id_wallet_id_sequence_key UNIQUE (bet_id, wallet_id, sequence);


ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (event_id);


ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_serial_key UNIQUE (serial);


ALTER TABLE ONLY public.alarms
    ADD CONSTRAINT alarms_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.archive_place
    ADD CONSTRAINT archive_place_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.archived_ids
    ADD CONSTRAINT archived_ids_pkey PRIMARY KEY (bucket, segment);


ALTER TABLE ONLY public.archived_marks
    ADD CONSTRAINT archived_marks_pkey PRIMARY KEY (partition);


ALTER TABLE ONLY public.archived_nonces
    ADD CONSTRAINT archived_nonces_pkey PRIMARY KEY (commitment);


ALTER TABLE ONLY public.archived_players
    ADD CONSTRAINT archived_players_pkey PRIMARY KEY (player, segment);


ALTER TABLE ONLY public.archived_rejections
    ADD CONSTRAINT archived_rejections_pkey PRIMARY KEY (bet_id, wallet_id, fingerprint);


ALTER TABLE ONLY public.archived_segments
    ADD CONSTRAINT archived_segments_name_key UNIQUE (name);


ALTER TABLE ONLY public.archived_segments
    ADD CONSTRAINT archived_segments_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.archived_totals
    ADD CONSTRAINT archived_totals_pkey PRIMARY KEY (partition, wallet_id, game, currency, spots, outcome_count);


ALTER TABLE ONLY public.draw_marks
    ADD CONSTRAINT draw_marks_pkey PRIMARY KEY (topic, partition);


ALTER TABLE ONLY public.draw_records
    ADD CONSTRAINT draw_records_pkey PRIMARY KEY (key);


ALTER TABLE ONLY public.draw_totals
    ADD CONSTRAINT draw_totals_pkey PRIMARY KEY (game, currency);


ALTER TABLE ONLY public.draws
    ADD CONSTRAINT draws_pkey PRIMARY KEY (draw_id);


ALTER TABLE ONLY public.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (entry_id);


ALTER TABLE ONLY public.games
    ADD CONSTRAINT games_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.late_bets
    ADD CONSTRAINT late_bets_pkey PRIMARY KEY (source_partition, source_epoch, source_offset);


ALTER TABLE ONLY public.monitor_cursors
    ADD CONSTRAINT monitor_cursors_pkey PRIMARY KEY (partition);


ALTER TABLE ONLY public.monitor_progress
    ADD CONSTRAINT monitor_progress_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.nonce_gaps
    ADD CONSTRAINT nonce_gaps_pkey PRIMARY KEY (commitment, nonce);


ALTER TABLE ONLY public.operator_log
    ADD CONSTRAINT operator_log_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.operator_log
    ADD CONSTRAINT operator_log_serial_key UNIQUE (serial);


ALTER TABLE ONLY public.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (partition);


ALTER TABLE ONLY public.refunded_rounds
    ADD CONSTRAINT refunded_rounds_pkey PRIMARY KEY (commitment, nonce, client_seed);


ALTER TABLE ONLY public.rejection_totals
    ADD CONSTRAINT rejection_totals_pkey PRIMARY KEY (partition, reason);


ALTER TABLE ONLY public.replay_runs
    ADD CONSTRAINT replay_runs_pkey PRIMARY KEY (run_id);


ALTER TABLE ONLY public.rtp_bucket_sums
    ADD CONSTRAINT rtp_bucket_sums_pkey PRIMARY KEY (span, starts_at, game, currency);


ALTER TABLE ONLY public.rtp_buckets
    ADD CONSTRAINT rtp_buckets_pkey PRIMARY KEY (span, starts_at, wallet_id, game, currency);


ALTER TABLE ONLY public.rtp_total_sums
    ADD CONSTRAINT rtp_total_sums_pkey PRIMARY KEY (partition, game, currency, spots, outcome_count);


ALTER TABLE ONLY public.rtp_totals
    ADD CONSTRAINT rtp_totals_pkey PRIMARY KEY (partition, wallet_id, game, currency, spots, outcome_count);


ALTER TABLE ONLY public.rtp_trail
    ADD CONSTRAINT rtp_trail_pkey PRIMARY KEY (wallet_id, game, currency, rounds);


ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (name);


ALTER TABLE ONLY public.seed_marks
    ADD CONSTRAINT seed_marks_pkey PRIMARY KEY (partition);


ALTER TABLE ONLY public.seeds
    ADD CONSTRAINT seeds_pkey PRIMARY KEY (commitment);


ALTER TABLE ONLY public.settlement_lines
    ADD CONSTRAINT settlement_lines_pkey PRIMARY KEY (source_partition, source_epoch, source_offset, line);


ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (bet_id, wallet_id);


ALTER TABLE ONLY public.unpublished_seeds
    ADD CONSTRAINT unpublished_seeds_pkey PRIMARY KEY (commitment);


ALTER TABLE ONLY public.vault_keys
    ADD CONSTRAINT vault_keys_pkey PRIMARY KEY (key_id);


ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (source_partition, source_epoch, source_offset);


ALTER TABLE ONLY public.wallet_choice
    ADD CONSTRAINT wallet_choice_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.wallet_figures
    ADD CONSTRAINT wallet_figures_pkey PRIMARY KEY (wallet_id, game, currency, window_name);


ALTER TABLE ONLY public.watch_state
    ADD CONSTRAINT watch_state_pkey PRIMARY KEY (key);


CREATE INDEX adjustments_by_source ON public.adjustments USING btree (source_partition, source_epoch, source_offset);


CREATE INDEX adjustments_by_time ON public.adjustments USING btree (adjusted_at);


CREATE INDEX archived_refused_nonces ON public.archived_rejections USING btree (commitment, nonce);


CREATE INDEX conflicts_by_bet ON public.verdicts USING btree (bet_id) WHERE (reason = 'bet_id_conflict'::text);


CREATE INDEX damaged_bucket_sums ON public.rtp_bucket_sums USING btree (game) WHERE (damaged > 0);


CREATE INDEX damaged_total_sums ON public.rtp_total_sums USING btree (game) WHERE (damaged > 0);


CREATE INDEX draws_by_time ON public.draws USING btree (opened_at, draw_id);


CREATE INDEX nonce_gaps_by_age ON public.nonce_gaps USING btree (examined, found_at);


CREATE UNIQUE INDEX one_open_alarm_per_key ON public.alarms USING btree (key) WHERE (acknowledged_at IS NULL);


CREATE UNIQUE INDEX one_rejection_per_conflict ON public.verdicts USING btree (event_id) WHERE (reason = 'bet_id_conflict'::text);


CREATE UNIQUE INDEX one_settlement_per_nonce ON public.verdicts USING btree (commitment, nonce) WHERE (reason IS NULL);


CREATE UNIQUE INDEX one_verdict_per_bet ON public.verdicts USING btree (bet_id, wallet_id) WHERE ((reason IS NULL) OR (reason <> ALL (ARRAY['malformed'::text, 'bet_id_conflict'::text])));


CREATE INDEX open_seeds_by_player ON public.seeds USING btree (player_id, wallet_id, created_at, commitment) WHERE (revealed_at IS NULL);


CREATE INDEX quarantine_by_source ON public.quarantine USING btree (source_partition, source_epoch, source_offset);


CREATE INDEX refused_nonces ON public.verdicts USING btree (commitment, nonce) WHERE (reason IS NOT NULL);


CREATE INDEX rtp_buckets_by_wallet ON public.rtp_buckets USING btree (wallet_id, span, starts_at);


CREATE INDEX rtp_totals_by_wallet ON public.rtp_totals USING btree (wallet_id);


CREATE INDEX tickets_by_draw ON public.tickets USING btree (draw_id, number);


CREATE INDEX unacknowledged_tickets ON public.tickets USING btree (draw_id) WHERE (NOT acknowledged);


CREATE INDEX unfinished_draws ON public.draws USING btree (due_at) WHERE (step < 3);


CREATE INDEX unpublished_draw_records ON public.draw_records USING btree (key) WHERE (NOT published);


CREATE INDEX verdicts_by_player ON public.verdicts USING btree (hashtextextended(player_id, (hashtext(wallet_id))::bigint), decided_at) WHERE ((reason IS NULL) OR (reason <> ALL (ARRAY['malformed'::text, 'bet_id_conflict'::text])));


CREATE INDEX verdicts_by_time ON public.verdicts USING brin (decided_at) WITH (autosummarize='on');


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.acknowledged_losses FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE TRUNCATE ON public.adjustments FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON public.operator_log FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR TRUNCATE ON public.quarantine FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON public.settlement_lines FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE TRUNCATE ON public.verdicts FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER claimed_by_newer BEFORE INSERT ON public.partitions FOR EACH ROW EXECUTE FUNCTION public.refuse_claimed();


CREATE TRIGGER fixed_once_used BEFORE DELETE OR UPDATE ON public.games FOR EACH ROW WHEN ((old.first_used_at IS NOT NULL)) EXECUTE FUNCTION public.refuse_change();


CREATE CONSTRAINT TRIGGER id_is_free AFTER INSERT ON public.tickets DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((NOT new.acknowledged)) EXECUTE FUNCTION public.refuse_answered_id();


CREATE CONSTRAINT TRIGGER ids_are_not_sold AFTER UPDATE ON public.partitions DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (((new.recorded > old.recorded) AND (NOT old.mending))) EXECUTE FUNCTION public.refuse_sold_id();


CREATE CONSTRAINT TRIGGER knows_the_archive AFTER UPDATE ON public.partitions DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN (((new.recorded > old.recorded) AND (old.announcer IS NULL) AND (NOT old.mending) AND (NOT new.mending))) EXECUTE FUNCTION public.refuse_unclaimed();


CREATE TRIGGER never_lost AFTER DELETE ON public.adjustments REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_delete();


CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON public.alarms FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON public.replay_runs FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON public.seeds FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER never_lost AFTER DELETE ON public.settlement_lines REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_delete();


CREATE TRIGGER never_lost AFTER DELETE ON public.verdicts REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_delete();


CREATE TRIGGER only_erased BEFORE UPDATE ON public.adjustments FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_erasing();


CREATE TRIGGER only_erased BEFORE UPDATE ON public.operator_log FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_erasing();


CREATE TRIGGER only_erased BEFORE UPDATE ON public.quarantine FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_erasing();


CREATE TRIGGER only_erased BEFORE UPDATE ON public.verdicts FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_unless_erasing();


CREATE TRIGGER revealed_for_good BEFORE UPDATE ON public.seeds FOR EACH ROW WHEN (((new.commitment <> old.commitment) OR ((old.revealed_at IS NOT NULL) AND (new.revealed_at IS NULL)) OR ((new.revealed_at <> old.revealed_at) AND ((new.reveal_proof IS NULL) OR (new.reveal_proof = old.reveal_proof))))) EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER shuts_out_older AFTER INSERT ON public.archived_segments FOR EACH STATEMENT EXECUTE FUNCTION public.shut_out_older_releases();


CREATE TRIGGER shuts_out_older AFTER INSERT ON public.draws FOR EACH STATEMENT EXECUTE FUNCTION public.shut_out_older_releases();


CREATE TRIGGER shuts_out_older AFTER INSERT ON public.erasures FOR EACH STATEMENT EXECUTE FUNCTION public.shut_out_older_releases();


CREATE TRIGGER sum_deleted AFTER DELETE ON public.rtp_buckets REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.sum_buckets();

ALTER TABLE public.rtp_buckets ENABLE ALWAYS TRIGGER sum_deleted;


CREATE TRIGGER sum_deleted AFTER DELETE ON public.rtp_totals REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.sum_totals();

ALTER TABLE public.rtp_totals ENABLE ALWAYS TRIGGER sum_deleted;


CREATE TRIGGER sum_inserted AFTER INSERT ON public.rtp_buckets REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.sum_buckets();

ALTER TABLE public.rtp_buckets ENABLE ALWAYS TRIGGER sum_inserted;


CREATE TRIGGER sum_inserted AFTER INSERT ON public.rtp_totals REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.sum_totals();

ALTER TABLE public.rtp_totals ENABLE ALWAYS TRIGGER sum_inserted;


CREATE TRIGGER sum_truncated AFTER TRUNCATE ON public.rtp_buckets FOR EACH STATEMENT EXECUTE FUNCTION public.sum_buckets();

ALTER TABLE public.rtp_buckets ENABLE ALWAYS TRIGGER sum_truncated;


CREATE TRIGGER sum_truncated AFTER TRUNCATE ON public.rtp_totals FOR EACH STATEMENT EXECUTE FUNCTION public.sum_totals();

ALTER TABLE public.rtp_totals ENABLE ALWAYS TRIGGER sum_truncated;


CREATE TRIGGER sum_updated AFTER UPDATE ON public.rtp_buckets REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.sum_buckets();

ALTER TABLE public.rtp_buckets ENABLE ALWAYS TRIGGER sum_updated;


CREATE TRIGGER sum_updated AFTER UPDATE ON public.rtp_totals REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.sum_totals();

ALTER TABLE public.rtp_totals ENABLE ALWAYS TRIGGER sum_updated;


CREATE TRIGGER void_is_final BEFORE INSERT ON public.adjustments FOR EACH ROW EXECUTE FUNCTION public.refuse_after_void();


ALTER TABLE ONLY public.acknowledged_losses
    ADD CONSTRAINT acknowledged_losses_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.replay_runs(run_id);


ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.replay_runs(run_id);


ALTER TABLE ONLY public.quarantine
    ADD CONSTRAINT quarantine_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.replay_runs(run_id);


