"""The sites that earlier releases wrote, upgraded. The `story_*` modules say what is in each."""

import pyarrow.parquet as pq
import pytest

from tests.faults.derive import derive
from tests.harness.public_log import await_logged, check, keep_log
from tests.harness.release import COMMITS
from tests.harness.site import TOKENS
from tests.harness.wallet import sha256
from tests.services.archive.steps import files
from tests.services.draws.steps import assert_paid_rightly, await_finish
from tests.upgrade.cast import ERASED, SECRETS, SNAPSHOTS, BareSite, bet, one_of_each_game, ticket
from tests.upgrade.snapshot import restore
from worker.core.games.catalog import builtin_rules
from worker.stores.postgres.migrate import MIGRATIONS

EMPTY = {
    "0.1.0": set(),
    "0.2.0": {
        *("acknowledged_losses", "late_bets", "nonce_gaps", "quarantine"),
        *("unpublished_seeds",),
    },
}
"""The tables in which a snapshot has no rows."""
VIEWS = ("settlements", "rejections", "settlement_lines")
MONEY = (
    "SELECT event_id, bet_id, amount_minor, reason, outcome, adjusted_at FROM adjustments",
    "SELECT partition, game, currency, outcome_count, rounds, payout_minor FROM rtp_totals",
    "SELECT partition, reason, rejections FROM rejection_totals",
)
REBUILT = (
    *(f"SELECT * FROM {view}" for view in VIEWS),
    "SELECT commitment, wallet_id, player_id, revealed_at FROM seeds",
    *MONEY,
)


@pytest.fixture
def site(kafka, postgres, tmp_path, version):
    with BareSite(kafka, postgres, tmp_path) as site:
        restore(site, SNAPSHOTS / version)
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
    return {table: f"SELECT {columns} FROM {table}" for table, columns in tables}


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


def assert_rebuilds(site, queries):
    ledger, announced = contents(site, queries), answers(site)
    site.lose_database()
    site.replay("--apply")
    assert contents(site, queries) == ledger
    assert answers(site) == announced
    assert_replays_clean(site.replay())


def as_renamed(query):
    if not query.endswith(" FROM partitions"):
        return query
    query = query.replace("outputs_original", "first_outputs AS outputs_original")
    return query.replace("ticket", "stamp AS ticket")


def assert_migration_keeps_every_row(site, version):
    tables = select_every_table(site)
    del tables["schema_migrations"]
    stored, applied = contents(site, tables.values()), site.sql("SELECT FROM schema_migrations")
    assert {table for table, query in tables.items() if not stored[query]} <= EMPTY[version]
    assert site.ask("migrate")["applied"] == [each.name for each in MIGRATIONS[len(applied) :]]
    # What the archive's index holds is made again from its files, and tested by resending.
    for table in ("archived_ids", "archived_players", "archived_rejections", "archive_place"):
        stored.pop(tables.pop(table, None), None)
    marks = [stored.pop(tables.pop(name, None), ()) for name in ("seed_marks", "draw_marks")]
    carried = site.sql("SELECT FROM topic_marks WHERE mirror IN ('seeds', 'draws', 'accepted')")
    assert len(carried) == sum(map(len, marks))
    kept = {query: contents(site, [new := as_renamed(query)])[new] for query in stored}
    if log := tables.get("operator_log"):  # it gains the archive's manifests
        kept[log] = {row for row in kept[log] if "action='archive segment'" not in row}
    if version == "0.2.0":  # its halls were among the draws' records alone
        (hall,) = kept[tables["games"]] - stored[tables["games"]]
        assert "hall90.v1" in hall
        kept[tables["games"]].remove(hall)
    assert kept == stored
    noted = site.sql("SELECT name, version, oldest_release FROM schema_migrations ORDER BY name")
    assert list(map(tuple, noted)) == [
        (each.name, each.oldest_version, each.oldest_release) for each in MIGRATIONS
    ]


