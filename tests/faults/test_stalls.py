"""Ordinary conditions must not stop settlement for good: each ends, or is a hold with a way out."""

import signal

import pytest

from tests.faults.checker import check
from tests.faults.history import read_history
from tests.harness.raw_requests import quota
from tests.harness.site import TOKENS
from tests.harness.wallet import record
from tests.services.history.steps import assert_work_resumes
from worker.local.process import holds_within


@pytest.fixture
def site(site):
    site.seat(5)
    return site


def test_a_fetch_quota_slows_the_worker_and_replay_and_stops_neither(site):
    site.place([site.wallet.bet(padding="x" * 20_000) for _ in range(110)], 0)
    with quota(site, "consumer_byte_rate", 200_000):
        worker = site.start_worker(ready=False)
        site.drain()
        assert worker.metric("retries_total") == {(): 0}
        assert site.replay("--from-offset", 70)["checked"] == 40
    assert check(read_history(site)) == {}


@pytest.mark.parametrize("name", ["bets", "payouts", "seeds"])
def test_a_deleted_topic_holds_and_is_not_made_again_with_the_brokers_defaults(site, name):
    topic, worker = getattr(site.topics, name), site.start_worker()
    site.place(site.wallet.bets(5), 0)
    site.drain()
    site.kafka.delete_topics(topic)
    if name == "payouts":
        site.place(site.wallet.bets(5), 0)
    worker.wait_until(lambda: "topic_missing" in worker.holds().values())
    if name == "seeds":
        worker.request("POST", "/v1/seeds", TOKENS["main"], {"player_id": "p"})
    if name == "bets":
        worker.wait_until(lambda: not worker.metric("partitions")[()] or topic_exists(site, topic))
    assert not topic_exists(site, topic)
    assert site.ask("migrate")["created"] == [topic]


def test_every_other_topic_holds_an_idle_worker_until_it_is_made_again(site):
    worker = site.start_worker()
    for name in ("games", "draws", "log", "accepted", "rejected"):
        site.kafka.delete_topics(topic := getattr(site.topics, name))
        assert holds_within(20, lambda: "topic_missing" in worker.holds().values()), name
        assert site.ask("migrate")["created"] == [topic]
        worker.wait_until(worker.is_ready)
    site.place(site.wallet.bets(5), 0)
    site.drain()
    assert site.kafka.read(site.topics.games)


def topic_exists(site, topic):
    return topic in site.kafka.admin.list_topics(timeout=60).topics


def test_a_short_statement_timeout_shrinks_the_batch(site):
    # A millisecond a row, so that a whole batch cannot make it however quick the machine is.
    site.script(f"""
        CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN PERFORM pg_sleep(0.001); RETURN NEW; END $$;
        CREATE TRIGGER dawdle BEFORE INSERT ON verdicts FOR EACH ROW EXECUTE FUNCTION dawdle();
        ALTER DATABASE {site.name} SET statement_timeout = '500ms'
    """)
    site.place(site.wallet.bets(800), 0)
    site.start_worker(ready=False)
    site.drain(40)
    site.script(f"SET statement_timeout = 0; ALTER DATABASE {site.name} RESET statement_timeout")
    assert check(read_history(site)) == {}


def test_a_lost_synchronous_standby_is_a_hold_and_sessions_do_not_pile_up(site):
    def want_standby(name):
        site.script(f"ALTER SYSTEM SET synchronous_standby_names = '{name}'")
        site.script("SELECT pg_reload_conf()")

    def waiting():
        return site.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")[0][0]

    worker = site.start_worker(timeout_seconds=3)
    want_standby("gone")
    try:
        worker.wait_until(waiting)  # the monitor's next commit
        site.place(site.wallet.bets(5), 0)
        worker.wait_until(lambda: worker.holds().get("partition 0") == "standby_missing")
        stuck = waiting()
        for number in range(3):
            body = {"player_id": f"late-{number}"}
            assert worker.request("POST", "/v1/seeds", TOKENS["main"], body).status == 503
        assert waiting() == stuck
        assert site.payouts() == []
    finally:
        want_standby("")
    assert_work_resumes(site)


@pytest.mark.parametrize("table", ["verdicts", "settlement_lines"])
def test_a_row_in_a_bets_place_holds_until_a_replay_removes_it(site, table):
    worker = site.start_worker()
    site.place(site.wallet.bets(10), 0)
    site.drain()
    forge = {
        "verdicts": """
            CREATE TEMP TABLE forged AS SELECT * FROM verdicts WHERE source_offset = 0;
            UPDATE forged SET source_offset = 12, bet_id = 'forged', nonce = 999, lines = '';
            INSERT INTO verdicts SELECT * FROM forged""",
        "settlement_lines": """
            INSERT INTO settlement_lines
            SELECT place, 0, 0, line, 'main', 'forged'
            FROM generate_series(10, 39) AS place, generate_series(0, 11) AS line""",
    }
    site.script(forge[table])
    site.place(site.wallet.bets(30), 0)
    worker.wait_until(lambda: worker.holds() == {"partition 0": "stray_rows"})
    last = {"verdicts": 12, "settlement_lines": 39}[table]
    assert any(f"offset {last} " in line.get("detail", "") for line in worker.logs())
    assert "stray_rows" in site.doctor(expect=1)["holds"]

    assert "forged_row" in site.replay("--apply")["mended"]
    assert_work_resumes(site)


