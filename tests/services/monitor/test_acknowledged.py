"""An acknowledged alarm stays so when the monitor reads its rounds again."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from tests.faults.derive import derive
from tests.services.monitor.test_alarms import GAPS_COME_DUE, insider
from tests.services.monitor.test_live import watched
from tests.services.monitor.test_refunds import expired, fetch, winners
from worker.stores.ledger.acknowledgements import restore_acknowledgements
from worker.stores.ledger.alarms import acknowledge, list_alarms
from worker.stores.ledger.operator_log import add_entries, read_entries

FAULTS = {
    "player": lambda house: insider(house, 150),
    "outcomes": lambda house: [bet for bet in house.wallet.bets(300) if not house.wins(bet)],
    "refunded_rounds": lambda house: expired(winners(house, 64)),
    "missing_nonces": lambda house: [
        bet for bet in house.wallet.bets(360) if bet["nonce"] % 2 or not house.wins(bet)
    ],
}
LOST = (
    *("alarms", "operator_log", "watch_state", "monitor_cursors", "nonce_gaps"),
    *("refunded_rounds", "rtp_buckets", "rtp_trail"),
)
PLAYER_STATE = "SELECT * FROM watch_state WHERE key LIKE 'player/%/EUR/p-3'"


async def checks_ringing(house, most=20_000):
    await house.watch(most)
    await house.script(GAPS_COME_DUE)
    return {alarm.check for alarm in await house.watch()}


async def acknowledge_all(house):
    async with house.database.transaction() as tx:
        await acknowledge(tx, [alarm.id for alarm in await list_alarms(tx)], "on call", "seen")


async def back_up(house):
    await house.script(";".join(f"CREATE TABLE old_{name} AS TABLE {name}" for name in LOST))


async def go_back(house, change=lambda entry: entry):
    """Puts the monitor's tables back as they were backed up, and then restores the log."""
    entries = [change(entry) for entry in await house.database.ask(read_entries)]
    await house.script(
        "SET LOCAL session_replication_role = replica;"
        + "".join(
            f"DELETE FROM {name}; INSERT INTO {name} OVERRIDING SYSTEM VALUE TABLE old_{name};"
            for name in LOST
        )
    )
    async with house.database.transaction() as tx:
        for _ in range(2):  # as by two workers
            await restore_acknowledgements(tx, entries)
        await add_entries(tx, entries)


async def history(house):
    async with house.database.transaction() as tx:
        alarms = await list_alarms(tx, acknowledged_too=True)
    return sorted(
        (a.raised_at, a.check, str(a.wallet_id), str(a.figures), a.reason) for a in alarms
    )


@pytest.mark.parametrize("backup", ["empty", "ringing"])
@pytest.mark.parametrize("check", FAULTS)
async def test_it_stays_closed_and_a_fault_that_goes_on_rings(house, check, backup):
    if backup == "empty":
        await back_up(house)
    await house.settle(FAULTS[check](house))
    if backup == "ringing":
        await house.watch()
        await back_up(house)
    assert check in await checks_ringing(house)
    await acknowledge_all(house)
    before = await history(house)

    await go_back(house)
    assert await checks_ringing(house, most=200) == set()
    assert await history(house) == before

    await house.settle(FAULTS[check](house))
    assert check in await checks_ringing(house)
    await go_back(house)
    assert check in await checks_ringing(house)


async def test_the_check_starts_afresh_at_the_same_round_of_each_partition(house):
    await back_up(house)
    for partition in (0, 1):
        await house.settle(insider(house, 80), partition)
    assert "player" in await checks_ringing(house)
    await house.settle(insider(house, 7), 1)  # settled before the acknowledgement, read after it
    await acknowledge_all(house)
    await house.settle(insider(house, 5), 2)
    await house.watch()
    ((key, state),) = await fetch(house, PLAYER_STATE)
    assert memoryview(state).cast("d")[1] == 12

    await go_back(house)
    assert await house.watch() == []
    ((key_again, again),) = await fetch(house, PLAYER_STATE)
    assert key_again == key
    assert list(memoryview(again).cast("d")) == pytest.approx(list(memoryview(state).cast("d")))


@pytest.mark.parametrize(
    ("after", "later"),
    [({}, timedelta(0)), ({"watched_to": {"0": [9, 0]}}, timedelta(hours=1))],
    ids=["by the last release", "with the cursors of a lost topic"],
)
async def test_its_time_ends_an_acknowledgement_that_has_no_use_of_cursors(house, after, later):
    def change(entry):
        return msgspec.structs.replace(entry, after=after)

    await back_up(house)
    await house.settle(insider(house, 150))
    assert "player" in await checks_ringing(house)
    await acknowledge_all(house)
    await go_back(house, change)
    assert await checks_ringing(house) == set()
    await house.settle(insider(house, 150), now=datetime.now(UTC) + later)
    assert "player" in await checks_ringing(house)


def test_real_workers_keep_it_closed_through_a_restore_and_a_rebuild(site):
    def cheat(player):
        bets = [site.wallet.bet(player, currency="EUR") for _ in range(200)]
        secret = site.wallet.seeds[bets[0]["server_seed_hash"]]["server_seed"]
        site.place([bet | {"stake_minor": 900 if derive(secret, bet)[1] else 10} for bet in bets])
        site.drain()

    def players(*options, expect=1):
        alarms = site.ask("alarms", "list", *options, expect=expect)["alarms"]
        return [(a["player_id"], a["reason"], a["id"]) for a in alarms if a["check"] == "player"]

    def history():
        return Counter(each[:2] for each in players("--all"))

    def watch(rounds):
        worker = site.start_worker(false_alarms="1 per year at 10 bets/s")
        worker.wait_until(lambda: watched(worker) == rounds)
        return worker

    site.seat(2)
    site.start_worker(monitor="off")
    cheat("p-0")
    cheat("p-1")
    site.stop_workers()
    unwatched = site.dump()
    assert watch(400).metric("false_alarm_budget_rounds") == {(): 315_576_000}
    site.stop_workers()  # so that only the command can copy its entry to Kafka
    ids = {player: number for player, _, number in players()}
    shown = site.cli("alarms", "list", expect=1).stdout
    for part in ("p-0, currency EUR, bet ", "Rounds watched: ", "Likely cause: ", "Next step: "):
        assert part in shown
    assert not site.cli("alarms", "ack", ids["p-0"], "--reason", "rotated").stderr
    expected = {("p-0", "rotated"): 1, ("p-1", None): 1}

    site.restore(unwatched)
    watch(400)
    assert history() == expected
    site.stop_workers()

    site.lose_database()
    site.replay("--apply")
    worker = watch(400)
    assert history() == expected
    cheat("p-0")
    worker.wait_until(lambda: watched(worker) == 600)
    ids = {player: number for player, _, number in players()}
    assert ids.keys() == {"p-0", "p-1"}

    done = site.cli("alarms", "ack", ids["p-1"], "--reason", "no Kafka here", kafka="")
    assert "FAIRSETTLE_KAFKA is not set" in done.stderr
    worker.wait_until(lambda: "no Kafka here" in json.dumps(site.events(site.topics.log)))
