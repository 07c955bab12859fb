"""The monitor reads every round in order of time, and does no needless work."""

import asyncio
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from tests.harness.verdicts import GAMES
from tests.services.monitor.conftest import KEYRING
from worker.services.monitor.follow import next_rounds
from worker.services.stream import watching
from worker.stores.ledger import monitor as store


@pytest.fixture
def spy(monkeypatch):
    """Collects the arguments and result of each call of a function of the store."""

    def on(name):
        original, calls = getattr(store, name), []

        async def noted(tx, *arguments):
            calls.append((arguments, result := await original(tx, *arguments)))
            return result

        monkeypatch.setattr(store, name, noted)
        return calls

    return on


async def test_uneven_partitions_are_read_in_order_of_time_and_hardly_twice(house, spy):
    start, settled = datetime.now(UTC), []
    for second in range(12):
        for partition, count in enumerate((60, 12, 3)):
            now = start + timedelta(seconds=second, milliseconds=partition)
            settled += await house.settle(house.wallet.bets(count), partition, now)

    reads, taken, more, passes = spy("rounds"), [], True, 0
    while more:
        async with house.database.transaction() as tx:
            rows, more = await next_rounds(tx, await store.unread(tx), 300)
        taken, passes = taken + rows, passes + 1

    assert [row.source for row in taken] == [verdict.source for verdict in settled]
    assert passes >= 3
    assert sum(len(page) for _, pages in reads for page in pages) < 1.1 * len(settled)


async def test_a_gap_is_found_between_two_passes_and_sought_nowhere_else(house, spy):
    monitor, bets = house.monitor(), [house.wallet.bet("p-3") for _ in range(9)]
    await house.settle(bets[:3])
    await monitor.make_pass()

    searches = spy("note_gaps")
    for part in (bets[3:6], bets[7:]):
        await house.settle(part)
        await monitor.make_pass()

    assert [nonce for (sought, *_), _ in searches for _, nonce in sought] == [bets[7]["nonce"]]
    gaps = await house.database.ask(lambda tx: tx.fetch("SELECT nonce FROM nonce_gaps"))
    assert [gap["nonce"] for gap in gaps] == [bets[6]["nonce"]]


async def test_a_pass_is_due_for_new_rounds_for_a_gap_and_after_a_pause(house):
    monitor, bets = house.monitor(), [house.wallet.bet("p-3") for _ in range(3)]
    await monitor.make_pass()
    await house.settle(bets[:1])
    assert await monitor.is_due()
    await monitor.make_pass()
    assert not await monitor.is_due()

    await house.script("UPDATE monitor_progress SET passed_at = passed_at - interval '5 seconds'")
    assert await monitor.is_due()

    await house.settle(bets[2:])
    await monitor.make_pass()
    assert await monitor.is_due()


async def test_an_endless_backlog_leaves_the_monitor_five_minutes_behind(house, monkeypatch):
    for minutes in (9, 8, 7, 6, 4, 3, 2, 1):
        await house.settle(
            house.wallet.bets(30), now=datetime.now(UTC) - timedelta(minutes=minutes)
        )
    has_yielded = asyncio.Event()

    async def rest(_):
        has_yielded.set()
        await asyncio.Future()

    monkeypatch.setattr(watching, "asyncio", SimpleNamespace(sleep=rest))
    monkeypatch.setattr(watching, "ROUNDS_PER_PASS", 10)
    monkeypatch.setattr(watching, "restore_log", AsyncMock())
    context = SimpleNamespace(
        database=house.database,
        vault=SimpleNamespace(keyring=KEYRING),
        rules=SimpleNamespace(games=GAMES),
        status=SimpleNamespace(is_draining=True),
        rounds_per_false_alarm=10**8,
        metrics_wallets=1,
    )
    task = asyncio.create_task(watching.keep_watching(context, None))
    await has_yielded.wait()
    task.cancel()

    _, unread = await house.database.ask(store.progress)
    assert 0 < unread < 4 * 30
