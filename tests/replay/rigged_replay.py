"""The real command, which signals itself at one of the steps where it changes something.

FAIRSETTLE_TEST_TRAP is a signal's name and then a step's name, or how many steps to go.
"""

import itertools
import os
import signal
import sys
from functools import wraps

from worker.broker.announcer import Announcer
from worker.cli import main
from worker.ledger import replay_runs, seeds
from worker.replay import resolve, run, void_run
from worker.replay.mender import Mender

_steps = itertools.count(1)


def trap_after(owner, name, step, when=lambda result, *arguments: True):
    original = getattr(owner, name)

    @wraps(original)
    async def trapped(*arguments):
        result = await original(*arguments)
        number, wanted = os.environ["FAIRSETTLE_TEST_TRAP"].split(" ", 1)
        if when(result, *arguments) and wanted in (step, str(next(_steps))):
            print(f"trapped at: {step}", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.Signals[number])
        return result

    setattr(owner, name, trapped)


def _writes(mend):
    return mend.rows or mend.adjustment_rows


if __name__ == "__main__":
    resolve._CASES_PER_CHUNK = 20  # so that a small incident takes several transactions
    trap_after(Mender, "seize", "seized")
    trap_after(seeds, "put_back", "seeds written")
    trap_after(resolve, "_write", "written", lambda _, *arguments: _writes(arguments[-1]))
    trap_after(resolve.Resolver, "_judge_and_record", "recorded", lambda mend, *_: _writes(mend))
    trap_after(void_run, "add_adjustments", "void written")
    trap_after(Announcer, "_send", "sent")
    trap_after(Announcer, "announce", "announced")
    trap_after(run, "add_totals", "totals written")
    trap_after(replay_runs, "finish_mending", "marks written")
    trap_after(Mender, "release", "released")
    main()
