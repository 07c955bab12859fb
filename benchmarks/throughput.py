"""The same backlog through this worker and two peers, each into a fresh database."""

import sys
from functools import partial

from benchmarks.bets import Bets
from benchmarks.drain import drain, sample_rows
from benchmarks.report import Row, at_least, require
from worker.local.process import ChildProcess
from worker.local.worker_process import clean_environment


def measure(stack, sizes):
    bets = Bets(sizes.players)
    records = list(bets.take(sizes.bets))
    few = records[: sizes.faust_bets]
    contenders = {
        "usual Faust worker": partial(_by_peer, "faust_worker", sizes.players, few),
        "fairsettle": partial(drain, records=records),
        "Quix Streams": partial(_by_peer, "quix_worker", sizes.players, records),
    }
    rates, samples = [], []
    for name, run in contenders.items():
        with stack.site(bets.seeds) as site:
            drained = run(site)
            samples.append(sample_rows(site, few))
        require(samples[-1] == samples[0], f"{name} wrote other rows than the one before it")
        rates.append(drained.rate)
        yield Row(f"{name}, {drained.bets:,} bets", f"{drained.rate:,.0f} bets/s")
    faust, ours, quix = rates
    yield at_least("against the usual Faust worker", ours / faust, 20)
    yield at_least("against Quix Streams", ours / quix, 1.5)


def _by_peer(module, players, records, site):
    def launch():
        sizes = (str(players), str(len(records)))
        command = [sys.executable, "-m", f"benchmarks.peers.{module}", site.directory, *sizes]
        log, env = site.directory / "peer.log", clean_environment(site.env)
        peer = ChildProcess(module, command, log, env=env)
        peer.start()
        return peer

    return drain(site, records, launch)
