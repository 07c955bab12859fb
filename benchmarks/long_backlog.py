"""Memory and replay. They share one long backlog, because settling it is most of their time."""

import json
import sys
import time
from functools import cache

from benchmarks.bets import Bets
from benchmarks.drain import POLL_SECONDS, drain, peak_mb
from benchmarks.report import Row, at_least, at_most, require
from worker.local.process import ChildProcess
from worker.local.worker_process import clean_environment

_WORKER_MB = 400
_FLAT = _LINEAR = 1.25  # for ten times the bets
_REPLAY_LIMIT_SECONDS = 3600


def measure_memory(stack, sizes):
    _, live = _settled(stack, sizes.backlog, sizes.seeds)
    seeds = min(sizes.seeds, sizes.backlog)
    yield Row(f"draining {live.bets:,} bets on {seeds:,} seeds", f"{live.rate:,.0f} bets/s")
    yield at_most("the worker's peak RSS", live.peak_mb, _WORKER_MB, "{:.0f} MB")


def measure_replay(stack, sizes):
    peaks, costs = [], []
    for share in (10, 1):
        site, live = _settled(stack, max(1, sizes.backlog // share), max(1, sizes.seeds // share))
        seconds, peak = _replay(site)
        peaks.append(peak)
        costs.append(seconds / live.bets)
        # A replay has no start-up that can be told from its work, so both count from launch.
        lived = live.seconds_from_launch
        yield Row(f"dry run of {live.bets:,} bets", f"{seconds:.1f} s, peak RSS {peak:.0f} MB")
        yield Row("settling them live", f"{lived:.1f} s, {live.seconds:.1f} s after start-up")
        yield at_least(f"speed against live, {live.bets:,} bets", lived / seconds, 1)
    yield at_most("peak RSS for ten times the bets", peaks[1] / peaks[0], _FLAT)
    yield at_most("time a bet for ten times the bets", costs[1] / costs[0], _LINEAR)


@cache
def _settled(stack, count, seeds):
    bets = Bets(seeds)
    site = stack.enter_context(stack.site(bets.seeds))
    return site, drain(site, bets.take(count))


def _replay(site):
    bets = sum(site.kafka.ends(site.topics.bets).values())
    command = [sys.executable, "-m", "worker", "replay", "--json"]
    log, env = site.directory / "replay.log", clean_environment(site.env)
    started, peak = time.perf_counter(), 0
    with ChildProcess("replay", command, log, env=env) as replay:
        while replay.running and time.perf_counter() - started < _REPLAY_LIMIT_SECONDS:
            peak = max(peak, peak_mb(replay.pid))
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - started
    output = replay.output()
    require(replay.returncode == 0, f"replay failed or found differences:\n{output[-3000:]}")
    summary, _ = json.JSONDecoder().raw_decode(output, output.index("{"))
    require(summary["checked"] == bets, f"replay checked {summary['checked']} of {bets} bets")
    return seconds, peak
