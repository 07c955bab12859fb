"""What a worker pays for having many partitions: to start, to wait, to share them and to drain."""

import statistics
import time
from collections import defaultdict
from contextlib import ExitStack

from benchmarks.bets import MANY_PARTITIONS, PARTITIONS, Bets
from benchmarks.drain import cpu_seconds, drain
from benchmarks.report import Row, at_least, at_most, require
from benchmarks.turns import in_turns

_PAST_BETS = 10  # on each of the many partitions, so that a start has a history to check
_WAITING_BETS = 3000  # on each: 108 MB of messages on 128
_SETTLING_DOWN_SECONDS = 2


def measure(stack, sizes):
    many = sizes.partitions
    require(
        PARTITIONS < many <= sizes.players, f"--partitions must be {PARTITIONS + 1} to --players"
    )
    bets = {count: Bets(sizes.players, count) for count in (PARTITIONS, many)}
    with ExitStack() as cleanup:
        sites = {n: cleanup.enter_context(stack.site(bets[n].seeds, n)) for n in bets}
        for count, site in sites.items():
            drain(site, bets[count].take(many * _PAST_BETS))
        yield from _starts(sites, sizes.turns)

        for count, site in sites.items():
            first = site.start_worker()
            if count == many:
                idle = _idle_share(first, sizes.seconds)
                yield at_most(f"share of a core when idle, {many} partitions", idle, 0.05, "{:.1%}")
            joining = f"from a second worker's launch until both are ready, {count} partitions"
            yield Row(joining, f"{_join_seconds(site, first):.1f} s")
            site.stop_workers()

        drained = drain(sites[many], bets[many].take(many * _WAITING_BETS))
    backlog = f"{drained.bets:,} bets on {many} partitions"
    yield Row(f"draining {backlog}", f"{drained.rate:,.0f} bets/s")
    yield at_most(f"peak RSS with {backlog}", drained.peak_mb, 400, "{:.0f} MB")
    yield from _backlogs(stack, sizes)


def _backlogs(stack, sizes):
    rates = defaultdict(list)
    for count in in_turns((PARTITIONS, MANY_PARTITIONS), sizes.turns):
        bets = Bets(sizes.players, count)
        with stack.site(bets.seeds, count) as site:
            rates[count].append(drain(site, bets.take(sizes.turn_bets)).rate)
    share = statistics.median(many / few for few, many in zip(*rates.values(), strict=True))
    measure = f"a backlog's rate on {MANY_PARTITIONS} partitions against {PARTITIONS}, median"
    yield at_least(measure, share, 0.85, "{:.0%}")


def _starts(sites, turns):
    spent = defaultdict(list)
    for count in in_turns(sites, turns):
        spent[count].append(cpu_seconds(sites[count].start_worker().pid))
        sites[count].stop_workers()
    medians = {count: statistics.median(each) for count, each in spent.items()}
    for count, seconds in medians.items():
        yield Row(f"CPU from launch until ready, {count} partitions, median", f"{seconds:.2f} s")
    few, many = medians
    yield at_most(f"that CPU, {many} partitions against {few}", medians[many] / medians[few], 3)


def _idle_share(worker, seconds):
    time.sleep(_SETTLING_DOWN_SECONDS)
    before, started = cpu_seconds(worker.pid), time.perf_counter()
    time.sleep(seconds)
    share = (cpu_seconds(worker.pid) - before) / (time.perf_counter() - started)
    require(worker.is_ready(), "the idle worker is no longer ready")
    return share


def _join_seconds(site, first):
    started = time.perf_counter()
    second = site.start_worker(ready=False)
    second.wait_until(lambda: second.is_ready() and first.is_ready(), timeout_seconds=300)
    return time.perf_counter() - started
