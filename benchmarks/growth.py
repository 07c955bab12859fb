"""What a job costs on one history, and on another that is ten times as long.

The longer history begins with the shorter one's bets, so a job is the same work on both. A command
runs in this process: the time that Python takes to start would hide how the rest grows.
"""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import NamedTuple

from benchmarks.bets import Bets
from benchmarks.drain import POLL_SECONDS, await_monitor, cpu_seconds, drain, peak_mb
from benchmarks.report import Row, at_most, require
from benchmarks.turns import in_turns
from tests.harness.site import TOKENS
from worker.local.process import ChildProcess
from worker.local.worker_process import clean_environment
from worker.services.history.erase import MOST_PLAYERS

_TIMES = 10
_FLAT = 1.5
_LINEAR = 12
_ERASE_MB = 400
_BETS_A_PLAYER = 40  # in the shorter history
_RANGE_BETS = 1000
_LIMIT_SECONDS = 3600
_ENTRIES_A_TURN = 4
_NOTICE_SECONDS = 1.5  # a worker looks for new entries once a second
_APPLY = ("--apply", "--reason", "a benchmark")
_MOST_UNSUMMED = """
SELECT max(recorded - coalesce(
    (SELECT max(last_offset) FROM money_stretches WHERE partition = partitions.partition), 0
)) FROM partitions
"""
_LEAST_SUMMED = 2000


class Job(NamedTuple):
    name: str
    run: Callable[..., object]
    """Is given a history, and raises unless the job did its work."""
    most: float = _FLAT
    repeats: int = 1
    """How many more turns it gets than others, as a factor."""


def compare(job, shorter, longer, turns):
    """Times the job on two histories in turns. Returns the ratio of the medians, as a row."""
    times = defaultdict(list)
    for history in in_turns((shorter, longer), turns * job.repeats):
        time.sleep(0.02)  # within the API's share of a worker's time
        started = time.perf_counter()
        job.run(history)
        times[history].append(time.perf_counter() - started)
    short, long = (statistics.median(times[history]) for history in (shorter, longer))
    row = at_most(job.name, long / short, job.most)
    return row._replace(figure=f"{short * 1000:,.0f} ms and {long * 1000:,.0f} ms: {row.figure}")


