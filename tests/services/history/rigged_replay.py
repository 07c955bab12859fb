"""The real command, which signals itself at one of the steps where it changes something.

FAIRSETTLE_TEST_TRAP is a signal's name and then a step's name, or how many steps to go.
"""

import itertools
import os
import signal
import sys
from functools import wraps

from worker.cli import main
from worker.services.controls import log
from worker.services.history.mender import Mender
from worker.services.history.scan import resolve
from worker.services.history.void import run as void_run
from worker.stores.kafka.announcer import Announcer
from worker.stores.ledger import replay_runs, seeds, totals

_steps = itertools.count(1)


def _pass(step):
    number, wanted = os.environ["FAIRSETTLE_TEST_TRAP"].split(" ", 1)
    if wanted in (step, str(next(_steps))):
        print(f"trapped at: {step}", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.Signals[number])


def trap_after(owner, name, step, when=lambda result, *arguments: True):
    original = getattr(owner, name)

    @wraps(original)
    async def trapped(*arguments, **options):
        result = await original(*arguments, **options)
        if when(result, *arguments):
            _pass(step)
        return result

    setattr(owner, name, trapped)


def trap_before(owner, name, step, when=lambda *arguments: True):
    original = getattr(owner, name)

    @wraps(original)
    async def trapped(*arguments, **options):
        if when(*arguments):
            _pass(step)
        return await original(*arguments, **options)

    setattr(owner, name, trapped)


def _writes(mend):
    return mend.rows or mend.adjustment_rows


def _has_erasure(cluster, entries):
    return any(entry.action == "erase" for entry in entries)


def _trap_archive_and_erase():
    from worker.services.history import erase as erase_run
    from worker.services.history.archive import catalogue
    from worker.services.history.archive import run as archive_run

    archive_run.SEGMENT_ROWS = int(os.environ.get("FAIRSETTLE_TEST_SEGMENT_ROWS", 20))
    trap_after(archive_run, "_start", "logged")
    trap_after(archive_run, "write_files", "files written")
    trap_after(catalogue.Keeper, "log", "segment logged")
    trap_after(catalogue.Keeper, "publish", "manifest written")
    trap_after(catalogue, "take_in", "rows deleted")
    trap_after(catalogue.Keeper, "commit", "committed")
    trap_after(erase_run, "_close_seeds", "seeds closed")
    trap_after(erase_run, "_carry_out", "rows erased")
    trap_before(log, "_publish", "erasure committed", _has_erasure)
    trap_before(catalogue.Keeper, "commit", "file rewritten")


if __name__ == "__main__":
    resolve._CASES_PER_CHUNK = 20  # so that a small incident takes several transactions
    trap_after(Mender, "seize", "seized")
    trap_after(seeds, "put_back", "seeds written")
    trap_after(resolve, "_write", "written", lambda _, *arguments: _writes(arguments[-1]))
    trap_after(resolve.Resolver, "_judge_and_record", "recorded", lambda mend, *_: _writes(mend))
    trap_after(void_run, "add_adjustments", "void written")
    trap_after(Announcer, "_send", "sent")
    trap_after(Announcer, "announce", "announced")
    trap_after(totals, "add_counts", "totals written")
    if sys.argv[1] in ("archive", "erase"):
        _trap_archive_and_erase()
    trap_after(replay_runs, "finish_mending", "marks written")
    trap_after(Mender, "release", "released")
    main()
