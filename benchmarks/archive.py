"""A ledger that runs for years: each cycle settles bets, and archives all but its own.

At the end, one run archives several cycles' bets at once, to show that memory is flat.
"""

import json
import statistics
import sys
import time
from datetime import UTC, datetime
from typing import NamedTuple

from benchmarks.bets import PARTITIONS, Bets
from benchmarks.drain import POLL_SECONDS, await_monitor, drain, peak_mb
from benchmarks.report import Row, at_least, at_most, note, require
from benchmarks.turns import in_turns
from worker.local.process import ChildProcess
from worker.local.worker_process import clean_environment
from worker.services.history.archive.run import SEGMENT_ROWS

_WARM_CYCLE = 3  # the first whose rows go where archived ones were
_CYCLES_AT_ONCE = 4
_TURNS = 4
_FLAT = 1.25
_LIMIT_SECONDS = 3600
_KEPT_BYTES = r"""
SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
WHERE relkind = 'r' AND relname LIKE 'archived\_%'
"""


class Archived(NamedTuple):
    seconds: float
    peak_mb: float


class Cycle(NamedTuple):
    rate: float
    settling_seconds: float
    archived: Archived
    database_bytes: int
    kept_bytes: int


class Ledger:
    """A site, and the cycles that it has been through."""

    def __init__(self, site, bets, count):
        self.site, self._bets, self._count = site, bets, count
        self.cycles = []
        self._began, self._drains = datetime.now(UTC), []

    def settle(self, count):
        self._drains.append(drain(self.site, self._bets.take(count)))

    @property
    def rate(self):
        """Of the cycle under way."""
        return sum(each.bets for each in self._drains) / sum(each.seconds for each in self._drains)

    def run_cycles(self, cycles):
        for _ in range(cycles):
            self.settle(self._count)
            self.end_cycle()

    def end_cycle(self):
        site = self.site
        _let_monitor_catch_up(site)
        archived = _archive(site, self._began, self._count, cycles=min(1, len(self.cycles)))
        ((database_bytes,),) = site.sql("SELECT pg_database_size(current_database())")
        ((kept_bytes,),) = site.sql(_KEPT_BYTES)
        seconds = sum(each.seconds_from_launch for each in self._drains)
        self.cycles.append(Cycle(self.rate, seconds, archived, database_bytes, kept_bytes))
        note(
            f"  cycle {len(self.cycles)}: {self.rate:,.0f} bets/s, archived in "
            f"{archived.seconds:.1f} s, Postgres {database_bytes / 1e6:,.0f} MB"
        )
        self._began, self._drains = datetime.now(UTC), []


def measure(stack, sizes):
    require(sizes.cycles > _WARM_CYCLE, f"archive needs more than {_WARM_CYCLE} cycles")
    require(sizes.cycle_bets % _TURNS == 0, f"--cycle-bets must be a multiple of {_TURNS}")
    bets, count = Bets(sizes.players, all_paid=True), sizes.cycle_bets
    with stack.site(bets.seeds) as site:
        old = Ledger(site, bets, count)
        old.run_cycles(sizes.cycles - 1)
        yield from _settle_beside_a_young_ledger(stack, sizes, old)
        old.end_cycle()
        stored = sum(path.stat().st_size for path in site.archive.rglob("*") if path.is_file())
        yield from _compare(old.cycles, count, stored)

        old.settle((_CYCLES_AT_ONCE - 1) * count)
        _let_monitor_catch_up(site)
        large = _archive(site, datetime.now(UTC), count, _CYCLES_AT_ONCE).peak_mb
    small = statistics.median(cycle.archived.peak_mb for cycle in old.cycles[1:])
    both = f"{count:,} bets (median) and {_CYCLES_AT_ONCE * count:,}"
    yield Row(f"peak RSS archiving {both}", f"{small:.0f} MB and {large:.0f} MB")
    yield at_most(f"peak RSS for {_CYCLES_AT_ONCE} times the bets", large / small, _FLAT)


