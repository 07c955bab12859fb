"""Figures, their targets, and the Markdown that shows them."""

import os
import platform
import re
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.sizes import Sizes
from worker.core.fair.batch import ENGINE_NAME

_STARTED = time.monotonic()
_MET = {True: "yes", False: "**no**", None: ""}


class Row(NamedTuple):
    measure: str
    figure: str
    target: str = ""
    met: bool | None = None


def at_least(measure, value, target, form="{:.2f}x"):
    return Row(measure, form.format(value), f"at least {form.format(target)}", value >= target)


def at_most(measure, value, target, form="{:.2f}x"):
    return Row(measure, form.format(value), f"at most {form.format(target)}", value <= target)


def require(holds, problem):
    if not holds:
        raise SystemExit(f"the measurement is void: {problem}")


def note(text):
    print(f"[{time.monotonic() - _STARTED:4.0f} s] {text}", file=sys.stderr, flush=True)


def render(rows, sizes):
    lines = ["| Part | Measure | Figure | Target | Met |", "|---|---|---|---|---|"]
    lines += [f"| {part} | {' | '.join(row[:3])} | {_MET[row.met]} |" for part, row in rows]
    lines += ["", _hardware()]
    if changed := [f"{k} {v:,}" for k, v in asdict(sizes).items() if v != getattr(Sizes, k)]:
        lines += ["", f"Not the sizes that the targets are stated for: {', '.join(changed)}."]
    return "\n".join(lines)


def _hardware():
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, engine {ENGINE_NAME}. "
        "One broker, Postgres, the worker and the load share this machine."
    )
