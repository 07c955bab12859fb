"""Reading a range of places costs the same however many rows come after it."""

import json
from datetime import timedelta
from functools import partial

import pytest

from tests.harness.verdicts import GAMES, NOW, verdicts_for
from tests.harness.wallet import Wallet
from worker.core.events.answers import Source
from worker.stores.ledger import leaving, replay_rows
from worker.stores.ledger.reconciliation import range_groups
from worker.stores.ledger.verdicts import record

COPIES = """
INSERT INTO verdicts SELECT copy.*
FROM verdicts AS v, generate_series({start}, {end} - 1) AS n, jsonb_populate_record(
    v, jsonb_build_object('source_epoch', {epoch}, 'source_offset', n, 'bet_id', '{epoch}-' || n,
                          'nonce', ({epoch} + 1) * 1000000 + n)
) AS copy WHERE (v.source_partition, v.source_epoch, v.source_offset) = (0, 0, 0);
INSERT INTO settlement_lines SELECT n, 0, {epoch}, 1, 'main', '{epoch}-' || n
FROM generate_series({start}, {end} - 1) AS n;
"""
READS = {
    "page": partial(replay_rows.verdict_page, limit=4000),
    "wrong_lines": replay_rows.wrong_lines,
    "groups": range_groups,
    "count": partial(leaving.count_older, before=NOW + timedelta(days=1)),
}


class Counting:
    """A real transaction, which also counts the buffers that each query takes."""

    def __init__(self, tx, plan):
        self.execute, self._tx, self._plan, self.buffers = tx.execute, tx, plan, 0

    async def fetch(self, query, *arguments):
        await self.execute(f"SET LOCAL plan_cache_mode = {self._plan}; PREPARE counted AS {query}")
        values = ", ".join(f"'{argument}'" for argument in arguments)
        explain = f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) EXECUTE counted({values})"
        plan = json.loads(await self._tx.fetchval(explain))[0]["Plan"]
        await self.execute("DEALLOCATE counted")
        self.buffers += plan["Shared Hit Blocks"] + plan["Shared Read Blocks"]
        return await self._tx.fetch(query, *arguments)

    async def fetchval(self, query, *arguments):
        return (await self.fetch(query, *arguments))[0][0]


@pytest.fixture
async def ledger(database):
    wallet = Wallet()
    wallet.seat(1)
    async with database.transaction() as tx:
        await record(tx, verdicts_for(wallet, wallet.bets(1)), GAMES)
    return database


async def buffers(database):
    counted = {}
    for name, read in READS.items():
        for plan in ("force_custom_plan", "force_generic_plan"):
            async with database.transaction() as tx:
                await read(counting := Counting(tx, plan), Source(0, 100), Source(0, 110))
            counted[name, plan] = counting.buffers
    return counted


async def test_a_range_takes_no_more_buffers_in_ten_times_the_rows(ledger):
    counts = []
    for start, end, then in ((1, 1500, ""), (1500, 15_000, ""), (0, 0, "ANALYZE")):
        async with ledger.transaction(deadline=False) as tx:
            await tx.execute(COPIES.format(epoch=0, start=start, end=end) + then)
        counts.append(await buffers(ledger))
    few, *many = counts
    assert [(key, few[key], n) for m in many for key, n in m.items() if n > 1.5 * few[key]] == []


async def test_a_range_may_span_epochs(ledger):
    async with ledger.transaction() as tx:
        for epoch in (0, 1, 3):
            await tx.execute(COPIES.format(epoch=epoch, start=1, end=5))
        start, end = Source(0, 3, 0), Source(0, 2, 3)
        places = [(0, 3), (0, 4), (1, 1), (1, 2), (1, 3), (1, 4), (3, 1)]
        for limit in (3, 99):
            page = await replay_rows.verdict_page(tx, start, end, limit)
            assert [(row.source.epoch, row.source.offset) for row in page] == places[:limit]
        assert sum(group.answers for group in await range_groups(tx, start, end)) == len(places)
        assert await range_groups(tx, end, start) == []
