"""The same backlog through this worker and Kafka Streams, and its first rows through bare COPY.

They take turns, each time into a fresh database, and each turn gives a ratio, since the machine's
speed drifts. Java first compiles its hot paths on whole backlogs, off the clock.
"""

import statistics
from collections import defaultdict

from benchmarks.bare_copy import copy_rate, rows_of
from benchmarks.bets import Bets
from benchmarks.drain import drain, sample_answers
from benchmarks.peers.kafka_streams import FOR_THROUGHPUT
from benchmarks.peers.kafka_streams import NAME as PEER
from benchmarks.report import Row, at_least, note, require
from benchmarks.turns import in_turns

_OURS, _COPY = "fairsettle", "bare COPY"
_WARM_UP = 1 / 3  # of each drain, in which a worker opens the seeds
_UNTIMED_DRAINS = 2  # stopping takes new paths, which throws away some of what the first compiled


def measure(stack, sizes):
    bets, peer = Bets(sizes.players), stack.kafka_streams
    records = list(bets.take(sizes.bets))
    rows = rows_of(records[: sizes.turn_bets], bets.seeds)
    rates, costs, samples = defaultdict(list), defaultdict(list), []
    for _ in range(_UNTIMED_DRAINS):
        with stack.site(bets.seeds) as site:
            drain(site, records, peer.settling(site, bets.seeds, FOR_THROUGHPUT))
    for name in in_turns((_OURS, PEER, _COPY), sizes.backlog_turns):
        with stack.site(bets.seeds) as site:
            if name == _COPY:
                rates[name].append(copy_rate(rows, site))
                continue
            settling = peer.settling(site, bets.seeds, FOR_THROUGHPUT) if name == PEER else None
            drained = drain(site, records, settling, _WARM_UP)
            samples.append(sample_answers(site, records))
        require(samples[-1] == samples[0], f"{name} gave other answers than {_OURS}")
        rates[name].append(drained.rate)
        costs[name].append([seconds / drained.bets for seconds in drained.cpu_seconds])
        note(f"  {name}: {drained.rate:,.0f} bets/s")

    for name, each in rates.items():
        figure = f"{statistics.median(each):,.0f} bets/s ({min(each):,.0f} to {max(each):,.0f})"
        yield Row(f"{name}, median", figure)
    for name, turns in costs.items():
        own, postgres, broker = (statistics.median(each) * 1e6 for each in zip(*turns, strict=True))
        figure = f"{own:.1f} µs, {postgres:.1f} in Postgres, {broker:.1f} in the broker"
        yield Row(f"CPU for a bet of {name}, median", figure)
    ratios, shares = (
        [ours / other for ours, other in zip(rates[_OURS], rates[name], strict=True)]
        for name in (PEER, _COPY)
    )
    yield Row(f"against {PEER}, in each turn", ", ".join(map("{:.2f}x".format, ratios)))
    yield at_least("the median of those (aim: 2x)", statistics.median(ratios), 1.3)
    yield at_least("share of bare COPY (aim: 50%)", statistics.median(shares), 0.3, "{:.0%}")
