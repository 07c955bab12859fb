"""The same backlog through this worker, two peers and bare COPY, each into a fresh database."""

import asyncio
import sys
import time
from datetime import UTC, datetime
from functools import partial
from itertools import zip_longest

import asyncpg

from benchmarks.bets import PARTITIONS, Bets
from benchmarks.drain import check_rows, drain
from benchmarks.report import Row, at_least, require
from worker.events.answers import Source
from worker.games.catalog import builtin_games
from worker.ledger import rows
from worker.local.process import ChildProcess
from worker.local.worker_process import clean_environment
from worker.settlement.decide import decide
from worker.settlement.facts import Facts, receive
from worker.settlement.rules import Rules

_RATE = "{:,.0f} bets/s"
_SAMPLE = "SELECT to_jsonb(t) - 'decided_at' FROM {} AS t WHERE source_offset < $1 ORDER BY 1"


def measure(stack, sizes):
    bets = Bets(sizes.players)
    records = list(bets.take(sizes.bets))
    few = records[: sizes.faust_bets]
    shared_offsets = min(map(len, _by_partition(few)))
    contenders = {
        "fairsettle": partial(_by_worker, records),
        "usual Faust worker": partial(_by_peer, "faust_worker", sizes.players, few),
        "Quix Streams": partial(_by_peer, "quix_worker", sizes.players, records),
        "bare COPY": partial(_by_copy, bets.seeds, records),
    }
    rates, samples = [], []
    for name, run in contenders.items():
        with stack.site(bets.seeds) as site:
            count, seconds = run(site)
            tables = ("verdicts", "settlement_lines")
            samples.append([site.sql(_SAMPLE.format(t), shared_offsets) for t in tables])
        require(samples[-1] == samples[0], f"{name} wrote other rows than the worker")
        rates.append(count / seconds)
        yield Row(f"{name}, {count:,} bets", _RATE.format(rates[-1]))
    ours, faust, quix, copy = rates
    yield at_least("against the usual Faust worker", ours / faust, 20)
    yield at_least("against Quix Streams", ours / quix, 1.5)
    yield at_least("share of bare COPY (aim: 50%)", ours / copy, 0.3, "{:.0%}")


def _by_worker(records, site):
    return drain(site, records)[:2]


def _by_peer(module, players, records, site):
    def launch():
        sizes = (str(players), str(len(records)))
        command = [sys.executable, "-m", f"benchmarks.peers.{module}", site.directory, *sizes]
        log, env = site.directory / "peer.log", clean_environment(site.env)
        peer = ChildProcess(module, command, log, env=env)
        peer.start()
        return peer

    return drain(site, records, launch)[:2]


def _by_copy(seeds, records, site):
    size, facts, rules = site.settings.batch_size(), Facts(seeds), Rules(builtin_games())
    partitions = _by_partition(records)

    def build(partition):
        values = partitions[partition]
        for start in range(0, len(values), size):
            placed = enumerate(values[start : start + size], start)
            batch = [receive(Source(partition, offset), value) for offset, value in placed]
            yield rows.copy_data(decide(batch, facts, rules, datetime.now(UTC)))

    # The partitions take turns, as they do in a worker.
    batches = [b for turn in zip_longest(*map(build, range(PARTITIONS))) for b in turn if b]
    site.script("CHECKPOINT")
    seconds = asyncio.run(_copy(site.postgres.url(site.name), batches))
    check_rows(site, dict.fromkeys(range(PARTITIONS), 0), list(map(len, partitions)))
    return len(records), seconds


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


def _by_partition(records):
    return [[value for _, value, p in records if p == wanted] for wanted in range(PARTITIONS)]
