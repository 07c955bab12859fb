"""Strikes a three-broker cluster with one fault after another, then checks the whole history."""

import argparse
import gc
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.faults.arena import Arena
from tests.faults.checker import summary
from tests.faults.faults import FAULTS
from tests.faults.incidents import INCIDENTS
from tests.harness.site import Site
from worker.local.kafka import Kafka
from worker.local.postgres import Postgres


def strike(arena, names, bets=0):
    """The faults in turn, with enough bets on top of the steady traffic to reach `bets`."""
    for number, name in enumerate(names, 1):
        arena.heal()
        started = time.monotonic()
        arena.traffic.send(max(0, bets * number // len(names) - arena.traffic.sent))
        FAULTS[name](arena)
        arena.heal()
        seconds = time.monotonic() - started
        print(f"{number:4} {name:26} {seconds:5.1f} s {arena.traffic.sent:11,} sent", flush=True)
    return summary(arena.verdict())


def schedule(seed, count):
    """Every kind once before any kind twice. Incidents, which read the whole history, come once."""
    chance = random.Random(seed)
    names = chance.sample(sorted(FAULTS), len(FAULTS))
    others = sorted(name for name, fault in FAULTS.items() if fault not in INCIDENTS)
    while len(names) < count:
        names += chance.sample(others, len(others))
    return names[:count]


def soak(directory, seed, names, bets, partitions=3, **arena_options):
    print(f"seed {seed}: {len(names)} faults, logs in {directory}", flush=True)
    with (
        Kafka(directory / "kafka", brokers=3) as kafka,
        Postgres(directory / "postgres") as postgres,
        Site(kafka, postgres, directory, partitions=partitions) as site,
        Arena(site, kafka, seed, **arena_options) as arena,
    ):
        anomalies = strike(arena, names, bets)
        if not anomalies:
            site.replay(timeout_seconds=30)  # it too must find nothing
        ((settled, refused),) = site.sql("SELECT count(pay100), count(reason) FROM verdicts")
        kafka.kill()
    print(f"seed {seed}: {len(names)} faults, {settled:,} settled, {refused:,} refused")
    return anomalies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--bets", type=int, default=1_100_000, help="least messages to send")
    parser.add_argument("--faults", type=int, default=3 * len(FAULTS))
    parser.add_argument("--partitions", type=int, default=3, help="to begin with")
    parser.add_argument(
        "--bug", default="", help="a function of rigged_worker.py, such as no_fencing"
    )
    parser.add_argument("--only", action="append", choices=FAULTS, metavar="FAULT")
    options = parser.parse_args()
    names = options.only or schedule(options.seed, options.faults)
    gc.disable()  # it would scan a history of millions of objects over and over
    directory = Path(tempfile.mkdtemp(prefix="fairsettle-soak-"))
    anomalies = soak(
        directory,
        options.seed,
        names,
        options.bets,
        options.partitions,
        players=1000,
        tick_seconds=0.1,
        bug=options.bug,
    )
    print(anomalies or "none lost, none twice, none wrong")
    if anomalies:
        sys.exit(1)
    shutil.rmtree(directory)


if __name__ == "__main__":
    main()
