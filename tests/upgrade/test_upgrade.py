"""A site that the last release wrote, upgraded and rolled back. `generate.py` tells its story."""

import pytest

from tests.faults.derive import derive
from tests.harness.site import TOKENS
from tests.harness.wallet import sha256
from tests.upgrade.cast import FIXTURE, SECRETS, BareSite, bet, one_of_each_game
from tests.upgrade.snapshot import released_topics, restore
from worker.ledger.migrate import MIGRATIONS

REBUILT = (
    *(f"SELECT * FROM {view}" for view in ("settlements", "rejections", "settlement_lines")),
    "SELECT commitment, wallet_id, player_id, revealed_at FROM seeds",
    "SELECT event_id, bet_id, amount_minor, reason, outcome, adjusted_at FROM adjustments",
    "SELECT partition, game, currency, outcome_count, rounds, payout_minor FROM rtp_totals",
    "SELECT partition, reason, rejections FROM rejection_totals",
)


@pytest.fixture
def site(kafka, postgres, tmp_path):
    with BareSite(kafka, postgres, tmp_path) as site:
        restore(site, FIXTURE)
        yield site
    for worker in site.workers:
        print(f"--- {worker.log}\n{worker.output()[-4000:]}")  # shown if the test failed
    site.remove()


def select_every_table(site):
    """A query for each, with the columns that it has now."""
    tables = site.sql("""
        SELECT table_name, string_agg(quote_ident(column_name), ', ')
        FROM information_schema.columns WHERE table_schema = 'public' GROUP BY 1
    """)
    return [f"SELECT {columns} FROM {table}" for table, columns in tables]


def contents(site, queries):
    return {query: set(map(repr, site.sql(query))) for query in queries}


def answers(site):
    events = site.payouts() + site.rejections()
    by_id = {event["event_id"]: event for event in events}
    assert len(by_id) == len(events), "an answer was sent twice"
    return by_id


def settle(site, bets, partition):
    """Each new answer by its bet's id. The earlier answers must stand."""
    before = answers(site)
    site.place(bets, partition)
    site.drain()
    after = answers(site)
    assert before.items() <= after.items()
    return {event["bet_id"]: event for name, event in after.items() if name not in before}


def kinds(new_answers):
    return {bet_id: event.get("reason", event["type"]) for bet_id, event in new_answers.items()}


def assert_replays_clean(summary):
    assert (summary["differences"], summary["unverified"]) == ({}, 0)
    assert summary["checked"] > 20


def test_the_last_releases_data_migrates_settles_on_replays_clean_and_rebuilds(site):
    tables = select_every_table(site)
    released, old_answers = contents(site, tables), answers(site)
    assert [query for query, rows in released.items() if not rows] == []
    assert all(any(site.kafka.ends(topic).values()) for topic in released_topics(site).values())

    assert site.ask("migrate")["applied"] == [each.name for each in MIGRATIONS[4:]]
    for query, rows in contents(site, tables).items():
        assert rows >= released[query] if "schema_migrations" in query else rows == released[query]
    assert_replays_clean(site.replay())

    worker = site.start_worker()
    resent = [bet("ann", 1), bet("long", 3), bet("revealed", 1), bet("ann", 5, game="roulette")]
    assert settle(site, resent, 1) == {}
    refused = [bet("revealed", 4), bet("ann", 4, bet_id="old nonce"), bet("long", 6)]
    new = settle(site, [*one_of_each_game("bob", 6), bet("unpublished", 1), *refused], 0)
    assert kinds(new) == {
        **dict.fromkeys(("bob-6", "bob-7", "bob-8", "unpublished-1"), "payout"),
        **dict.fromkeys(("revealed-4", "long-6"), "seed_revealed"),
        "old nonce": "nonce_reused",
    }
    winner = bet("bob", 6)
    pay100 = derive(SECRETS["bob"], winner)[1]
    assert int(new["bob-6"]["amount_minor"]) == winner["stake_minor"] * pay100 // 100 > 0

    def get(path):
        return worker.request("GET", path, TOKENS["main"]).json

    assert get(f"/v1/seeds/{sha256(SECRETS['revealed'])}")["server_seed"] == SECRETS["revealed"]
    assert SECRETS["ann"] not in str(get(f"/v1/seeds/{sha256(SECRETS['ann'])}"))
    (adjustment,) = get("/v1/bets/main/ann-2")["adjustments"]
    assert adjustment == old_answers[adjustment["event_id"]]
    assert adjustment["amount_minor"] == "-50"
    assert worker.metric("drift_alarm")["rederivation", "bingo75.v1"] == 1
    old_alarms = {alarm["id"]: alarm for alarm in get("/v1/rtp")["alarms"]}
    assert [old_alarms[number]["bet_id"] for number in (2, 3)] == ["ann-2", "ann-3"]
    assert all("replay" in old_alarms[number]["next_step"] for number in (2, 3))
    worker.wait_until(lambda: not site.sql("SELECT FROM unpublished_seeds"))
    site.stop_workers()
    assert_replays_clean(site.replay())

    ledger, announced = contents(site, REBUILT), answers(site)
    site.lose_database()
    site.replay("--apply")
    assert contents(site, REBUILT) == ledger
    assert answers(site) == announced
    assert_replays_clean(site.replay())