def settle_on_after_0_1_0(site, *, was_rebuilt):
    old_answers = answers(site)
    worker = site.start_worker()
    resent = [bet("ann", 1), bet("long", 3), bet("revealed", 1), bet("ann", 5, game="roulette")]
    assert settle(site, resent, 1) == {}
    refused = [bet("revealed", 4), bet("ann", 4, bet_id="old nonce"), bet("long", 6)]
    new = settle(site, [*one_of_each_game("bob", 6), bet("unpublished", 1), *refused], 0)
    assert kinds(new) == {
        **dict.fromkeys(("bob-6", "bob-7", "bob-8"), "payout"),
        "unpublished-1": "unknown_seed" if was_rebuilt else "payout",  # Kafka never had its seed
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
    if was_rebuilt:
        return
    assert worker.metric("drift_alarm")["rederivation", "bingo75.v1"] == 1
    old_alarms = {alarm["id"]: alarm for alarm in get("/v1/rtp")["alarms"]}
    assert [old_alarms[number]["bet_id"] for number in (2, 3)] == ["ann-2", "ann-3"]
    assert all("replay" in old_alarms[number]["next_step"] for number in (2, 3))
    worker.wait_until(lambda: not site.sql("SELECT FROM unpublished_seeds"))


def settle_on_after_0_2_0(site, *, was_rebuilt):
    assert site.sql("SELECT FROM tickets")
    ((draw_id,),) = site.sql("SELECT draw_id FROM draws WHERE step = 0")
    draw = {"draw_id": draw_id, "game": "hall90.v1"}
    waiting = [ticket(draw, player) for player in ("ann", "bob")]
    worker = site.start_worker()
    assert_paid_rightly(site, await_finish(site, draw), waiting)
    site.drain()

    halls = {t["draw_id"] for t in site.events(site.topics.accepted) if t["game"] == draw["game"]}
    (archived_draw_id,) = halls - {draw_id}
    listed = site.ask("draws", "list", "--game", draw["game"], "--state", "settled")["draws"]
    assert {each["draw_id"] for each in listed} == halls
    record = site.ask("draws", "show", archived_draw_id)
    assert record["rules"] == builtin_rules()["hall90.v1"].definition
    assert site.sql("SELECT FROM games WHERE id = 'hall90.v1' AND first_used_at IS NOT NULL")
    resent = [
        *(bet("ann", 1), bet("ann", 2), bet("bob", 2), bet("ann", 5, game="roulette")),
        *(bet("ann", 4, stake_minor=7), bet("ann", 6), *one_of_each_game("bob", 3)),
        *(bet("eve", 1), bet("eve", 4), bet("ann", 7), *waiting),
        ticket(draw | {"draw_id": archived_draw_id}, "bob"),
    ]
    assert settle(site, resent, 1) == {}
    refused = [
        bet("ann", 3, bet_id="archived nonce"),
        bet("ann", 9, stake_minor=5001),
        bet("bob", 22, game="keno40-low.v1", picks=[7]),
        bet("revealed", 4),
    ]
    assert kinds(settle(site, [*one_of_each_game("bob", 6), *refused], 0)) == {
        **dict.fromkeys(("bob-6", "bob-7", "bob-8"), "payout"),
        "archived nonce": "nonce_reused",
        "ann-9": "stake_out_of_range",
        "bob-22": "game_disabled",
        "revealed-4": "seed_revealed",
    }

    def get(bet_id):
        return worker.request("GET", f"/v1/bets/main/{bet_id}", TOKENS["main"]).json

    adjusted = {name: get(name)["adjustments"] for name in ("ann-2", "bob-2", "ann-7")}
    reasons = {name: each["reason"] for name, (each,) in adjusted.items()}
    assert reasons == {"ann-2": "overpaid", "bob-2": "voided", "ann-7": "voided"}
    assert adjusted["ann-2"][0]["amount_minor"] == "-102"
    assert len({get(name)["player_id"] for name in ("eve-1", "eve-2", "eve-4")}) == 1
    assert_erased(site)


def assert_erased(site):
    assert ERASED not in site.dump().decode()
    for path in files(site):
        kept = pq.read_table(path).to_pylist() if path.suffix == ".parquet" else path.read_bytes()
        assert ERASED not in str(kept), path


SETTLE_ON = {"0.1.0": settle_on_after_0_1_0, "0.2.0": settle_on_after_0_2_0}
EACH_RELEASE = pytest.mark.parametrize("version", COMMITS)


@EACH_RELEASE
def test_its_data_migrates_settles_on_replays_clean_and_rebuilds(site, version, releases):
    assert_migration_keeps_every_row(site, version)
    assert "upgrade fairsettle" in releases(version).cli(site.env, "run", expect=2).stderr
    assert_replays_clean(site.replay())
    SETTLE_ON[version](site, was_rebuilt=False)
    site.stop_workers()
    assert_replays_clean(site.replay())
    assert_rebuilds(site, REBUILT)
    assert_erased(site)


@EACH_RELEASE
def test_a_database_lost_before_the_upgrade_is_rebuilt_and_settles_on(site, version):
    as_released = select_every_table(site)
    assert_rebuilds(site, [*(as_released[view] for view in VIEWS), *MONEY])
    SETTLE_ON[version](site, was_rebuilt=True)
    site.stop_workers()
    assert_replays_clean(site.replay())


@EACH_RELEASE
def test_an_older_worker_that_is_left_running_settles_nothing_more(site, version, releases):
    old = site.start_worker(program=releases(version).program)
    site.ask("migrate")
    before = answers(site)
    site.place([bet("ann", 900)], 0)
    old.wait_until(lambda: "lacks our schema" in old.output())
    assert answers(site) == before


@pytest.mark.parametrize("version", ["0.2.0"])
def test_a_file_that_was_lost_before_the_upgrade_frees_no_id(site, version):
    for path in site.archive.glob("verdicts/*/*"):
        path.unlink()
    sent = [(each.key, each.value) for each in site.kafka.read(site.topics.bets)]
    for topic in (site.topics.payouts, site.topics.rejected):
        site.kafka.expire(topic, site.kafka.ends(topic))
    assert "workers hold until" in site.ask("migrate", expect=2)
    site.replay("--apply", "--acknowledge-loss")
    site.start_worker()
    site.send(sent)
    site.drain()
    assert [
        e for e in answers(site).values() if e.get("refund", True) and not e.get("draw_id")
    ] == []


@pytest.mark.parametrize("version", COMMITS)
def test_the_public_log_takes_in_all_that_a_release_stored(site):
    site.ask("migrate")
    keep_log(site)
    site.start_worker()
    site.drain()
    await_logged(site)
    assert check(site)["compared"] >= len(answers(site)) > 20