def _settle_beside_a_young_ledger(stack, sizes, old):
    """Settles the last cycle in turns with a second ledger's third.

    The old ledger's own third cycle was half an hour earlier, when the machine had another speed.
    """
    bets, count = Bets(sizes.players, all_paid=True), sizes.cycle_bets
    with stack.site(bets.seeds) as site:
        note("  a second ledger:")
        young = Ledger(site, bets, count)
        young.run_cycles(_WARM_CYCLE - 1)
        for ledger in in_turns((young, old), _TURNS):
            ledger.settle(count // _TURNS)
    rates = f"{young.rate:,.0f} and {old.rate:,.0f} bets/s"
    yield Row(f"settling in cycles {_WARM_CYCLE} and {sizes.cycles}, in turns", rates)
    against = f"the rate, cycle {sizes.cycles} against cycle {_WARM_CYCLE}"
    yield at_least(against, old.rate / young.rate, 0.85, "{:.0%}")


def _compare(cycles, count, stored_bytes):
    warm, last = cycles[_WARM_CYCLE - 1], cycles[-1]
    both = f"cycles {_WARM_CYCLE} and {len(cycles)}"
    against = f"cycle {len(cycles)} against cycle {_WARM_CYCLE}"

    per_bet = stored_bytes / (count * (len(cycles) - 1))
    yield at_most("the archive, for a bet with a random UUID", per_bet, 150, "{:.0f} bytes")
    kept = (last.kept_bytes - warm.kept_bytes) / (count * (len(cycles) - _WARM_CYCLE))
    yield Row("what Postgres keeps for ever, for an archived bet", f"{kept:.1f} bytes")

    sizes = f"{warm.database_bytes / 1e6:,.0f} MB and {last.database_bytes / 1e6:,.0f} MB"
    yield Row(f"Postgres after {both}, of {count:,} bets each", sizes)
    yield at_most(f"its size, {against}", last.database_bytes / warm.database_bytes, 1.3)
    rates = ", ".join(f"{cycle.rate:,.0f}" for cycle in cycles)
    yield Row("settling in each cycle, as the machine's speed drifts", f"{rates} bets/s")

    # An archive run has no start-up that can be told from its work, so both count from launch.
    # The last cycle is left out, since it was settled in several launches.
    archiving = statistics.median(cycle.archived.seconds for cycle in cycles[1:-1])
    settling = statistics.median(cycle.settling_seconds for cycle in cycles[1:-1])
    rates = f"{count / archiving:,.0f} and {count / settling:,.0f} bets/s"
    yield Row("archiving and settling, from launch, medians", rates)
    yield at_least("archiving against settling", settling / archiving, 1)


def _let_monitor_catch_up(site):
    """Untimed. Nothing is archived before the monitor has seen it."""
    await_monitor(site.start_worker(), _LIMIT_SECONDS)
    site.stop_workers()


def _archive(site, before, count, cycles):
    """Requires that so many cycles of `count` bets are archived."""
    program, variables, expected = "worker", site.env, cycles * count
    # Memory follows a segment's size, so a smaller benchmark needs smaller segments to fill them.
    if (rows := max(1, count // PARTITIONS)) < SEGMENT_ROWS:
        scaled = {
            "FAIRSETTLE_TEST_SEGMENT_ROWS": str(rows),
            "FAIRSETTLE_TEST_TRAP": "SIGKILL never",
        }
        program, variables = "tests.services.history.rigged_replay", variables | scaled
    command = [sys.executable, "-m", program, "archive", "--apply", "--json"]
    command += ["--before", before.isoformat(), "--to", site.archive]
    log, env = site.directory / "archive.log", clean_environment(variables)
    site.script("CHECKPOINT")  # as before a drain
    started, peak = time.perf_counter(), 0
    with ChildProcess("archive", command, log, env=env) as process:
        while process.running and time.perf_counter() - started < _LIMIT_SECONDS:
            peak = max(peak, peak_mb(process.pid))
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - started
    output = process.output()
    require(process.returncode == 0, f"the archive run failed:\n{output[-3000:]}")
    moved = json.JSONDecoder().raw_decode(output, output.index("{"))[0]["verdicts"]
    require(moved == expected, f"{moved} of {expected} bets were archived")
    return Archived(seconds, peak)
