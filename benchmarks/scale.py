"""The worker on a ledger, and on one ten times the size; and the room that a bet takes.

The two ledgers are measured in turns, so that the machine's changing speed affects both.
"""

import statistics
import time
from contextlib import ExitStack, contextmanager

from benchmarks.bets import Bets
from benchmarks.drain import drain
from benchmarks.filler import fill
from benchmarks.report import Row, at_least, at_most, require

_DRAINS = 3
_SCRAPES = 101
# Equal times never measure equal. A scrape that read the ledger would take ten times as long.
_SCRAPE_NOISE = 1.25
_ROOM = """
SELECT pg_table_size('verdicts') + pg_table_size('settlement_lines'),
       pg_indexes_size('verdicts') + pg_indexes_size('settlement_lines')
"""


def measure(stack, sizes):
    with _sized_for_the_ledger(stack.postgres), ExitStack() as cleanup:
        ledgers = {}
        for wanted in (sizes.rows // 10, sizes.rows):
            bets = Bets(sizes.players)
            site = cleanup.enter_context(stack.site(bets.seeds))
            count = drain(site, bets.take(sizes.scale_bets)).bets
            if not ledgers:
                yield from _room(site, count)
            ledgers[fill(site, wanted, sizes.players)] = site, bets
        turns = [
            [drain(site, bets.take(sizes.scale_bets)).rate for site, bets in ledgers.values()]
            for _ in range(_DRAINS)
        ]
        rates = list(map(statistics.median, zip(*turns, strict=True)))
        scrapes = _scrape_seconds(site for site, _ in ledgers.values())
    for rows, rate, seconds in zip(ledgers, rates, scrapes, strict=True):
        yield Row(f"settling from {rows:,} rows on, median", f"{rate:,.0f} bets/s")
        yield Row("/metrics on that ledger afterwards, median", f"{seconds * 1000:.1f} ms")
    yield at_least("rate, larger ledger against smaller", rates[1] / rates[0], 0.7, "{:.0%}")
    yield at_most("/metrics time, likewise (with noise)", scrapes[1] / scrapes[0], _SCRAPE_NOISE)


def _room(site, count):
    tables, indexes = (size / count for size in site.sql(_ROOM)[0])
    yield Row("a bet in Postgres", f"{tables + indexes:.0f} bytes, {indexes:.0f} in indexes")
    bet, payout = (site.topic_bytes(t) / count for t in (site.topics.bets, site.topics.payouts))
    yield Row("a bet in Kafka, one copy", f"{bet + payout:.0f} bytes, {payout:.0f} its payout")


@contextmanager
def _sized_for_the_ledger(postgres):
    """As the sizing guide says: random ids touch their whole index, so it must fit in memory."""

    def restart(overrides):
        postgres.overrides = overrides
        postgres.stop()
        postgres.start()

    restart({"shared_buffers": "4GB", "max_wal_size": "16GB"})
    yield
    restart({})


def _scrape_seconds(sites):
    # The monitor is off only here: catching up on the drain, it would be what is timed.
    times = {site.start_worker(monitor="off"): [] for site in sites}
    for worker in list(times) * _SCRAPES:
        time.sleep(0.05)
        started = time.perf_counter()
        text = worker.scrape()
        times[worker].append(time.perf_counter() - started)
        require("EUR" in text, "/metrics lacks the ledger's figures")
    return list(map(statistics.median, times.values()))
