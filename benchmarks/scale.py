"""The worker on a ledger, and on one ten times the size; and the room that a bet takes."""

import statistics
import time
from contextlib import contextmanager

from benchmarks.bets import Bets
from benchmarks.drain import drain
from benchmarks.filler import fill
from benchmarks.report import Row, at_least, at_most, require

_SCRAPES = 41
# Equal times never measure equal. A scrape that read the ledger would take ten times as long.
_SCRAPE_NOISE = 1.25
_ROOM = """
SELECT pg_table_size('verdicts') + pg_table_size('settlement_lines'),
       pg_indexes_size('verdicts') + pg_indexes_size('settlement_lines')
"""


def measure(stack, sizes):
    bets, rates, scrapes = Bets(sizes.players), [], []
    with _sized_for_the_ledger(stack.postgres), stack.site(bets.seeds) as site:
        count = drain(site, bets.take(sizes.scale_bets)).bets
        tables, indexes = (size / count for size in site.sql(_ROOM)[0])
        yield Row("a bet in Postgres", f"{tables + indexes:.0f} bytes, {indexes:.0f} in indexes")
        bet, payout = (
            stack.topic_bytes(t) / count for t in (site.topics.bets, site.topics.payouts)
        )
        yield Row("a bet in Kafka, one copy", f"{bet + payout:.0f} bytes, {payout:.0f} its payout")

        for wanted in (sizes.rows // 10, sizes.rows):
            rows = fill(site, wanted)
            rates.append(drain(site, bets.take(sizes.scale_bets)).rate)
            scrapes.append(_scrape_seconds(site))
            yield Row(f"settling on {rows:,} rows", f"{rates[-1]:,.0f} bets/s")
            yield Row(f"/metrics on {rows:,} rows, median", f"{scrapes[-1] * 1000:.1f} ms")
    yield at_least("rate, larger ledger against smaller", rates[1] / rates[0], 0.7, "{:.0%}")
    yield at_most("/metrics time, likewise (with noise)", scrapes[1] / scrapes[0], _SCRAPE_NOISE)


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


def _scrape_seconds(site):
    # The monitor is off only here: catching up on the drain, it would be what is timed.
    worker, times = site.start_worker(monitor="off"), []
    for _ in range(_SCRAPES):
        time.sleep(0.05)
        started = time.perf_counter()
        reply = worker.request("GET", "/metrics")
        times.append(time.perf_counter() - started)
        require(reply.status == 200 and "EUR" in reply.text, "/metrics lacks the ledger's figures")
    site.stop_workers()
    return statistics.median(times)
