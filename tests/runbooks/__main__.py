"""Plays wallets' traffic, operators' commands and restores in a random order, judging each step."""

import argparse
import random
import shutil
import tempfile
from pathlib import Path

from tests.harness.site import Site
from tests.runbooks.play import play, schedule
from tests.runbooks.steps import STEPS
from worker.local.kafka import Kafka
from worker.local.postgres import Postgres


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.runbooks", description=__doc__)
    kinds = {"nargs": "+", "choices": STEPS, "metavar": "KIND"}
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--steps", type=int, default=200, help="each kind comes at least once")
    parser.add_argument("--without", default=(), help="leave these kinds out", **kinds)
    parser.add_argument("--only", help=f"just these, in order: {', '.join(STEPS)}", **kinds)
    options = parser.parse_args()
    names = options.only or schedule(options.seed, options.steps, options.without)
    directory = Path(tempfile.mkdtemp(prefix="fairsettle-runbooks-"))
    print(f"seed {options.seed}: {len(names)} steps, logs in {directory}", flush=True)
    with Kafka(directory / "kafka") as kafka, Postgres(directory / "postgres") as postgres:
        try:
            with Site(kafka, postgres, directory) as site:
                play(site, options.seed, names)
        finally:
            kafka.kill()
    print(f"seed {options.seed}: nothing paid twice, lost unacknowledged, or back from erasure")
    shutil.rmtree(directory)


if __name__ == "__main__":
    main()
