"""The CPU that a bet costs in each documented spelling, against the plainest bet's.

The spellings take many short turns, in one running worker and in `fairsettle settle`. Neither's
start is counted.
"""

import contextlib
import ctypes
import gc
import json
import os
import random
import time
import uuid
from collections import Counter, defaultdict
from functools import partial
from itertools import count, islice
from pathlib import Path
from statistics import median

import psutil

from benchmarks.bets import PARTITIONS, seeds_of
from benchmarks.drain import cpu_seconds
from benchmarks.report import Row, at_most, require
from benchmarks.spelled import PLAINEST, REFUSED, SPELLINGS
from benchmarks.turns import in_turns
from worker.cli import settle

_WRITERS = SPELLINGS | REFUSED
_PLAYERS = 200  # few, since `settle` reads their seeds at every turn
_TARGET = 1.3


def measure(stack, sizes):
    seeds = seeds_of(_PLAYERS)
    bets, turns = max(1, sizes.turn_bets // 25), 4 * sizes.turns - 1
    with stack.site(seeds) as site:
        in_worker = _in_worker(site, _plain_bets(seeds), bets, turns)
    in_settle = _in_settle(stack.directory, seeds, bets, turns)
    for place, (plainest, ratios) in (("the worker", in_worker), ("settle", in_settle)):
        yield Row(f"{place}: {PLAINEST} bet", f"{plainest / bets * 1e6:.1f} us of CPU")
        for name, ratio in ratios.items():
            yield at_most(f"{place}: {name}", ratio, _TARGET)


def _plain_bets(seeds):
    source = random.Random("spellings")
    for nonce in count(1):
        for name, seed in seeds.items():
            yield {
                "bet_id": str(uuid.UUID(int=source.getrandbits(128), version=4)),
                "wallet_id": seed.wallet_id,
                "player_id": seed.player_id,
                "stake_minor": 250,
                "currency": "EUR",
                "server_seed_hash": name,
                "client_seed": name[:16],
                "nonce": nonce,
            }


def _in_worker(site, plain, bets, turns):
    worker = psutil.Process(site.start_worker(monitor="off").pid)
    producer, sent, clock = site.kafka.producer(), Counter(), _cpu_clock(worker.pid)

    def cpu_for(name):
        records = [
            (bet["player_id"].encode(), _WRITERS[name](bet), number % PARTITIONS)
            for number, bet in enumerate(islice(plain, bets))
        ]
        sent[name in REFUSED] += bets
        worker.suspend()  # so that it finds a backlog, and its batches are alike at every turn
        try:
            site.send(records, producer)
            before = clock()
        finally:
            worker.resume()
        site.drain()
        return clock() - before

    compared = _compare(cpu_for, turns)
    answered = dict(site.sql("SELECT reason IS NOT NULL, count(*) FROM verdicts GROUP BY 1"))
    require(answered == sent, "the worker paid or refused the wrong bets")
    return compared


def _cpu_clock(pid):
    """The process's own clock where the system gives it. psutil counts in coarse ticks."""
    find, clock = getattr(ctypes.CDLL(None), "clock_getcpuclockid", None), ctypes.c_int()
    if find and find(pid, ctypes.byref(clock)) == 0:
        return partial(time.clock_gettime, clock.value)
    return partial(cpu_seconds, pid)


def _in_settle(directory, seeds, bets, turns):
    seeds_file, plain = directory / "seeds.jsonl", list(islice(_plain_bets(seeds), bets))
    rows = ({"server_seed": seed.secret, "player_id": seed.player_id} for seed in seeds.values())
    seeds_file.write_text("\n".join(map(json.dumps, rows)))
    files = {name: directory / f"spelled-{number}.jsonl" for number, name in enumerate(_WRITERS)}
    for name, file in files.items():
        file.write_bytes(b"\n".join(map(_WRITERS[name], plain)))

    def cpu_for(name):
        summary = directory / "summary.txt"
        with (
            Path(os.devnull).open("w") as events,
            summary.open("w") as errors,
            contextlib.redirect_stdout(events),
            contextlib.redirect_stderr(errors),
        ):
            gc.collect()  # or every third turn would pay for a scan of the benchmark's own objects
            before = time.process_time()
            settle.command([str(files[name]), "--seeds", str(seeds_file)], standalone_mode=False)
            spent = time.process_time() - before
        expected = f"refused {bets}," if name in REFUSED else f"settled {bets},"
        require(expected in summary.read_text(), f"{name}: {summary.read_text()}")
        return spent

    return _compare(cpu_for, turns)


def _compare(cpu_for, turns):
    """Returns the plainest bets' median CPU, and each other spelling's median ratio to it.

    A machine's speed jumps from one second to the next, so every turn is next to its plain one.
    """
    cpu_for(PLAINEST)  # a warm-up
    plainest, ratios = [], defaultdict(list)
    others = [name for name in _WRITERS if name != PLAINEST]
    for number, name in enumerate(in_turns(others, turns)):
        spent = cpu_for(name)
        if number % 2 == 0:
            plainest.append(cpu_for(PLAINEST))
        ratios[name].append(spent / plainest[-1])
    return median(plainest), {name: median(each) for name, each in ratios.items()}
