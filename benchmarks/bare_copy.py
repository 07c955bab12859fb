"""The floor under a drain: the worker's rows, made beforehand, copied in on one connection."""

import asyncio
import time
from collections import Counter
from datetime import UTC, datetime
from itertools import zip_longest

import asyncpg

from benchmarks.bets import PARTITIONS, is_paid
from benchmarks.drain import check_rows
from worker.core.events.answers import Source
from worker.core.games.catalog import builtin_games
from worker.core.settlement.decide import decide
from worker.core.settlement.facts import Facts, receive
from worker.core.settlement.rules import Rules
from worker.settings import Settings
from worker.stores.ledger import rows


def rows_of(records, seeds):
    """Returns the data of each batch, and how many messages of each type they answer.

    Only the paid ones are taken, since the others depend on earlier batches.
    """
    records = list(filter(is_paid, records))
    size, facts, rules = Settings({}).batch_size(), Facts(seeds), Rules(builtin_games())
    partitions = [[value for _, value, p in records if p == n] for n in range(PARTITIONS)]

    def build(partition):
        values = partitions[partition]
        for start in range(0, len(values), size):
            placed = enumerate(values[start : start + size], start)
            batch = [receive(Source(partition, offset), value) for offset, value in placed]
            yield rows.copy_data(decide(batch, facts, rules, datetime.now(UTC)))

    # The partitions advance together, as they do in a worker.
    batches = [b for turn in zip_longest(*map(build, range(PARTITIONS))) for b in turn if b]
    return batches, Counter(map(type, records))


def copy_rate(prepared, site):
    """Copies what `rows_of` returned, a transaction a batch. Returns the bets a second."""
    batches, kinds = prepared
    site.script("CHECKPOINT")
    seconds = asyncio.run(_copy(site.postgres.url(site.name), batches))
    check_rows(site, dict.fromkeys(range(PARTITIONS), 0), kinds)
    return kinds.total() / seconds


async def _copy(url, batches):
    connection = await asyncpg.connect(url)
    started = time.perf_counter()
    for batch in batches:
        async with connection.transaction():
            for table, columns, data in batch:
                await connection.copy_to_table(table, source=memoryview(data), columns=columns)
    seconds = time.perf_counter() - started
    await connection.close()
    return seconds
