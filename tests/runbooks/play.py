"""Orders a run's steps, and plays them."""

import random
import time

from tests.faults import prizes
from tests.runbooks.run import Run, require
from tests.runbooks.steps import STEPS

_OPENING, _ENDING = ["bets", "tickets"], ["draws"]
_STEPS_A_LOG_CHECK = 10
_ENOUGH_DRAWS = 80
"""Nobody chooses a draw's balls. Among so many, it is as good as certain that all comes about."""


def schedule(seed, count=0, without=()):
    """Every kind once, then any kinds until there are `count` steps.

    Adding a kind or leaving one out keeps the first round's other steps in their order.
    """
    kinds = [name for name in STEPS if name not in without]
    kinds.sort(key=lambda name: random.Random(f"{seed}/{name}").random())
    return kinds + random.Random(seed).choices(kinds, k=max(0, count - len(kinds)))


def play(site, seed, names):
    """Raises at the first fault, with the seed and the steps that led to it."""
    run, started = Run(site, seed), time.monotonic()
    try:
        with run.log:
            run.begin()
            for number, name in enumerate([*_OPENING, *names, *_ENDING], 1):
                run.note(f"{number:4} {name}, at {time.monotonic() - started:.0f} s")
                STEPS[name](run)
                run.judge()
                if number % _STEPS_A_LOG_CHECK == 0:
                    run.judge_log()
        run.judge_log()
        counts = prizes.counts(run.model.draw_records) | {"checkpoints": len(run.log.seen)}
        run.note(", ".join(f"{count} {what}" for what, count in counts.items()))
        if len(run.model.draws) >= _ENOUGH_DRAWS:
            require(f"no {what}" for what, count in counts.items() if not count)
    except BaseException as error:
        where = f"Seed {seed}, with logs in {site.directory}. Step N leaves backup-N."
        error.add_note("\n".join(["", where, *run.story]))
        raise