class History:
    """A site with about `count` bets. Its `leavers` played only in the first `shared`."""

    def __init__(self, cleanup, stack, shared, count, leavers):
        bets = Bets(max(shared // _BETS_A_PLAYER, 2 * leavers))
        self.site = cleanup.enter_context(stack.site(bets.seeds))
        self.leavers = [f"player-{number}" for number in range(leavers)]
        gone = {player.encode() for player in self.leavers}
        in_range = min(_RANGE_BETS, shared // 4)

        def of_the_rest(count):
            return (message for message in bets.take(count) if message[0] not in gone)

        self.first_range = self._settle(bets.take(in_range))
        _, self.shared_until = self._settle(bets.take(shared - 2 * in_range))
        if count > shared:
            self._settle(of_the_rest(count - shared))
        self.last_range = self._settle(of_the_rest(in_range))
        self.site.script("VACUUM ANALYZE")  # or autovacuum would start during the measuring
        ((self.verdicts,),) = self.site.sql("SELECT count(*) FROM verdicts")
        ((self.first_bet,),) = self.site.sql(
            "SELECT bet_id FROM settlements WHERE source_partition = 0 AND source_offset = 0"
        )
        self.worker = None

    def _settle(self, messages):
        since = _now()
        drain(self.site, messages)
        return since, _now()

    def await_worker(self):
        """Waits until the worker's monitor and its sums of money have caught up."""
        await_monitor(self.worker, _LIMIT_SECONDS)
        deadline = time.monotonic() + _LIMIT_SECONDS
        while self.site.sql(_MOST_UNSUMMED)[0][0] > _LEAST_SUMMED:
            require(time.monotonic() < deadline, "the sums of money did not catch up")
            time.sleep(1)


def _now():
    return datetime.now(UTC).isoformat()


def _command(name, arguments, count, most=_FLAT, repeats=3):
    """A job whose summary must have a `count` above 0."""

    def run(history):
        require(history.site.ask(*arguments(history), "--jobs", 1)[count], f"{name} did nothing")

    return Job(name, run, most, repeats)


def _totals(history):
    reply = history.worker.request("GET", "/v1/totals/main", TOKENS["main"])
    require(reply.status == 200 and reply.json["rows"], "/v1/totals gave no rows")


def _erase(history):
    history.site.ask("erase", "--wallet", "main", "--player", history.leavers.pop(), *_APPLY)


def _of_a_player(count, *command):
    name = " ".join([*command, "--player"])
    return _command(name, lambda history: (*command, "--player", history.leavers[0]), count)


_PLAYER = _of_a_player("checked", "replay")
_OLD_RANGE = _command(
    "replay of an old, short range",
    lambda h: ("replay", "--since", h.first_range[0], "--until", h.first_range[1]),
    "checked",
)
_LIVE_JOBS = (
    _PLAYER,
    _of_a_player("checked", "replay", "--wallet", "main"),
    _of_a_player("voided", "void"),
    _of_a_player("voided", "void", "--wallet", "main"),
    _OLD_RANGE,
    _command("void of one old --bet", lambda h: ("void", "--bet", h.first_bet), "voided"),
    _command(
        "replay --since --apply",
        lambda h: ("replay", "--since", h.last_range[0], *_APPLY),
        "checked",
    ),
    _command("a whole replay", lambda h: ("replay",), "checked", _LINEAR, repeats=1),
    Job("GET /v1/totals", _totals, repeats=10),
)


def measure(stack, sizes):
    yield from _with_more_bets(stack, sizes)
    yield from _with_more_erasures(stack, sizes)


def _with_more_bets(stack, sizes):
    shared = sizes.growth_bets // _TIMES
    with ExitStack() as cleanup:
        both = [History(cleanup, stack, shared, n * shared, sizes.turns) for n in (1, _TIMES)]
        yield Row("the histories", " and ".join(f"{each.verdicts:,}" for each in both) + " bets")
        for history in both:
            history.worker = history.site.start_worker()
        for history in both:
            history.await_worker()
        both[0].site.replay("--since", "0s")  # so that no job pays for the imports
        for job in (_PLAYER, _OLD_RANGE):
            figure = compare(job._replace(repeats=1), *both, 1).figure
            yield Row(f"the first {job.name}, which indexes the topics", figure)
        for job in _LIVE_JOBS:
            yield compare(job, *both, sizes.turns)

        for history in both:
            # In two runs, so that the leavers' files are alike in both archives.
            for before in (history.shared_until, _now()):
                history.site.ask(
                    "archive", "--before", before, "--to", history.site.archive, "--apply"
                )
        yield compare(Job("erase of one archived player", _erase), *both, sizes.turns)
        peak = _peak_of_erase(both[1].site, f"player-{sizes.turns}")
        yield at_most("erase's peak RSS, for a player in every file", peak, _ERASE_MB, "{:.0f} MB")


def _peak_of_erase(site, player):
    command = [sys.executable, "-m", "worker", "erase", "--wallet", "main", "--player", player]
    log, env = site.directory / "erase.log", clean_environment(site.env)
    deadline, peak = time.monotonic() + _LIMIT_SECONDS, 0
    with ChildProcess("erase", [*command, *_APPLY], log, env=env) as erase:
        while erase.running and time.monotonic() < deadline:
            peak = max(peak, peak_mb(erase.pid))
            time.sleep(POLL_SECONDS)
    require(erase.returncode == 0, f"erase failed:\n{erase.output()[-3000:]}")
    return peak


def _with_more_erasures(stack, sizes):
    counts = max(1, sizes.erasures // _TIMES), sizes.erasures
    with ExitStack() as cleanup:
        both = [cleanup.enter_context(stack.site(Bets(1).seeds)) for _ in counts]
        for site, count in zip(both, counts, strict=True):
            _erase_many(site, count)
        yield Row("the past erasures", " and ".join(f"{count:,}" for count in counts))
        yield compare(Job("games close, then open", _close_and_open, repeats=3), *both, sizes.turns)

        costs = defaultdict(list)
        for site in in_turns(both, sizes.turns):
            costs[site].append(_costs_of_a_worker(site))
        medians = [map(statistics.median, zip(*costs[site], strict=True)) for site in both]
        names = ("a worker's start, CPU", "its peak RSS", "its CPU around a new entry of the log")
        for name, unit, few, many in zip(names, ("ms", "MB", "ms"), *medians, strict=True):
            row = at_most(name, many / few, _FLAT)
            yield row._replace(figure=f"{few:,.0f} {unit} and {many:,.0f} {unit}: {row.figure}")


def _erase_many(site, count):
    site.start_worker()  # so that the erasures have every partition's mark
    site.stop_workers()
    path = site.directory / "leavers.csv"
    for first in range(0, count, MOST_PLAYERS):
        ids = (f"leaver-{number}" for number in range(first, min(count, first + MOST_PLAYERS)))
        path.write_text("\n".join(["player_id", *ids]))
        site.ask("erase", "--wallet", "main", "--players", path, *_APPLY)
    site.script("VACUUM ANALYZE")


def _close_and_open(site, pause_seconds=0):
    for verb in ("close", "open"):
        site.ask("games", verb, "keno80.v1", "--reason", "a benchmark")
        time.sleep(pause_seconds)


def _costs_of_a_worker(site):
    """Its CPU until it is ready, its peak memory, and its CPU while it takes in one entry."""
    pid = site.start_worker().pid
    at_start = cpu_seconds(pid)
    for _ in range(_ENTRIES_A_TURN // 2):
        _close_and_open(site, _NOTICE_SECONDS)
    for_entry, peak = (cpu_seconds(pid) - at_start) / _ENTRIES_A_TURN, peak_mb(pid)
    site.stop_workers()
    return at_start * 1000, peak, for_entry * 1000
