"""The same backlog through this worker on few partitions and on many, the last release, and COPY.

They take turns, each time into a fresh database, and their median rates are compared.
"""

import statistics
from collections import defaultdict
from functools import partial

from benchmarks.bare_copy import copy_batches, rows_of
from benchmarks.bets import MANY_PARTITIONS, PARTITIONS, Bets
from benchmarks.drain import drain, sample_rows
from benchmarks.report import Row, at_least, require
from benchmarks.turns import in_turns
from tests.harness.release import LAST as RELEASE


def measure(stack, sizes):
    bets = Bets(sizes.players)
    records = list(bets.take(sizes.turn_bets))
    spread = list(Bets(sizes.players, MANY_PARTITIONS).take(sizes.turn_bets))
    contenders = {
        (RELEASE, PARTITIONS): partial(_by_worker, records),
        ("fairsettle", PARTITIONS): partial(_by_worker, records),
        ("fairsettle", MANY_PARTITIONS): partial(_by_worker, spread),
        ("bare COPY", PARTITIONS): partial(copy_batches, rows_of(records, bets.seeds)),
    }
    rates, samples = defaultdict(list), {}
    for name, partitions in in_turns(contenders, sizes.turns):
        with stack.site(bets.seeds, partitions, released=name == RELEASE) as site:
            rates[name, partitions].append(len(records) / contenders[name, partitions](site))
            sample = sample_rows(site, records)
        if name != "bare COPY":
            require(samples.setdefault(partitions, sample) == sample, f"{name} wrote other rows")

    for (name, partitions), each in rates.items():
        figure = f"{statistics.median(each):,.0f} bets/s ({min(each):,.0f} to {max(each):,.0f})"
        yield Row(f"{name}, {len(records):,} bets on {partitions} partitions, median", figure)
    released, ours, on_many, copy = map(statistics.median, rates.values())
    yield at_least(f"against {RELEASE} (with noise)", ours / released, 0.95)
    against_few = f"on {MANY_PARTITIONS} partitions against {PARTITIONS}"
    yield at_least(against_few, on_many / ours, 0.85, "{:.0%}")
    yield at_least("share of bare COPY (aim: 50%)", ours / copy, 0.3, "{:.0%}")


def _by_worker(records, site):
    return drain(site, records).seconds
