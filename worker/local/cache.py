"""The cache of fetched programs. A fetch is safe to interrupt, or to run in several processes."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from worker.core.errors import FairsettleError
from worker.local.private import locked


class CannotFetchError(FairsettleError):
    """A program is not installed, and downloading it failed."""

    def __init__(self, program: str, why: object, remedy: str) -> None:
        super().__init__(f"cannot fetch {program}: {why}. To use your own, {remedy}")
        self.program = program


def cache_directory() -> Path:
    if chosen := os.environ.get("FAIRSETTLE_CACHE"):
        return Path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "fairsettle"


def is_complete(target: Path) -> bool:
    return (target / ".complete").exists()


def fetch_once(target: Path, what: str, fill: Callable[[], None]) -> None:
    """Have `fill` make `target`, unless some process already has.

    Conda writes a folder's own path into the files it holds, so the folder cannot be built
    elsewhere and renamed. A marker written last tells a whole one from an interrupted one.
    """
    if is_complete(target):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.with_name(f"{target.name}.lock")):
        if is_complete(target):
            return
        print(f"Downloading {what} into {target} (first run only)", file=sys.stderr, flush=True)
        shutil.rmtree(target, ignore_errors=True)
        fill()
        (target / ".complete").touch()