def test_a_damaged_record_batch_holds_at_its_offset_until_the_loss_is_accepted(site, kafka):
    site.place(site.wallet.bets(3), 0)
    site.place([site.wallet.bet(client_seed="on a bad sector")], 0)
    site.place(site.wallet.bets(3), 0)
    (segment,) = (kafka.nodes[0].directory / "data" / f"{site.topics.bets}-0").glob("*.log")
    with segment.open("r+b") as file:
        file.seek(file.read().index(b"on a bad sector"))
        file.write(b"?")
    site.place(site.wallet.bets(3), 1)

    worker = site.start_worker(ready=False)
    worker.wait_until(lambda: worker.holds() == {"partition 0": "batch_unreadable"})
    worker.wait_until(lambda: len(site.payouts()) == 6)
    assert any("offset 3 " in line.get("detail", "") for line in worker.logs())

    site.kafka.expire(site.topics.bets, {0: 4})
    assert site.replay("--apply", "--acknowledge-loss")["mended"] == {"lost_bets": 1}
    site.drain()
    assert len(site.payouts()) == 9


def test_bets_behind_an_open_transaction_show_as_lag_and_as_blocked(site):
    worker = site.start_worker()
    producer = site.kafka.producer(transactional_id=f"{site.name}.wallet")
    producer.init_transactions()
    producer.begin_transaction()
    site.send([record(site.wallet.bet(), 0)], producer)
    site.place(site.wallet.bets(20), 0)

    worker.wait_until(lambda: worker.metric("lag_offsets") == {("0",): 21, ("1",): 0})
    worker.wait_until(lambda: worker.metric("blocked_seconds").get(("0",)))
    assert worker.metric("blocked_seconds")["1",] == 0
    producer.commit_transaction()
    site.drain()
    worker.wait_until(lambda: worker.metric("blocked_seconds") == {("0",): 0, ("1",): 0})


def test_a_damaged_row_that_awaits_its_announcement_holds_its_own_partition_alone(site):
    site.start_worker()
    site.place([site.wallet.bet(game="roulette")], 0)
    site.drain()
    site.stop_workers()
    site.tamper("UPDATE verdicts SET reason = 'smudged'; UPDATE partitions SET announced = 0")
    site.place(site.wallet.bets(3), 1)

    worker = site.start_worker(ready=False)
    worker.wait_until(lambda: site.has_answered({1: 3}))
    assert worker.holds() == {"partition 0": "row_damaged"}
    assert "too damaged to read" in site.replay(expect=2)
    site.tamper("DELETE FROM verdicts WHERE reason = 'smudged'")
    worker.wait_until(worker.is_ready)
    assert site.replay("--apply")["mended"] == {"missing_row": 1}


def test_a_bet_that_postgres_will_not_store_stops_its_own_partition_alone(site):
    site.script("ALTER TABLE verdicts ADD CHECK (bet_id <> 'unstorable')")
    site.place([site.wallet.bet(bet_id="unstorable")], 0)
    site.place(site.wallet.bets(3), 1)
    worker = site.start_worker(ready=False)
    worker.wait_until(lambda: site.has_answered({1: 3}))
    problems = worker.request("GET", "/readyz").json["problems"]
    assert "partition 0" in {problem["activity"] for problem in problems}
    assert len(site.payouts()) == 3


def test_a_worker_that_cannot_get_back_into_the_group_is_not_ready(site):
    site.configure(session_seconds=120, timeout_seconds=80)  # how long a rebalance may wait
    worker, frozen = site.start_worker(), site.start_worker()
    worker.wait_until(lambda: worker.metric("partitions")[()] and worker.is_ready())
    frozen.send_signal(signal.SIGSTOP)
    try:
        site.start_worker(ready=False)  # begins a rebalance, which waits for the frozen worker
        worker.wait_until(lambda: worker.metric("partitions") == {(): 0})
        problems = worker.request("GET", "/readyz").json["problems"]
        assert [problem["activity"] for problem in problems] == ["group"]
        assert worker.metric("ready") == {(): 0}
        assert "revoked" in [line["event"] for line in worker.logs()]
    finally:
        frozen.send_signal(signal.SIGCONT)
    worker.wait_until(worker.is_ready)
