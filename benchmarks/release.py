"""The last release as a contender."""

import subprocess
import sys

from benchmarks.report import require
from tests.harness.release import LAST, Release
from worker.core.fair.batch import ENGINE_NAME

_SHOW_ENGINE = "from worker.fair.batch import ENGINE_NAME; print(ENGINE_NAME)"


def export_release(directory):
    """Exports it, and makes sure of its kernel: drawing in Python, it would be no rival."""
    release = Release(LAST, directory)
    command = [sys.executable, "-c", _SHOW_ENGINE]
    engine = subprocess.check_output(command, cwd=directory, text=True).strip()
    require(engine == ENGINE_NAME, f"the release's engine is {engine}, and ours {ENGINE_NAME}")
    return release
