"""Measures fairsettle on a local stack, and prints each figure beside its target."""

import argparse
import signal
import sys
from dataclasses import fields

from benchmarks import (
    archive,
    backlog,
    betting,
    binary,
    derive,
    growth,
    hall,
    history,
    http,
    latency,
    long_backlog,
    partitions,
    scale,
    spellings,
    transparency,
)
from benchmarks.report import note, render
from benchmarks.sizes import SMALL, Sizes
from benchmarks.stack import Stack

PARTS = {
    "derive": derive.measure,
    "backlog": backlog.measure,
    "spellings": spellings.measure,
    "binary": binary.measure,
    "partitions": partitions.measure,
    "latency": latency.measure,
    "http": http.measure,
    "betting": betting.measure,
    "scale": scale.measure,
    "history": history.measure,
    "growth": growth.measure,
    "hall": hall.measure,
    "transparency": transparency.measure,
    "memory": long_backlog.measure_memory,
    "replay": long_backlog.measure_replay,
    "archive": archive.measure,
}
ON_REQUEST = ("archive",)
"""Parts that are too long, and need too much disk, to run unasked."""


def read_arguments():
    parser = argparse.ArgumentParser("make bench", description=__doc__)
    usual = [part for part in PARTS if part not in ON_REQUEST]
    which = f"any of {', '.join(PARTS)}; by default all but {', '.join(ON_REQUEST)}"
    parser.add_argument("parts", nargs="*", help=which)
    parser.add_argument("--small", action="store_true", help="tiny sizes, to try the benchmark")
    for size in fields(Sizes):
        meaning = f"{size.metadata['help']} ({size.default:,})"
        parser.add_argument(f"--{size.name.replace('_', '-')}", type=int, metavar="N", help=meaning)
    given = vars(parser.parse_args())
    parts, base = given.pop("parts") or usual, SMALL if given.pop("small") else {}
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part named {unknown.pop()}")
    chosen = {name: value for name, value in given.items() if value is not None}
    if min(chosen.values(), default=1) < 1:
        parser.error("a size must be at least 1")
    return parts, Sizes(**base | chosen)


def main():
    parts, sizes = read_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the data is removed
    rows = []
    try:
        with Stack() as stack:
            for part in parts:
                note(f"{part}...")
                for row in PARTS[part](stack, sizes):
                    note(f"  {row.measure}: {row.figure}")
                    rows.append((part, row))
    finally:
        print(render(rows, sizes))  # a part that fails does not cost the figures before it
    return int(any(row.met is False for _, row in rows))


if __name__ == "__main__":
    sys.exit(main())
