"""Strikes a three-broker cluster with one fault after another, then checks the whole history."""

import argparse
import gc
import random
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

from tests.faults.arena import Arena
from tests.faults.checker import summary
from tests.faults.faults import ALONE, FAULTS
from tests.faults.hall import DRAW_FAULTS, lose_ticket_rows
from tests.faults.incidents import INCIDENTS, SAVES_STARTS
from tests.faults.log_faults import LOG_FAULTS
from tests.harness.site import Site
from worker.local.kafka import Kafka
from worker.local.postgres import Postgres

ALL_FAULTS = FAULTS | DRAW_FAULTS | LOG_FAULTS
_ALONE = (*ALONE, lose_ticket_rows)


def strike(arena, names, bets=0, archive_every=0):
    """The faults in turn, with enough bets on top of the steady traffic to reach `bets`.

    With `archive_every`, one fault in so many strikes while an archive run is under way.
    """
    for number, name in enumerate(names, 1):
        arena.heal()
        started = time.monotonic()
        arena.traffic.send(max(0, bets * number // len(names) - arena.traffic.sent))
        beside = archive_every and number % archive_every == 0 and ALL_FAULTS[name] not in _ALONE
        with _archiving(arena) if beside else nullcontext():
            ALL_FAULTS[name](arena)
            arena.heal()
        seconds = time.monotonic() - started
        print(f"{number:4} {name:26} {seconds:5.1f} s {arena.traffic.sent:11,} sent", flush=True)
    return summary(arena.verdict())


@contextmanager
def _archiving(arena):
    """Enters once the run has begun. Half of them are killed after a random number of steps."""
    kill_at = arena.random.choice(["never", arena.random.randint(2, 20)])
    count = "SELECT count(*) FROM replay_runs"
    runs = arena.site.sql(count)
    with arena.archiver.running(kill_at) as process:
        arena.wait_for(lambda: arena.site.sql(count) != runs or not process.running)
        arena.archiver.counts["faults struck while archiving"] += process.running
        yield


def schedule(seed, count, faults=FAULTS):
    """Every kind once before any kind twice. Incidents, which read the whole history, come once."""
    chance = random.Random(seed)
    names = chance.sample(sorted(faults), len(faults))
    others = sorted(name for name, fault in faults.items() if fault not in INCIDENTS)
    while len(names) < count:
        names += chance.sample(others, len(others))
    return names[:count]


def soak(directory, seed, names, bets, partitions=3, archive_every=0, **arena_options):
    print(f"seed {seed}: {len(names)} faults, logs in {directory}", flush=True)
    with (
        Kafka(directory / "kafka", brokers=3, overrides=SAVES_STARTS) as kafka,
        Postgres(directory / "postgres") as postgres,
        Site(kafka, postgres, directory, partitions=partitions) as site,
        Arena(site, kafka, seed, **arena_options) as arena,
    ):
        anomalies = strike(arena, names, bets, archive_every)
        if not anomalies:
            site.replay(timeout_seconds=30)  # it too must find nothing
        ((settled,),) = site.sql("SELECT coalesce(sum(rounds), 0) FROM rtp_totals")
        ((refused,),) = site.sql("SELECT coalesce(sum(rejections), 0) FROM rejection_totals")
        counts = arena.archive_counts() | (arena.hall.counts() if arena.hall else {})
        counts |= arena.http.counts() if arena.http else {}
        counts |= {"checkpoints": len(arena.log.seen)} if arena.log else {}
        kafka.kill()
    print(f"seed {seed}: {len(names)} faults, {settled:,} settled, {refused:,} refused")
    print(", ".join(f"{count:,} {what}" for what, count in counts.items()))
    if set(names) >= FAULTS.keys() and not all(counts.values()):
        anomalies["never happened"] = [what for what, count in counts.items() if not count]
    return anomalies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--bets", type=int, default=1_100_000, help="least messages to send")
    parser.add_argument("--faults", type=int, default=2 * len(ALL_FAULTS))
    parser.add_argument("--partitions", type=int, default=3, help="to begin with")
    parser.add_argument(
        "--bug", default="", help="a function of rigged_worker.py, such as no_fencing"
    )
    parser.add_argument(
        "--archive-every", type=int, default=3, metavar="N", help="archive during every Nth fault"
    )
    parser.add_argument("--only", action="append", choices=ALL_FAULTS, metavar="FAULT")
    options = parser.parse_args()
    names = options.only or schedule(options.seed, options.faults, ALL_FAULTS)
    gc.disable()  # it would scan a history of millions of objects over and over
    Site.forks = False  # here each worker starts as it does in production
    directory = Path(tempfile.mkdtemp(prefix="fairsettle-soak-"))
    anomalies = soak(
        directory,
        options.seed,
        names,
        options.bets,
        options.partitions,
        options.archive_every,
        players=1000,
        tick_seconds=0.1,
        bug=options.bug,
        draws=True,
        http=True,
        log=True,
    )
    print(anomalies or "none lost, none twice, none wrong")
    if anomalies:
        sys.exit(1)
    shutil.rmtree(directory)


if __name__ == "__main__":
    main()
