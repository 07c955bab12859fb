"""What the index of players' histories costs, and how reading it and exporting scale.

Both ledgers have the same few players, so each history is ten times as long in the larger.
"""

import statistics
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack

from benchmarks.bets import Bets
from benchmarks.drain import POLL_SECONDS, drain, peak_mb
from benchmarks.filler import fill
from benchmarks.report import Row, at_least, at_most, require
from benchmarks.turns import in_turns
from tests.harness.site import TOKENS
from worker.local.worker_process import clean_environment

_PLAYERS = 100
_SETTLED = 1000
_REQUESTS = 101
# Equal times never measure equal. Reading a whole history would take ten times as long.
_NOISE = 1.25


def measure(stack, sizes):
    yield from _cost_of_index(stack, sizes)
    with ExitStack() as cleanup:
        ledgers = {}
        for wanted in (sizes.history_rows // 10, sizes.history_rows):
            bets = Bets(_PLAYERS)
            site = cleanup.enter_context(stack.site(bets.seeds))
            drain(site, bets.take(_SETTLED))
            ledgers[fill(site, wanted, _PLAYERS)] = site
        yield from _exports(ledgers)
        workers = {rows: site.start_worker(monitor="off") for rows, site in ledgers.items()}
        for what in ("bets", "seeds"):
            yield from _pages(workers, what)
        rows = max(workers)
        times = [_time(workers[rows], "/v1/totals/main", "rows") for _ in range(3)]
        seconds = statistics.median(times)
        yield Row(f"/v1/totals over {rows:,} rows, median", f"{rows / seconds:,.0f} rows/s")


def _cost_of_index(stack, sizes):
    bets = Bets(sizes.players)
    records, rates = list(bets.take(sizes.turn_bets)), defaultdict(list)
    for indexed in in_turns((True, False), sizes.turns):
        with stack.site(bets.seeds) as site:
            if not indexed:
                site.script("DROP INDEX verdicts_by_player")
            rates[indexed].append(drain(site, records).rate)
            if indexed:
                ((size,),) = site.sql("SELECT pg_relation_size('verdicts_by_player')")
    yield Row("the players' index, for a bet of a backlog", f"{size / len(records):.0f} bytes")
    # Each drain is compared with its neighbour in time, since the machine's speed drifts.
    shares = [a / b for a, b in zip(rates[True], rates[False], strict=True)]
    yield Row("backlog rate with it against without", ", ".join(map("{:.0%}".format, shares)))
    yield at_least("the median of those", statistics.median(shares), 0.9, "{:.0%}")


def _pages(workers, what):
    times = defaultdict(list)
    for turn, rows in enumerate(in_turns(workers, _REQUESTS)):
        time.sleep(0.02)  # within the API's share of the worker's time
        path = f"/v1/players/main/player-{turn // 2 % _PLAYERS}/{what}"
        times[rows].append(_time(workers[rows], path, what))
    smaller, larger = medians = [statistics.median(times[rows]) for rows in workers]
    for rows, seconds in zip(workers, medians, strict=True):
        yield Row(f"a player's {what} among {rows:,} rows, median", f"{seconds * 1000:.1f} ms")
    yield at_most(f"{what}, larger ledger against smaller (with noise)", larger / smaller, _NOISE)


def _time(worker, path, listed):
    started = time.perf_counter()
    reply = worker.request("GET", path, TOKENS["main"])
    seconds = time.perf_counter() - started
    require(reply.status == 200 and reply.json[listed], f"{path} gave no {listed}")
    return seconds


def _exports(ledgers):
    peaks = []
    for rows, site in ledgers.items():
        out, started, peak = site.directory / "export.jsonl", time.perf_counter(), 0
        command = [sys.executable, "-m", "worker", "export", "--out", out]
        env = clean_environment(site.env)
        with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, peak_mb(process.pid))
                time.sleep(POLL_SECONDS)
        rate = rows / (time.perf_counter() - started)
        require(process.returncode == 0, "the export failed")
        with out.open("rb") as file:
            require(sum(1 for _ in file) == rows, "the export lacks rows")
        peaks.append(peak)
        yield Row(f"export of {rows:,} rows, from launch", f"{rate:,.0f} rows/s, {peak:.0f} MB")
    yield at_most("export's peak memory, larger against smaller", peaks[1] / peaks[0], _NOISE)
