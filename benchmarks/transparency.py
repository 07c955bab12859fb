"""The public log: how fast it appends, what it costs a backlog, and how soon a receipt is ready."""

import asyncio
import json
import os
import statistics
import time
from collections import defaultdict, deque
from contextlib import ExitStack

from benchmarks.bets import Bets
from benchmarks.drain import await_monitor, drain, working
from benchmarks.report import Row, at_least, at_most, note, require
from benchmarks.turns import in_turns
from tests.core.transparency.plain import size_and_root
from tests.harness.public_log import ask_receipt, await_logged, check, checkpoint, keep_log, writers
from worker.core.transparency.entries import Kind, make_entry, time_of
from worker.services.transparency.writer import NO_BET

_WARM_UP = 1 / 3
_RATE = 1000
_TIMED_ONE_IN = 313
_POLL_SECONDS = 0.02
_FILLED_A_SECOND = 1000
_TESSERAS_BEST = 10_567


def measure(stack, sizes):
    yield from _backlogs(stack, sizes)
    yield from _receipts(stack, sizes)


def _backlogs(stack, sizes):
    bets, rates, appending = Bets(sizes.players), defaultdict(list), []
    records = list(bets.take(sizes.bets))
    for has_log in in_turns((False, True), sizes.backlog_turns):
        with stack.site(bets.seeds) as site:
            if has_log:
                keep_log(site)
            rates[has_log].append(drain(site, records, warm_up=_WARM_UP).rate)
            note(f"  log {'on' if has_log else 'off'}: {rates[has_log][-1]:,.0f} bets/s")
            if not has_log:
                rate, bytes_a_bet = _append_all(site)
                appending.append(rate)
    for name, each in (("settling", rates[False]), ("with the log on", rates[True])):
        yield Row(f"{name}, median", _spread(each, "{:,.0f}", "bets/s"))
    costs = [on / off for on, off in zip(rates[True], rates[False], strict=True)]
    yield Row("with the log on against off, in each turn", ", ".join(map("{:.0%}".format, costs)))
    yield at_least("the median of those", statistics.median(costs), 0.9, "{:.0%}")
    yield Row("appending, median", _spread(appending, "{:,.0f}", "entries/s"))
    yield at_least("against Tessera's best", statistics.median(appending) / _TESSERAS_BEST, 2)
    gains = [ours / settled for ours, settled in zip(appending, rates[False], strict=True)]
    yield at_least("against settling, median of the turns", statistics.median(gains), 2)
    yield at_most("tiles, for a bet", bytes_a_bet, 80, "{:.1f} bytes")


def _append_all(site):
    """Turns the log on, and times it from the worker's readiness until its last checkpoint."""
    folder = keep_log(site, monitor="off")
    with working(site):
        started = time.time()
        await_logged(site, 600)
    size, _ = size_and_root(checkpoint(folder))
    ((verdicts, seeds),) = site.sql("SELECT count(*), (SELECT count(*) FROM seeds) FROM verdicts")
    require(size >= verdicts + seeds, f"the log has {size} entries for {verdicts} verdicts")
    tiles = sum(path.stat().st_size for path in (folder / "tile").rglob("*") if path.is_file())
    return size / ((folder / "checkpoint").stat().st_mtime - started), tiles / verdicts


def _receipts(stack, sizes):
    waits, fetches, checks = defaultdict(list), defaultdict(list), defaultdict(list)
    with ExitStack() as cleanup:
        contenders = {}
        for size in (sizes.bets, 10 * sizes.bets):
            bets = Bets(sizes.players, all_paid=True)
            keep_log(site := cleanup.enter_context(stack.site(bets.seeds)))
            asyncio.run(_fill(site, size))
            contenders[size] = site, bets
        for size in in_turns(contenders, sizes.turns):
            for wait, fetch in _time_receipts(*contenders[size], sizes.seconds):
                waits[size].append(wait)
                fetches[size].append(1000 * fetch)
        for size in in_turns(contenders, sizes.turns):
            started = time.perf_counter()  # the made-up past is older than this range
            compared = check(contenders[size][0], "--since", "2000-01-01")["compared"]
            checks[size].append(time.perf_counter() - started)
    for size, each in waits.items():
        log = f"{size:,} entries, {_RATE:,} bets/s"
        yield Row(f"from a bet to its receipt, {log} ({len(each)})", _spread(each, "{:.2f}", "s"))
        yield Row("the request that gets it", _spread(fetches[size], "{:.0f}", "ms"))
        yield at_most("the longest wait", max(each), 3, "{:.2f} s")
    small, large = map(statistics.median, waits.values())
    yield at_most("the median wait on ten times the log", large / small, 1.5)
    small, large = map(statistics.median, checks.values())
    yield Row(f"`transparency check` of a range of {compared:,} verdicts", f"{small:.2f} s")
    yield at_most("the same on ten times the log", large / small, 1.5)


async def _fill(site, size):
    """Gives the log a past of made-up verdicts."""
    async with writers(site) as take_over:
        writer, publish = await take_over()
        for second in range(0, size // _FILLED_A_SECOND, 10):
            times = [time_of(second + n // _FILLED_A_SECOND) for n in range(10 * _FILLED_A_SECOND)]
            made_up = (make_entry(Kind.VERDICT, at, os.urandom(36)) for at in times)
            await writer.append(dict.fromkeys(made_up, NO_BET))
        await publish()


def _time_receipts(site, bets, seconds):
    """Yields, for some of the bets, the wait for the receipt and the last request's time."""
    with working(site) as worker:
        site.send(bets.one_each())
        site.drain()
        await_monitor(worker)
        await_logged(site)
        producer, waiting = site.kafka.producer(linger_ms=0), deque()
        records, started = deque(enumerate(bets.take(_RATE * seconds))), time.perf_counter()
        while records or waiting:
            while records and records[0][0] < _RATE * (time.perf_counter() - started):
                number, (key, value, partition) = records.popleft()
                producer.produce(site.topics.bets, value, key, partition)
                if number % _TIMED_ONE_IN == 0:
                    waiting.append((json.loads(value)["bet_id"], time.perf_counter()))
            producer.poll(0)
            time.sleep(_POLL_SECONDS)
            if waiting:
                (bet_id, sent), asked = waiting[0], time.perf_counter()
                reply = ask_receipt(worker, bet_id)
                require(reply.status in (200, 202, 404) and asked < sent + 120, reply.text)
                if reply.status == 200:
                    waiting.popleft()
                    yield time.perf_counter() - sent, time.perf_counter() - asked
        producer.flush(60)
        site.drain()
        await_logged(site)


def _spread(values, form, unit):
    low, middle, high = map(form.format, (min(values), statistics.median(values), max(values)))
    return f"{middle} {unit} ({low} to {high})"
