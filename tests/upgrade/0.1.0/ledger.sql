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

CREATE FUNCTION public.numbers(packed bytea) RETURNS integer[]
    LANGUAGE sql IMMUTABLE STRICT
    AS $$ SELECT ARRAY(SELECT get_byte(packed, i) FROM generate_series(0, length(packed) - 1) AS i) $$;


CREATE FUNCTION public.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE EXCEPTION '% on % is refused: history is never rewritten', TG_OP, TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;


CREATE FUNCTION public.refuse_delete() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'public', 'pg_temp'
    AS $$
BEGIN
    IF EXISTS (
        SELECT FROM quarantine AS q
        WHERE (q.source_partition, q.source_epoch, q.source_offset)
                  = (OLD.source_partition, OLD.source_epoch, OLD.source_offset)
          AND q.transaction_id = pg_current_xact_id() AND q.content = to_jsonb(OLD)
    ) THEN
        RETURN OLD;
    END IF;
    RAISE EXCEPTION 'DELETE on % is refused: history is never rewritten', TG_TABLE_NAME
        USING ERRCODE = 'restrict_violation';
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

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
    serial bigint NOT NULL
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


CREATE TABLE public.games (
    id text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    definition text NOT NULL,
    first_used_at timestamp with time zone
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


CREATE TABLE public.rejection_totals (
    partition integer NOT NULL,
    reason text NOT NULL,
    rejections bigint NOT NULL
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
    verdicts.source_offset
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
    rounding_nano numeric NOT NULL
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
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE public.seed_marks (
    partition integer NOT NULL,
    topic_id text NOT NULL,
    "position" bigint NOT NULL
);


CREATE TABLE public.seeds (
    commitment bytea NOT NULL,
    wallet_id text NOT NULL COLLATE pg_catalog."C",
    player_id text NOT NULL COLLATE pg_catalog."C",
    key_id text NOT NULL,
    sealed bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revealed_at timestamp with time zone,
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
    verdicts.source_offset
   FROM public.verdicts
  WHERE (verdicts.reason IS NULL);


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


CREATE TABLE public.watch_state (
    key text NOT NULL COLLATE pg_catalog."C",
    state bytea NOT NULL
)
WITH (fillfactor='50');


COPY public.acknowledged_losses (run_id, partition, detail) FROM stdin;
2	1	1 offsets from 1 to 1 were deleted unread
\.


COPY public.adjustments (event_id, wallet_id, bet_id, player_id, game, currency, amount_minor, reason, sequence, pay100, outcome, adjusted_at, source_partition, source_epoch, source_offset, run_id, serial) FROM stdin;
f6ea5e93d906d4d784a8c5b108d9c975	main	ann-2	ann	bingo75.v1	EUR	-50	overpaid	1	0	{"card": [8, 30, 37, 56, 65, 11, 29, 31, 57, 75, 14, 22, 0, 54, 71, 9, 24, 38, 60, 70, 15, 23, 44, 47, 73], "balls": [65, 11, 67, 59, 5, 35, 69, 23, 27, 3, 30, 4, 16, 64, 56, 70, 66, 53, 33, 41, 39, 31, 6, 48, 32, 73, 60, 37, 47, 2, 13, 19, 24, 51, 26, 75, 29, 21], "lines": []}	2026-12-26 10:33:10.288903+00	0	0	1	1	1
c9a86290c7ed9c18fe6f8ddf522fd6fd	main	ann-3	ann	bingo75.v1	EUR	0	wrong_outcome	1	0	{"card": [14, 29, 32, 60, 68, 10, 23, 40, 51, 66, 6, 25, 0, 47, 67, 7, 22, 34, 52, 65, 5, 16, 39, 59, 74], "balls": [71, 32, 34, 24, 25, 58, 15, 14, 42, 69, 62, 27, 19, 11, 13, 73, 1, 30, 55, 64, 5, 47, 60, 45, 70, 37, 52, 21, 33, 26, 41, 66, 56, 74, 16, 2, 72, 48], "lines": []}	2026-12-26 10:33:10.288903+00	0	0	2	1	2
\.


COPY public.alarms (id, key, "check", game, wallet_id, player_id, evidence, raised_at, acknowledged_at, acknowledged_by, reason) FROM stdin;
1	outcomes/bingo75.v1	outcomes	bingo75.v1	\N	\N	{"source": {"offset": 1, "partition": 0}, "summary": "A stake of 102 was paid 50, which no prize of the game gives.", "currency": "EUR", "stake_minor": "102", "payout_minor": "50"}	2026-12-26 10:33:08.0445+00	\N	\N	\N
2	outcomes/bingo75.v1/main	outcomes	bingo75.v1	main	\N	{"source": {"offset": 1, "partition": 0}, "summary": "A stake of 102 was paid 50, which no prize of the game gives.", "currency": "EUR", "stake_minor": "102", "payout_minor": "50"}	2026-12-26 10:33:08.0445+00	\N	\N	\N
3	rederivation/bingo75.v1	rederivation	bingo75.v1	main	\N	{"bet_id": "ann-3", "source": {"offset": 2, "partition": 0}, "summary": "A ledger row fails to derive again: its outcome is not its round's. Run `fairsettle replay`."}	2026-12-26 10:33:08.0445+00	\N	\N	\N
\.


COPY public.games (id, fingerprint, definition, first_used_at) FROM stdin;
bingo75.v1	7f8802745be294b90fd9856e479fe2d1615101170115f06174170f6c7c4132c4	id = "bingo75.v1"\nkind = "bingo"\ndraws = 38\n\n[pays]\n1 = 1.50\n2 = 4.00\n3 = 12.00\n4 = 30.00\n5 = 100.00\n6 = 200.00\n7 = 500.00\n	2026-12-26 10:33:05.667316+00
house-keno.v1	350b4b7575e06913b11c4545d92ddb451599fa3b69988b45ce060b09d10a1385	id = "house-keno.v1"\nkind = "keno"\nballs = 40\ndraws = 10\n\n[pays.1]\n1 = 3.80\n	2026-12-26 10:33:13.964703+00
keno80.v1	b0353ba21cd9a2a5a9c20cd15369441fd81635d841b52a8d4d8252818015ae8e	id = "keno80.v1"\nkind = "keno"\nballs = 80\ndraws = 20\n\n[pays.1]\n1 = 3.87\n\n[pays.2]\n1 = 1.00\n2 = 9.75\n\n[pays.3]\n2 = 2.50\n3 = 44.75\n\n[pays.4]\n2 = 1.50\n3 = 8.25\n4 = 95.00\n\n[pays.5]\n2 = 1.00\n3 = 3.10\n4 = 20.00\n5 = 300.00\n\n[pays.6]\n3 = 2.00\n4 = 10.50\n5 = 90.00\n6 = 1000.00\n\n[pays.7]\n3 = 1.50\n4 = 5.00\n5 = 23.00\n6 = 250.00\n7 = 2500.00\n\n[pays.8]\n3 = 1.00\n4 = 2.30\n5 = 10.00\n6 = 75.00\n7 = 1000.00\n8 = 10000.00\n\n[pays.9]\n3 = 1.00\n4 = 2.00\n5 = 6.00\n6 = 22.00\n7 = 150.00\n8 = 2000.00\n9 = 25000.00\n\n[pays.10]\n0 = 2.00\n4 = 1.50\n5 = 3.50\n6 = 14.00\n7 = 90.00\n8 = 750.00\n9 = 10000.00\n10 = 50000.00\n\n[pays.11]\n0 = 2.00\n4 = 1.00\n5 = 2.50\n6 = 7.00\n7 = 37.00\n8 = 300.00\n9 = 3000.00\n10 = 50000.00\n11 = 100000.00\n\n[pays.12]\n0 = 3.00\n4 = 1.00\n5 = 2.00\n6 = 4.80\n7 = 16.00\n8 = 100.00\n9 = 750.00\n10 = 8000.00\n11 = 50000.00\n12 = 100000.00\n\n[pays.13]\n0 = 5.00\n5 = 1.50\n6 = 3.50\n7 = 12.00\n8 = 70.00\n9 = 400.00\n10 = 5000.00\n11 = 25000.00\n12 = 50000.00\n13 = 100000.00\n\n[pays.14]\n0 = 8.00\n5 = 1.00\n6 = 2.00\n7 = 6.00\n8 = 36.00\n9 = 200.00\n10 = 2000.00\n11 = 20000.00\n12 = 25000.00\n13 = 50000.00\n14 = 100000.00\n\n[pays.15]\n0 = 10.00\n5 = 1.00\n6 = 2.00\n7 = 5.00\n8 = 16.50\n9 = 80.00\n10 = 600.00\n11 = 5000.00\n12 = 20000.00\n13 = 25000.00\n14 = 50000.00\n15 = 100000.00\n\n[pays.16]\n0 = 15.00\n6 = 2.00\n7 = 4.50\n8 = 14.00\n9 = 49.00\n10 = 250.00\n11 = 2000.00\n12 = 15000.00\n13 = 20000.00\n14 = 25000.00\n15 = 50000.00\n16 = 100000.00\n\n[pays.17]\n0 = 20.00\n6 = 1.50\n7 = 3.00\n8 = 8.00\n9 = 30.00\n10 = 150.00\n11 = 1000.00\n12 = 8000.00\n13 = 15000.00\n14 = 20000.00\n15 = 25000.00\n16 = 50000.00\n17 = 100000.00\n\n[pays.18]\n0 = 30.00\n6 = 1.00\n7 = 2.00\n8 = 4.80\n9 = 20.00\n10 = 80.00\n11 = 600.00\n12 = 5000.00\n13 = 10000.00\n14 = 15000.00\n15 = 20000.00\n16 = 25000.00\n17 = 50000.00\n18 = 100000.00\n\n[pays.19]\n0 = 50.00\n6 = 1.00\n7 = 2.00\n8 = 3.50\n9 = 11.00\n10 = 44.00\n11 = 200.00\n12 = 1500.00\n13 = 7500.00\n14 = 10000.00\n15 = 15000.00\n16 = 20000.00\n17 = 25000.00\n18 = 50000.00\n19 = 100000.00\n\n[pays.20]\n0 = 75.00\n7 = 1.50\n8 = 3.00\n9 = 10.00\n10 = 34.00\n11 = 150.00\n12 = 1200.00\n13 = 5000.00\n14 = 7500.00\n15 = 10000.00\n16 = 15000.00\n17 = 20000.00\n18 = 25000.00\n19 = 50000.00\n20 = 100000.00\n	2026-12-26 10:33:13.977733+00
\.


COPY public.monitor_cursors (partition, source_epoch, source_offset) FROM stdin;
1	0	9
0	0	16
\.


COPY public.monitor_progress (only_row, passed_at, adjustment_serial) FROM stdin;
t	2026-12-26 10:33:16.921802+00	2
\.


COPY public.nonce_gaps (commitment, nonce, wallet_id, game, client_seed, picks, found_at, examined) FROM stdin;
\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	2	main	bingo75.v1	chosen-by-bob	\N	2026-12-26 10:33:14.497545+00	f
\\x69d4f3a5582ba3cc95fac6efac8b5769fd7de6584e617f1f88827a7198999f78	4	main	bingo75.v1	chosen-by-long	\N	2026-12-26 10:33:14.497545+00	f
\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	5	main	bingo75.v1	chosen-by-ann	\N	2026-12-26 10:33:16.876167+00	f
\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	7	main	bingo75.v1	chosen-by-ann	\N	2026-12-26 10:33:16.876167+00	f
\.


COPY public.partitions (partition, topic_id, epoch, recorded, announced, outputs_id, outputs_original, payouts_position, rejected_position, repeats, mending) FROM stdin;
1	<id of bets>	0	9	9	<id of payouts>+<id of rejected>	t	10	0	0	f
0	<id of bets>	0	16	16	<id of payouts>+<id of rejected>	t	15	6	1	f
\.


COPY public.quarantine (run_id, source_partition, source_epoch, source_offset, from_table, content, transaction_id) FROM stdin;
3	1	0	6	verdicts	{"raw": null, "card": "\\\\x0f10262f450a1128324a0413003842081b2239440716253441", "game": "bingo75.v1", "hits": null, "balls": "\\\\x2043170f254205190a14343e3c401d1c33481624441e360e2f2d0c152a0d4b03492602213d06", "lines": "\\\\x", "nonce": 3, "picks": null, "bet_id": "bob-3", "detail": null, "pay100": 0, "reason": null, "currency": "EUR", "event_id": "\\\\x322cf22f58f84caf06ab8ab65d036659", "placed_at": null, "player_id": "bob", "wallet_id": "main", "commitment": "\\\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d", "decided_at": "2026-12-26T10:33:13.999863+00:00", "client_seed": "chosen-by-bob", "fingerprint": null, "stake_minor": 103, "payout_minor": 1000000, "source_epoch": 0, "outcome_count": 0, "source_offset": 6, "source_partition": 1}	796
\.


COPY public.rejection_totals (partition, reason, rejections) FROM stdin;
0	bet_id_conflict	1
0	unknown_game	1
0	seed_revealed	1
0	malformed	1
\.


COPY public.replay_runs (run_id, run_by, reason, arguments, started_at, finished_at, summary) FROM stdin;
1	operator	a faulty release	{"scope": {"game": null, "since": null, "until": null, "archive": null, "player_id": null, "to_offset": null, "wallet_id": null, "partitions": [], "from_offset": null}, "permissions": {"by": "operator", "reason": "a faulty release", "claw_back": true, "resend_to": null, "acknowledge_loss": false, "resend_rejections_to": null}}	2026-12-26 10:33:10.123536+00	2026-12-26 10:33:10.358931+00	{"notes": [], "mended": {"overpaid": 1, "wrong_outcome": 1}, "resent": 0, "run_id": 1, "checked": 5, "largest": [{"game": "bingo75.v1", "kind": "overpaid", "epoch": 0, "bet_id": "ann-2", "detail": "", "mended": true, "offset": 1, "currency": "EUR", "partition": 0, "player_id": "ann", "wallet_id": "main", "owed_minor": "-50", "ledger_minor": "50", "expected_minor": "0", "announced_minor": "50"}], "net_minor": {"EUR": "-50"}, "unverified": 0, "differences": {"overpaid": 1, "wrong_outcome": 1}, "net_minor_by_kind": {"overpaid": {"EUR": "-50"}}}
2	operator	retention was too short	{"scope": {"game": null, "since": null, "until": null, "archive": null, "player_id": null, "to_offset": null, "wallet_id": null, "partitions": [], "from_offset": null}, "permissions": {"by": "operator", "reason": "retention was too short", "claw_back": false, "resend_to": null, "acknowledge_loss": true, "resend_rejections_to": null}}	2026-12-26 10:33:11.302778+00	2026-12-26 10:33:11.473365+00	{"notes": ["partition 1: retention has eaten part of the range (the topic starts at offset 2). 1 verdicts were checked without their message; --archive can supply messages", "partition 1: 1 offsets from 1 to 1 were deleted unread"], "mended": {"lost_bets": 1}, "resent": 0, "run_id": 2, "checked": 5, "largest": [], "net_minor": {}, "unverified": 0, "differences": {"lost_bets": 1}, "net_minor_by_kind": {}}
3	operator	a row was altered	{"scope": {"game": null, "since": null, "until": null, "archive": null, "player_id": null, "to_offset": null, "wallet_id": null, "partitions": [], "from_offset": null}, "permissions": {"by": "operator", "reason": "a row was altered", "claw_back": false, "resend_to": null, "acknowledge_loss": false, "resend_rejections_to": null}}	2026-12-26 10:33:17.76202+00	2026-12-26 10:33:17.906782+00	{"notes": ["partition 1: retention has eaten part of the range (the topic starts at offset 2). 1 verdicts were checked without their message; --archive can supply messages"], "mended": {"altered_row": 1}, "resent": 0, "run_id": 3, "checked": 21, "largest": [], "net_minor": {}, "unverified": 0, "differences": {"altered_row": 1}, "net_minor_by_kind": {}}
\.


COPY public.rtp_buckets (span, starts_at, wallet_id, game, currency, rounds, stake_minor, payout_minor, expected_minor, variance) FROM stdin;
minute	2026-12-26 10:33:00+00	main	keno80.v1	JPY	1	104	0	100.42836909925518	681653.9187268018
all	-infinity	main	keno80.v1	JPY	1	104	0	100.42836909925518	681653.9187268018
hour	2026-12-26 10:00:00+00	main	keno80.v1	JPY	1	104	0	100.42836909925518	681653.9187268018
hour	2026-12-26 10:00:00+00	main	house-keno.v1	EUR	1	105	0	99.75	29850.1875
all	-infinity	main	house-keno.v1	EUR	1	105	0	99.75	29850.1875
minute	2026-12-26 10:33:00+00	main	house-keno.v1	EUR	1	105	0	99.75	29850.1875
hour	2026-12-26 10:00:00+00	main	bingo75.v1	EUR	14	1442	1973	1392.7266839315912	1582363.4890996716
minute	2026-12-26 10:33:00+00	main	bingo75.v1	EUR	14	1442	1973	1392.7266839315912	1582363.4890996716
all	-infinity	main	bingo75.v1	EUR	14	1442	1973	1392.7266839315912	1582363.4890996716
\.


COPY public.rtp_totals (partition, wallet_id, game, currency, spots, outcome_count, rounds, stake_minor, payout_minor, rounding_nano) FROM stdin;
0	main	bingo75.v1	EUR	0	3	1	104	1248	0
1	main	bingo75.v1	EUR	0	1	1	103	154	142983201
1	main	bingo75.v1	EUR	0	2	1	105	420	142983201
1	main	keno80.v1	JPY	5	1	1	104	0	33574021
1	main	house-keno.v1	EUR	1	0	1	105	0	0
0	main	bingo75.v1	EUR	0	1	1	101	151	142983201
0	main	bingo75.v1	EUR	0	0	6	622	0	285966402
1	main	bingo75.v1	EUR	0	0	4	407	0	428949603
\.


COPY public.rtp_trail (wallet_id, game, currency, rounds, observed_rtp, expected_rtp, tolerance) FROM stdin;
main	bingo75.v1	EUR	1	0	0.9652074520239224	6.3960161253492975
main	bingo75.v1	EUR	2	0.24630541871921183	0.9659187765374163	4.5228826364572
main	bingo75.v1	EUR	3	0.16339869281045752	0.9656885965557974	3.69294864587939
main	bingo75.v1	EUR	4	3.1658536585365855	0.9659256482519895	3.19831351799718
main	bingo75.v1	EUR	5	2.540117416829746	0.9657836955728607	2.8606545113533777
	bingo75.v1	EUR	1	0	0.9652074520239224	6.3960161253492975
	bingo75.v1	EUR	2	0.24630541871921183	0.9659187765374163	4.5228826364572
	bingo75.v1	EUR	3	0.16339869281045752	0.9656885965557974	3.69294864587939
	bingo75.v1	EUR	4	3.1658536585365855	0.9659256482519895	3.19831351799718
	bingo75.v1	EUR	5	2.540117416829746	0.9657836955728607	2.8606545113533777
main	bingo75.v1	EUR	6	2.0392156862745097	0.9656885965557974	2.611393293885165
main	bingo75.v1	EUR	7	1.7478991596638656	0.9658221009451363	2.4176743008300754
main	bingo75.v1	EUR	8	1.7160342717258261	0.9657480770915616	2.26151480698418
main	bingo75.v1	EUR	9	1.9761388286334056	0.9656926509190311	2.132240215636239
main	bingo75.v1	EUR	10	1.7775609756097561	0.9656466566403173	2.0228011377604918
main	bingo75.v1	EUR	11	1.7522202486678509	0.9656072608443529	1.9286651735687617
main	bingo75.v1	EUR	12	1.6066775244299674	0.9656916406298213	1.8465526543728394
	bingo75.v1	EUR	6	2.0392156862745097	0.9656885965557974	2.611393293885165
	bingo75.v1	EUR	7	1.7478991596638656	0.9658221009451363	2.4176743008300754
	bingo75.v1	EUR	8	1.7160342717258261	0.9657480770915616	2.26151480698418
	bingo75.v1	EUR	9	1.9761388286334056	0.9656926509190311	2.132240215636239
	bingo75.v1	EUR	10	1.7775609756097561	0.9656466566403173	2.0228011377604918
	bingo75.v1	EUR	11	1.7522202486678509	0.9656072608443529	1.9286651735687617
	bingo75.v1	EUR	12	1.6066775244299674	0.9656916406298213	1.8465526543728394
main	keno80.v1	JPY	1	0	0.9656573951851459	15.559824703454295
	keno80.v1	JPY	1	0	0.9656573951851459	15.559824703454295
main	house-keno.v1	EUR	1	0	0.95	3.22507860369325
	house-keno.v1	EUR	1	0	0.95	3.22507860369325
main	bingo75.v1	EUR	13	1.4790104947526237	0.9657656568105133	1.774186772952844
main	bingo75.v1	EUR	14	1.368238557558946	0.9658298778998552	1.7097945868180802
	bingo75.v1	EUR	13	1.4790104947526237	0.9657656568105133	1.774186772952844
	bingo75.v1	EUR	14	1.368238557558946	0.9658298778998552	1.7097945868180802
\.


COPY public.schema_migrations (version, name, applied_at) FROM stdin;
1	0001_ledger.sql	2026-12-26 10:33:01.932073+00
2	0002_replay.sql	2026-12-26 10:33:01.932073+00
3	0003_monitor.sql	2026-12-26 10:33:01.932073+00
4	0004_trigger_path.sql	2026-12-26 10:33:01.932073+00
\.


COPY public.seed_marks (partition, topic_id, "position") FROM stdin;
0	<id of seeds>	5
\.


COPY public.seeds (commitment, wallet_id, player_id, key_id, sealed, created_at, revealed_at) FROM stdin;
\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	main	ann	d63cc6daa220612f	\\x801e1d1978cd19539e54f890c46b8eee1206c0f702967cd3416da862ce91d10fdb85a1b544c542791b3ec741353b404ae34543226c5dce7088316d5772e1c160e02f8de6e6d7e6fbd2af0f906381a49699ba75465c6c1fd6567b109d	2026-12-26 10:33:02.8115+00	\N
\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	main	bob	d63cc6daa220612f	\\xc1f644b56c018d0f5f9ef2d2964ad1fe9f9351553f14b4eb0ab482c80b5e8b73075d49e04bd5c357a541802fc2cb206cfc3e5bb68e2daedc7b2b8dbabb71d66e0cfb6119237dcc8dffd46c558b69ac33b2d04c3b02b2e47c6a643a8e	2026-12-26 10:33:02.8115+00	\N
\\x69d4f3a5582ba3cc95fac6efac8b5769fd7de6584e617f1f88827a7198999f78	main	long	d63cc6daa220612f	\\x4962c2b3ef6858ccf3eea7ee3aaa321443eee06fbe3ffa4eba984c8021e407f0cc8fd5a0340f1bbd3f02cdf6f0896b0e44cb6c097c27de24635c12eaac54aeaf5413c7a125b3d3740b2b58b96935534b42a8c4d68075f7f10a5d446ce0c03629e967e8d717037ee9325e46cf734d7f78aee53b025a034db2831c097cb648f656040180ad388406a090a7b300e9db3a54c36e0912149c954531ea16c8	2026-12-26 10:33:02.8115+00	\N
\\x97bea218c5067b40affeda7db41335e0d9e8a515d8c91f7c818d1fabb6a81642	main	revealed	d63cc6daa220612f	\\xcb102fdd41bcf9972dcd30bfe2b13243de4adbf6f926535b25b80d4e4e007028f7303b0bb90974d2d3fc60162a2e9bf590bacabf5526b43472f2688567e4eef228a202691fdf0c39742d132f123efc2594f442740d323f4b4f5c896f	2026-12-26 10:33:02.8115+00	2026-12-26 10:33:14.928578+00
\\xa94c66aa8187bcb7610c150de738607fadd661f226d4e6e65ebcb22e2906bcd5	main	unpublished	d63cc6daa220612f	\\x8977601b3920f7b471a46cf0463677d1d4ac0dec4833cc3d6648bcac8e549fab51acea1aaa24353d067e6a3cda88d6649acdafd55bf79b634d3bc1c96153077de083eed904947ced1a02026a5e6272c3912bda8d8e9a58ce135a8901	2026-12-26 10:33:19.148929+00	\N
\.


COPY public.settlement_lines (source_offset, source_partition, source_epoch, line, wallet_id, bet_id) FROM stdin;
3	0	0	1	main	ann-4
3	0	0	8	main	ann-4
3	0	0	10	main	ann-4
4	1	0	0	main	long-3
5	1	0	0	main	long-5
5	1	0	10	main	long-5
4	0	0	2	main	revealed-1
\.


COPY public.unpublished_seeds (commitment) FROM stdin;
\\xa94c66aa8187bcb7610c150de738607fadd661f226d4e6e65ebcb22e2906bcd5
\.


COPY public.vault_keys (key_id, serial) FROM stdin;
d63cc6daa220612f	1
\.


COPY public.verdicts (source_offset, decided_at, placed_at, nonce, source_partition, source_epoch, pay100, outcome_count, event_id, wallet_id, bet_id, player_id, game, currency, stake_minor, payout_minor, commitment, client_seed, card, balls, lines, picks, hits, reason, detail, fingerprint, raw) FROM stdin;
0	2026-12-26 10:33:05.697796+00	\N	1	0	0	0	0	\\x8c1aa4bc434026f21ffe8362fd3be72c	main	ann-1	ann	bingo75.v1	EUR	101	0	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	chosen-by-ann	\\x0f112a2f440c1323323d051600314901151f3540091a203c48	\\x22442c0204203531360d4808180c01411d03473b380910141346151f212942114b3a053c1606	\\x	\N	\N	\N	\N	\N	\N
1	2026-12-26 10:33:05.697796+00	\N	2	0	0	0	0	\\x77da4db0d075619229db4ef664e924c4	main	ann-2	ann	bingo75.v1	EUR	102	50	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	chosen-by-ann	\\x081e2538410b1d1f394b0e160036470918263c460f172c2f49	\\x410b433b052345171b031e041040384642352129271f063020493c252f020d1318331a4b1d15	\\x	\N	\N	\N	\N	\N	\N
2	2026-12-26 10:33:05.697796+00	\N	3	0	0	0	0	\\x52a1b3d002870fbafeeeb57083a88661	main	ann-3	ann	bingo75.v1	EUR	103	0	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	chosen-by-ann	\\x0e1d203c440a172833420619002f4307162234410510273b4a	\\x304802104a3842291a21153425462d3c2f0540371e01490d0b131b3e452a0e0f3a1918222047	\\x	\N	\N	\N	\N	\N	\N
3	2026-12-26 10:33:05.697796+00	\N	4	0	0	1200	3	\\xb7701dfa80f16edb88dc865fc827874d	main	ann-4	ann	bingo75.v1	EUR	104	1248	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	chosen-by-ann	\\x061021384a02122037430e11002f410b1c27314809192d394b	\\x0720121a4b0d2832373e1539103a3842042f162a0631083f40303b2d2e4a433448490224450f	\\x01080a	\N	\N	\N	\N	\N	\N
0	2026-12-26 10:33:06.194309+00	\N	1	1	0	0	0	\\xeabc0a5c2863ca18ac0aabae63a6ecfe	main	bob-1	bob	bingo75.v1	EUR	101	0	\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	chosen-by-bob	\\x0911243b3d0f18203c420c1600314001192634410a1b212f46	\\x11362243293e233d0d2b3125164842301f332c4b34284a411c272e3c373814093532021d2419	\\x	\N	\N	\N	\N	\N	\N
2	2026-12-26 10:33:13.999863+00	\N	1	1	0	0	0	\\xd4f94288c0a838c084ab921869287fa1	main	long-1	long	bingo75.v1	EUR	101	0	\\x69d4f3a5582ba3cc95fac6efac8b5769fd7de6584e617f1f88827a7198999f78	chosen-by-long	\\x01111f3243081321374a0516003b4b031a2c39410a1d2d2f45	\\x270915260b441f450a1b4b48203d430646361913222a233b412e0f403a2d1a10241d02293447	\\x	\N	\N	\N	\N	\N	\N
3	2026-12-26 10:33:13.999863+00	\N	2	1	0	0	0	\\xf90ff535ac60a3440385de60a90bdc80	main	long-2	long	bingo75.v1	EUR	102	0	\\x69d4f3a5582ba3cc95fac6efac8b5769fd7de6584e617f1f88827a7198999f78	chosen-by-long	\\x0c162b314508112a33410a1000303f0e1a2c2e420d13263846	\\x331c03350c1f27070f3a29261215310922181105242e0432391a171013302f3b3c3e1e36410b	\\x	\N	\N	\N	\N	\N	\N
4	2026-12-26 10:33:13.999863+00	\N	3	1	0	150	1	\\x845cc59f20fdc9e3a526c8face4ec7cc	main	long-3	long	bingo75.v1	EUR	103	154	\\x69d4f3a5582ba3cc95fac6efac8b5769fd7de6584e617f1f88827a7198999f78	chosen-by-long	\\x0e152b3c450a162a37410c1e0036460113233040051127334a	\\x370f3802272f2d43451c3c150e0c471b1117402b2e3f21490d223530291d12313e1a18230532	\\x00	\N	\N	\N	\N	\N	\N
5	2026-12-26 10:33:13.999863+00	\N	5	1	0	400	2	\\x8979b3c5d161d554e2a214efb01000c6	main	long-5	long	bingo75.v1	EUR	105	420	\\x69d4f3a5582ba3cc95fac6efac8b5769fd7de6584e617f1f88827a7198999f78	chosen-by-long	\\x0a142233400c1c243b420b1100313e091a2139410f19293046	\\x193a352b021b1e3c13140a41323846042a0b0c221c3e262410391221031f0f1140332e340e01	\\x000a	\N	\N	\N	\N	\N	\N
7	2026-12-26 10:33:13.999863+00	\N	4	1	0	0	1	\\xf6aff11ce88d8e462d264dc7482364d2	main	bob-4	bob	keno80.v1	JPY	104	0	\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	chosen-by-bob	\N	\\x231a074e4c2d15350f48271d2447263c164a061b	\N	\\x030e0f414f	\\x0f	\N	\N	\N	\N
8	2026-12-26 10:33:13.999863+00	\N	5	1	0	0	0	\\x9f5ca12278819a343d77a4864ec7d5ab	main	bob-5	bob	house-keno.v1	EUR	105	0	\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	chosen-by-bob	\N	\\x1c0a1a08140c2512170d	\N	\\x07	\\x	\N	\N	\N	\N
4	2026-12-26 10:33:14.489231+00	\N	1	0	0	150	1	\\xbd2be3fa3706d6d808f449bc88981c71	main	revealed-1	revealed	bingo75.v1	EUR	101	151	\\x97bea218c5067b40affeda7db41335e0d9e8a515d8c91f7c818d1fabb6a81642	chosen-by-revealed	\\x041528313e0d19253c49051e003847091024344a061a232e48	\\x3a2712132d1e210f164009363f1f2842052e460b0243493d474406382501372c2a1514454b1a	\\x02	\N	\N	\N	\N	\N	\N
5	2026-12-26 10:33:14.489231+00	\N	2	0	0	0	0	\\xbdcfb8cb8e8f55032385fee47562ae70	main	revealed-2	revealed	bingo75.v1	EUR	102	0	\\x97bea218c5067b40affeda7db41335e0d9e8a515d8c91f7c818d1fabb6a81642	chosen-by-revealed	\\x0a1921374a021e293c480b14002f3f0c1027323e061a2b2e42	\\x2d2f0636033022040e08203d40451307103f1f022c1b180519312941480d3c1a142a1d231517	\\x	\N	\N	\N	\N	\N	\N
7	2026-12-26 10:33:15.547908+00	\N	4	0	0	\N	\N	\\x69876b12966b4329f8bf5f50257b19a7	main	ann-4	ann	bingo75.v1	EUR	7	\N	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	\N	\N	\N	\N	\N	\N	bet_id_conflict	bet_id already has a verdict, for other content; give a new bet a new bet_id	6b2ae0ccb811c9240047b4be1103f858	\\x7b226265745f6964223a2022616e6e2d34222c202277616c6c65745f6964223a20226d61696e222c2022706c617965725f6964223a2022616e6e222c20227374616b655f6d696e6f72223a20372c202263757272656e6379223a2022455552222c20227365727665725f736565645f68617368223a202262353035373961316133303462653339353962663438613131306330356331653261393461633538353736333863363437343434303061653738316266656638222c2022636c69656e745f73656564223a202263686f73656e2d62792d616e6e222c20226e6f6e6365223a20347d
8	2026-12-26 10:33:15.547908+00	\N	5	0	0	\N	\N	\\xfafeee98a49849212b0c2c7a04c005a7	main	ann-5	ann	roulette	EUR	105	\N	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	\N	\N	\N	\N	\N	\N	unknown_game	game must be one of: bingo75.v1, house-keno.v1, keno80.v1	4e7a842662b5da44cab636e5404a64f3	\\x7b226265745f6964223a2022616e6e2d35222c202277616c6c65745f6964223a20226d61696e222c2022706c617965725f6964223a2022616e6e222c20227374616b655f6d696e6f72223a203130352c202263757272656e6379223a2022455552222c20227365727665725f736565645f68617368223a202262353035373961316133303462653339353962663438613131306330356331653261393461633538353736333863363437343434303061653738316266656638222c2022636c69656e745f73656564223a202263686f73656e2d62792d616e6e222c20226e6f6e6365223a20352c202267616d65223a2022726f756c65747465227d
9	2026-12-26 10:33:15.547908+00	\N	3	0	0	\N	\N	\\x6597a0a2a36eac816e3df080cef79371	main	revealed-3	revealed	bingo75.v1	EUR	103	\N	\\x97bea218c5067b40affeda7db41335e0d9e8a515d8c91f7c818d1fabb6a81642	\N	\N	\N	\N	\N	\N	seed_revealed	server_seed_hash has been revealed; create a new seed	3e3277734d66dde6e251d1c683c20f4c	\\x7b226265745f6964223a202272657665616c65642d33222c202277616c6c65745f6964223a20226d61696e222c2022706c617965725f6964223a202272657665616c6564222c20227374616b655f6d696e6f72223a203130332c202263757272656e6379223a2022455552222c20227365727665725f736565645f68617368223a202239376265613231386335303637623430616666656461376462343133333565306439653861353135643863393166376338313864316661626236613831363432222c2022636c69656e745f73656564223a202263686f73656e2d62792d72657665616c6564222c20226e6f6e6365223a20337d
10	2026-12-26 10:33:16.044444+00	\N	\N	0	0	\N	\N	\\x10698744e8f7f362589664032d114104	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	\N	malformed	the message is not UTF-8 at byte 0; encode it as UTF-8; the message is not JSON: Expecting value at character 0	\N	\\xff206e6f74206120626574
11	2026-12-26 10:33:16.131075+00	\N	6	0	0	0	0	\\x2bf4a1c66474e69018fd3c2806ea184c	main	ann-6	ann	bingo75.v1	EUR	106	0	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	chosen-by-ann	\\x011924313d0d172a304804140034420c1e273a4705112c324a	\\x2741371d3e2521022a143b114b4035331f38491b10362344062c19432e1c1346423f09042d0b	\\x	\N	\N	\N	\N	\N	\N
15	2026-12-26 10:33:16.687694+00	\N	8	0	0	0	0	\\xef1fbbe18d8b5db7088447483921d06b	main	ann-8	ann	bingo75.v1	EUR	108	0	\\xb50579a1a304be3959bf48a110c05c1e2a94ac5857638c64744400ae781bfef8	chosen-by-ann	\\x071e253c3f0c1827383e0215003048011c232e450b11283247	\\x470c15314b2a1135293d44394334072621062f030d1c1008094224164012322d2c230a300e1a	\\x	\N	\N	\N	\N	\N	\N
6	2026-12-26 10:33:13.999863+00	\N	3	1	0	0	0	\\x322cf22f58f84caf06ab8ab65d036659	main	bob-3	bob	bingo75.v1	EUR	103	0	\\xd73b742b0e1aff5ee9ea0d98c1099f78056f2e92d011058e03ca7db80ad7d84d	chosen-by-bob	\\x0f10262f450a1128324a0413003842081b2239440716253441	\\x2043170f254205190a14343e3c401d1c33481624441e360e2f2d0c152a0d4b03492602213d06	\\x	\N	\N	\N	\N	\N	\N
\.


COPY public.watch_state (key, state) FROM stdin;
outcomes/bingo75.v1	\\x000000000000f03f
outcomes/bingo75.v1/main	\\x000000000000f03f
player/bingo75.v1/main/EUR/long	\\x7362c87ff1f1b53f00000000000010408f3ed503bead1a408877b847e395fd3f98e9102865eadc3f1059e30b05c7dd3f0000000000000000a196ceec870def3fa9625e5d6d3eda3fffffffffffffcf3c
player/bingo75.v1/main/EUR/bob	\\x23063d56fff6973f0000000000000040a26a952aa1a51a40000000000000000000000000000000000000000000000000c71ebbd17a27e03f000000000000c03c000000000000c03c000000000000c03c
player/bingo75.v1/main/EUR/revealed	\\x21063d56fff6873f0000000000000040f0545ff3d3a31a4000000000000000004850f520f339b03f0000000000000000c61ebbd17a27d03f000000000000c03c000000000000c03c000000000000c03c
return/keno80.v1	\\x0000000000000000000000000000f03f7371364cb47e37c0e85b4d35147e37c0dec714a4ed7b37c081db714e367337c0c82cae992f7f37c05cccf50fed7f37c0adf2f07add8237c0160263affe9137c000000000000000000000000000000000000000000000000058d8ec5a4fe9ee3f
return/keno80.v1/main	\\x0000000000000000000000000000f03f7371364cb47e37c0e85b4d35147e37c0dec714a4ed7b37c081db714e367337c0c82cae992f7f37c05cccf50fed7f37c0adf2f07add8237c0160263affe9137c000000000000000000000000000000000000000000000000058d8ec5a4fe9ee3f
outcomes/keno80.v1/main	\\x0000000000000000000000000000f03fb490086417a537c0f8f4dc0555a337c0e327224c129f37c0cd345941229337c09a482bfd946c37c070589514b9a737c0ef919e0b89a937c0ec8d1f9f1cae37c07fb1880c8bbc37c0b958167b820538c03c395e8a2fa337c07b54c1d66ba537c063bc4d4f3da637c01f40f80f5aa637c09bca4bbe66a637c09bca4bbe66a637c0afaa9acbb3a737c0bc51855400b037c03718c1a577a637c0bfc90e6be5a637c09bca4bbe66a637c09bca4bbe66a637c0c7f822532a9837c070121f8a26b737c021ea424011a237c025a6a2b4b7ab37c02e9eff0dc8a537c01e6cba902ca737c0000000000000000000000000000000000000000000000000000000000000000000000000000000002c09e2970d7fd73f0000000000000000271ae73c0522453f
outcomes/keno80.v1	\\x0000000000000000000000000000f03fb490086417a537c0f8f4dc0555a337c0e327224c129f37c0cd345941229337c09a482bfd946c37c070589514b9a737c0ef919e0b89a937c0ec8d1f9f1cae37c07fb1880c8bbc37c0b958167b820538c03c395e8a2fa337c07b54c1d66ba537c063bc4d4f3da637c01f40f80f5aa637c09bca4bbe66a637c09bca4bbe66a637c0afaa9acbb3a737c0bc51855400b037c03718c1a577a637c0bfc90e6be5a637c09bca4bbe66a637c09bca4bbe66a637c0c7f822532a9837c070121f8a26b737c021ea424011a237c025a6a2b4b7ab37c02e9eff0dc8a537c01e6cba902ca737c0000000000000000000000000000000000000000000000000000000000000000000000000000000002c09e2970d7fd73f0000000000000000271ae73c0522453f
player/keno80.v1/main/JPY/bob	\\x5182eaacb09f873f000000000000f03f19f1c81140cd1a40000000000000000000000000000000000000000000000000a82e9c5d41d9cf3f000000000000000000000000000000000000000000000000
stake_dependence/keno80.v1	\\x0000000000000000000000000000f03f2775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000002c09e2970d7fd73f
stakes/keno80.v1/JPY	\\x0000000000000000000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
return/bingo75.v1/main	\\x00000000000000000000000000002c4065d0651f998037c0feed2d2aa38537c0a5b9e5435f9937c0e6f20e8c48ed37c0303440a04f7d37c01769002ea77837c0ee98cb99076937c0a4f71882744937c000000000000000000000000000000000000000000000334004faebf1d7212940
player/bingo75.v1/main/EUR/ann	\\x95abbb6a49ef9f3f000000000000184026009235d2bd1a4000000000000000000000000000000000b655cd5acc86e53fc61ebbd17a27e03f00000000000000000000000000000000ffffffffffffd33c
stake_dependence/bingo75.v1	\\x00000000000000000000000000002c402775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000104050b7357242551340
return/bingo75.v1	\\x00000000000000000000000000002c4065d0651f998037c0feed2d2aa38537c0a5b9e5435f9937c0e6f20e8c48ed37c0303440a04f7d37c01769002ea77837c0ee98cb99076937c0a4f71882744937c000000000000000000000000000000000000000000000334004faebf1d7212940
stakes/bingo75.v1/EUR	\\x00000000000000000000000000002c40000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000104000000000000024400000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
player/house-keno.v1/main/EUR/bob	\\x0e258d2847dc7e3f000000000000f03f29c34e2d63db1a40000000000000000000000000000000000000000000000000794196976bcdc43f000000000000000000000000000000000000000000000000
outcomes/house-keno.v1	\\x0000000000000000000000000000f03f51f9999182a537c03d6aacb950a437c0345578d16ea137c0aca7919c709937c084c0c8e67b8037c0b7558d534da737c06cda93248aa837c07a2b704eadab37c0e0fc1850afb537c02c557427d2ea37c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c08ee49d2f459937c04cd3abd6ebb537c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d03f00000000000000000000000000000000
stakes/house-keno.v1/EUR	\\x0000000000000000000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000
return/house-keno.v1	\\x0000000000000000000000000000f03f6bcf8145b27e37c07837578efa7d37c066f0977a3e7b37c0b30e5ee9906f37c0bc54d58d2e7f37c037aca3e3e87f37c082a00afacc8237c09bdddcddb09137c0000000000000000000000000000000000000000000000000666666666666ee3f
return/house-keno.v1/main	\\x0000000000000000000000000000f03f6bcf8145b27e37c07837578efa7d37c066f0977a3e7b37c0b30e5ee9906f37c0bc54d58d2e7f37c037aca3e3e87f37c082a00afacc8237c09bdddcddb09137c0000000000000000000000000000000000000000000000000666666666666ee3f
outcomes/house-keno.v1/main	\\x0000000000000000000000000000f03f51f9999182a537c03d6aacb950a437c0345578d16ea137c0aca7919c709937c084c0c8e67b8037c0b7558d534da737c06cda93248aa837c07a2b704eadab37c0e0fc1850afb537c02c557427d2ea37c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c08ee49d2f459937c04cd3abd6ebb537c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c09bca4bbe66a637c000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d03f00000000000000000000000000000000
stake_dependence/house-keno.v1	\\x0000000000000000000000000000f03f2775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c02775133b7ecd36c00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d03f
\.


SELECT pg_catalog.setval('public.adjustments_serial_seq', 2, true);


SELECT pg_catalog.setval('public.alarms_id_seq', 6, true);


SELECT pg_catalog.setval('public.replay_runs_run_id_seq', 3, true);


SELECT pg_catalog.setval('public.vault_keys_serial_seq', 1, true);


ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_bet_id_wallet_id_sequence_key UNIQUE (bet_id, wallet_id, sequence);


ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (event_id);


ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_serial_key UNIQUE (serial);


ALTER TABLE ONLY public.alarms
    ADD CONSTRAINT alarms_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.games
    ADD CONSTRAINT games_pkey PRIMARY KEY (id);


ALTER TABLE ONLY public.monitor_cursors
    ADD CONSTRAINT monitor_cursors_pkey PRIMARY KEY (partition);


ALTER TABLE ONLY public.monitor_progress
    ADD CONSTRAINT monitor_progress_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY public.nonce_gaps
    ADD CONSTRAINT nonce_gaps_pkey PRIMARY KEY (commitment, nonce);


ALTER TABLE ONLY public.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (partition);


ALTER TABLE ONLY public.rejection_totals
    ADD CONSTRAINT rejection_totals_pkey PRIMARY KEY (partition, reason);


ALTER TABLE ONLY public.replay_runs
    ADD CONSTRAINT replay_runs_pkey PRIMARY KEY (run_id);


ALTER TABLE ONLY public.rtp_buckets
    ADD CONSTRAINT rtp_buckets_pkey PRIMARY KEY (span, starts_at, wallet_id, game, currency);


ALTER TABLE ONLY public.rtp_totals
    ADD CONSTRAINT rtp_totals_pkey PRIMARY KEY (partition, wallet_id, game, currency, spots, outcome_count);


ALTER TABLE ONLY public.rtp_trail
    ADD CONSTRAINT rtp_trail_pkey PRIMARY KEY (wallet_id, game, currency, rounds);


ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);


ALTER TABLE ONLY public.seed_marks
    ADD CONSTRAINT seed_marks_pkey PRIMARY KEY (partition);


ALTER TABLE ONLY public.seeds
    ADD CONSTRAINT seeds_pkey PRIMARY KEY (commitment);


ALTER TABLE ONLY public.settlement_lines
    ADD CONSTRAINT settlement_lines_pkey PRIMARY KEY (source_partition, source_epoch, source_offset, line);


ALTER TABLE ONLY public.unpublished_seeds
    ADD CONSTRAINT unpublished_seeds_pkey PRIMARY KEY (commitment);


ALTER TABLE ONLY public.vault_keys
    ADD CONSTRAINT vault_keys_pkey PRIMARY KEY (key_id);


ALTER TABLE ONLY public.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (source_partition, source_epoch, source_offset);


ALTER TABLE ONLY public.watch_state
    ADD CONSTRAINT watch_state_pkey PRIMARY KEY (key);


CREATE INDEX adjustments_by_source ON public.adjustments USING btree (source_partition, source_epoch, source_offset);


CREATE INDEX nonce_gaps_by_age ON public.nonce_gaps USING btree (examined, found_at);


CREATE UNIQUE INDEX one_open_alarm_per_key ON public.alarms USING btree (key) WHERE (acknowledged_at IS NULL);


CREATE UNIQUE INDEX one_rejection_per_conflict ON public.verdicts USING btree (event_id) WHERE (reason = 'bet_id_conflict'::text);


CREATE UNIQUE INDEX one_settlement_per_nonce ON public.verdicts USING btree (commitment, nonce) WHERE (reason IS NULL);


CREATE UNIQUE INDEX one_verdict_per_bet ON public.verdicts USING btree (bet_id, wallet_id) WHERE ((reason IS NULL) OR (reason <> ALL (ARRAY['malformed'::text, 'bet_id_conflict'::text])));


CREATE INDEX quarantine_by_source ON public.quarantine USING btree (source_partition, source_epoch, source_offset);


CREATE INDEX refused_nonces ON public.verdicts USING btree (commitment, nonce) WHERE (reason IS NOT NULL);


CREATE INDEX verdicts_by_time ON public.verdicts USING brin (decided_at) WITH (autosummarize='on');


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.acknowledged_losses FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON public.adjustments FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON public.quarantine FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON public.settlement_lines FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON public.verdicts FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER fixed_once_used BEFORE DELETE OR UPDATE ON public.games FOR EACH ROW WHEN ((old.first_used_at IS NOT NULL)) EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER never_lost BEFORE DELETE ON public.adjustments FOR EACH ROW EXECUTE FUNCTION public.refuse_delete();


CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON public.alarms FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON public.replay_runs FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER never_lost BEFORE DELETE OR TRUNCATE ON public.seeds FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_change();


CREATE TRIGGER never_lost BEFORE DELETE ON public.settlement_lines FOR EACH ROW EXECUTE FUNCTION public.refuse_delete();


CREATE TRIGGER never_lost BEFORE DELETE ON public.verdicts FOR EACH ROW EXECUTE FUNCTION public.refuse_delete();


CREATE TRIGGER revealed_for_good BEFORE UPDATE ON public.seeds FOR EACH ROW WHEN (((new.commitment <> old.commitment) OR ((old.revealed_at IS NOT NULL) AND (new.revealed_at IS DISTINCT FROM old.revealed_at)))) EXECUTE FUNCTION public.refuse_change();


ALTER TABLE ONLY public.acknowledged_losses
    ADD CONSTRAINT acknowledged_losses_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.replay_runs(run_id);


ALTER TABLE ONLY public.adjustments
    ADD CONSTRAINT adjustments_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.replay_runs(run_id);


ALTER TABLE ONLY public.quarantine
    ADD CONSTRAINT quarantine_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.replay_runs(run_id);


