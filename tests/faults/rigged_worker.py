"""The real worker, with traps at each step of a batch and, on request, a bug.

A test sets a trap by writing a signal's name to a file named for the step. The first worker to
reach that step takes the file and sends itself the signal. The product has no such switch.
"""

import os
import signal
import uuid
from contextvars import ContextVar
from functools import wraps
from pathlib import Path

from aiokafka import AIOKafkaProducer
from asyncpg.pool import PoolConnectionProxy
from msgspec.structs import replace

from worker.cli import main
from worker.core.draws import decide as draw_decide
from worker.core.settlement import decide
from worker.services.caller import paying
from worker.services.caller.steps import Caller
from worker.services.standing import claims
from worker.services.stream import settler, takeover
from worker.services.transparency.writer import Writer
from worker.services.vault.vault import Vault
from worker.stores.kafka import announcer
from worker.stores.ledger import archived_bets, draws, public_log, tickets
from worker.stores.transparency.journal import Journal

TAKEOVER_STEPS = ("claiming", "stamp taken", "taken over")
DRAW_STEPS = (
    *("sale ended", "listed", "list sent", "signed", "called", "orders sent", "finishing"),
)
LOG_STEPS = ("entries made", "entries sent", "tiles written", "checkpoint published")
POT_STEPS = ("turn taken", "turn sent")
STEPS = (
    "seeds locked",
    "copying",
    "written",
    "recorded",
    "sent",
    "committing",
    "announced",
    "noted",
    *TAKEOVER_STEPS,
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


def trap_when_recorded():
    note_recorded = settler.Settler._note_recorded

    def trapped(self, batch, *arguments):
        if sum(len(part.received) for part in batch.values()) > 1:
            trap("recorded")
        note_recorded(self, batch, *arguments)

    settler.Settler._note_recorded = trapped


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
    """Only where the transaction holds events. A checkpoint commits one too."""
    announce, commit_transaction = announcer.Announcer.announce, AIOKafkaProducer.commit_transaction
    is_announcing = ContextVar("is_announcing", default=False)

    async def noted(*arguments):
        token = is_announcing.set(True)
        try:
            return await announce(*arguments)
        finally:
            is_announcing.reset(token)

    async def trapped(producer):
        if is_announcing.get():
            trap("committing")
        await commit_transaction(producer)

    announcer.Announcer.announce, AIOKafkaProducer.commit_transaction = noted, trapped


def set_traps():
    trap_after(Vault, "seeds_for_play", "seeds locked", lambda _, tx, seeds: seeds)
    trap_inside_copy()
    trap_after(settler, "record", "written", lambda tx, verdicts, games: verdicts)
    trap_when_recorded()
    trap_after(announcer.Announcer, "_send", "sent", lambda _, batches: batches)
    trap_before_commit()
    trap_after(announcer.Announcer, "announce", "announced", lambda _, events: events)
    trap_after(settler.Settler, "checkpoint", "noted")
    # Partitions that keep getting batches have their offsets committed with no checkpoint.
    trap_after(settler.Settler, "commit_offsets", "noted", lambda own, due: own.unsaved >= set(due))
    trap_after(claims.store, "begin_claims", "claiming")
    trap_after(claims, "fence", "stamp taken", lambda _, role: isinstance(role, int))
    trap_after(takeover, "offer_games", "taken over")
    set_draw_traps()
    set_log_traps()


def set_log_traps():
    trap_after(public_log, "unlogged", "entries made")
    trap_after(Journal, "write", "entries sent")
    trap_after(Writer, "write_tiles", "tiles written", _has_grown)
    trap_after(Writer, "publish", "checkpoint published")


def _has_grown(writer):
    return writer.published and writer.size > writer.published.size


def set_draw_traps():
    """`listed`, `turn taken` and `called` are in Postgres alone.

    `list sent` and `turn sent` lack the step that follows from them.
    """

    def queued(prefix, suffix=""):
        return lambda keys: any(key.startswith(prefix) and key.endswith(suffix) for key in keys)

    unpublished, is_list, is_result = draws.unpublished, queued("list/"), queued("draw/", "/2")
    is_turn = queued("pot/")

    async def trapped(tx):
        records = await unpublished(tx)
        for step, is_due in (("listed", is_list), ("turn taken", is_turn), ("called", is_result)):
            if is_due(records):
                trap(step)
        return records

    draws.unpublished = trapped
    trap_after(Caller, "_reveal", "sale ended")
    trap_after(draws, "note_published", "list sent", lambda tx, records: is_list(records))
    trap_after(Caller, "sign", "signed")
    trap_after(Caller, "_await_turn", "turn sent")
    trap_after(paying, "send_orders", "orders sent")
    trap_after(tickets, "all_announced", "finishing")


def no_fencing():
    announcer.transactional_id = lambda *_: uuid.uuid4().hex


def trusting_the_ledger():
    """It fences the producer that the ledger names, whatever the stamp says."""
    claims._possible_roles = lambda partitions: set()


def only_new_rows_announced():
    resume = takeover.resume
    takeover.resume = lambda *arguments: (resume(*arguments)[0], [])


def sends_not_awaited():
    async def trusting(sendings):
        return [0] * len(sendings)

    announcer._confirmed = trusting


def archived_bets_forgotten():
    """It relies on the unique indexes alone, which no longer see an archived bet."""

    async def nothing(*_):
        return False

    archived_bets.has_any = nothing


def wrong_amounts():
    """Miscounts, in a release whose last check has gone too."""
    miscounting()
    settler.require_right_amounts = lambda *_: None


def short_prizes():
    """A hall's winners get a unit too little, in a release whose last check has gone too."""
    pay = draw_decide._payout
    settler.require_published_amounts = lambda *_: None

    def faulty(*arguments):
        payout = pay(*arguments)
        return replace(payout, amount_minor=str(max(0, int(payout.amount_minor) - 1)))

    draw_decide._payout = faulty


def miscounting():
    """By its nonce, a bet gets its stake on top, half its due, its balls reversed, or no harm."""
    play = decide._payout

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

    decide._payout = faulty


if __name__ == "__main__":
    set_traps()
    if bug := os.environ.get("FAIRSETTLE_TEST_BUG"):
        globals()[bug]()
    main()
