"""The real worker, with traps at each step of a batch and, on request, a bug.

A test sets a trap by writing a signal's name to a file named for the step. The first worker to
reach that step takes the file and sends itself the signal. The product has no such switch.
"""

import os
import signal
import uuid
from functools import wraps
from pathlib import Path

from aiokafka import AIOKafkaProducer
from asyncpg.pool import PoolConnectionProxy
from msgspec.structs import replace

from worker.broker import announcer
from worker.cli import main
from worker.settlement import decide
from worker.stream import feeder, lane
from worker.vault.vault import Vault

STEPS = (
    "seeds locked",
    "copying",
    "written",
    "recorded",
    "sent",
    "committing",
    "announced",
    "noted",
    "taken over",
)


def trap(step):
    file = Path(os.environ["FAIRSETTLE_TEST_TRAPS"], step)
    taken = file.with_name(f"{step} by {os.getpid()}")
    try:
        file.rename(taken)
    except FileNotFoundError:
        return
    os.kill(os.getpid(), signal.Signals[taken.read_text()])


def trap_after(owner, name, step, when=lambda *_: True):
    original = getattr(owner, name)

    @wraps(original)
    async def trapped(*arguments, **options):
        result = await original(*arguments, **options)
        if when(*arguments):
            trap(step)
        return result

    setattr(owner, name, trapped)


def trap_inside_copy():
    copy_to_table = PoolConnectionProxy.copy_to_table

    async def in_halves(data):
        yield data[: len(data) // 2]
        trap("copying")
        yield data[len(data) // 2 :]

    async def trapped(connection, table, source, **options):
        return await copy_to_table(connection, table, source=in_halves(source), **options)

    PoolConnectionProxy.copy_to_table = trapped


def trap_before_commit():
    commit_transaction = AIOKafkaProducer.commit_transaction

    async def trapped(producer):
        trap("committing")
        await commit_transaction(producer)

    AIOKafkaProducer.commit_transaction = trapped


def set_traps():
    trap_after(Vault, "seeds_for_play", "seeds locked", lambda _, tx, seeds: seeds)
    trap_inside_copy()
    trap_after(lane, "record", "written", lambda tx, partition, verdicts, games: verdicts)
    trap_after(lane.Lane, "_record", "recorded", lambda _, batch, end: len(batch) > 1)
    trap_after(announcer.Announcer, "_send", "sent")
    trap_before_commit()
    trap_after(announcer.Announcer, "announce", "announced", lambda _, p, events, c: events)
    trap_after(lane.Lane, "settle", "noted")
    trap_after(feeder, "take_over", "taken over")


def no_fencing():
    announcer.transactional_id = lambda *_: uuid.uuid4().hex


def only_new_rows_announced():
    take_over = feeder.take_over

    async def forgetful(*arguments):
        marks, _ = await take_over(*arguments)
        return marks, []

    feeder.take_over = forgetful


def sends_not_awaited():
    async def trusting(sending):
        return 0

    announcer._confirmed = trusting


def wrong_amounts():
    """By its nonce, a bet gets its stake on top, half its due, its balls reversed, or no harm."""
    play = decide._play

    def faulty(bet, *arguments):
        payout = play(bet, *arguments)
        due, outcome = int(payout.amount_minor), payout.outcome
        changes = [
            {"amount_minor": str(due + bet.stake_minor)},
            {"amount_minor": str(due // 2)},
            {"outcome": replace(outcome, balls=outcome.balls[::-1])},
            {},
        ]
        return replace(payout, **changes[bet.nonce % 4])

    decide._play = faulty


if __name__ == "__main__":
    set_traps()
    if bug := os.environ.get("FAIRSETTLE_TEST_BUG"):
        globals()[bug]()
    main()
