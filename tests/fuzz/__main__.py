"""Fuzzes the decoder of messages and the reader of draws' records with atheris, for a set time."""

import argparse
import importlib
import random
import re
import subprocess
import sys
from pathlib import Path

import atheris

_TARGETS = ("messages", "records")
_KEPT = Path(__file__).parents[2] / "build" / "fuzz"
# Changing bytes seldom turns one JSON value into another, so half of the changes swap a whole one.
_SCALAR = re.compile(rb'(?<=[:\[,]) ?(?:"(?:[^"\\]|\\.)*"(?!:)|[-0-9.]+|null|\[[^\[\]]*\])')
_NUMBERS = [b"0", b"-1", b"2", b"256", b"1e999", b"%d" % 2**63, b"%d" % 2**64, b"9" * 5000]
_VALUES = [
    *_NUMBERS,
    *(b'"%s"' % number for number in _NUMBERS),
    *(b"null", b"true", b"[]", b"{}", b'""', rb'"\u0000"', rb'"\ud800"', rb'"1\n"', b'"[/x]"'),
    *(b'"0001-01-01T00:00:00+23:00"', b'"9999-12-31T23:59:59-23:00"', b'"2026-01-31T12:00:00"'),
]


def mutate(data, max_size, seed):
    source = random.Random(seed)
    if source.random() < 0.5 and (found := list(_SCALAR.finditer(data))):
        start, end = source.choice(found).span()
        return (data[:start] + source.choice(_VALUES) + data[end:])[:max_size]
    return atheris.Mutate(data, max_size)


def fuzz(name, seconds):
    """Does not return: libFuzzer ends the process."""
    with atheris.instrument_imports(include=["worker"]):
        target = importlib.import_module(f"tests.fuzz.{name}")
    (corpus := _KEPT / name).mkdir(parents=True, exist_ok=True)
    for number, example in enumerate(target.examples()):
        (corpus / f"example-{number}").write_bytes(example)
    limits = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=16384"]
    output = [f"-artifact_prefix={corpus}-", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(corpus), *limits, *output], target.check, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser("make fuzz", description=__doc__)
    parser.add_argument("--only", choices=_TARGETS)
    parser.add_argument("--seconds", type=int, default=60, help="for each (60)")
    options = parser.parse_args()
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    if options.only:
        fuzz(options.only, options.seconds)
    command = [sys.executable, "-m", "tests.fuzz", f"--seconds={options.seconds}", "--only"]
    statuses = [subprocess.call([*command, name]) for name in _TARGETS]
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
