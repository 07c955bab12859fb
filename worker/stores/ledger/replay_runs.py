"""The record of each run that changes history, and the marks that only a replay may set."""

from datetime import datetime
from typing import NamedTuple

import msgspec

from worker.core.errors import FairsettleError
from worker.core.events.answers import Source
from worker.core.events.log_entry import Action, Author
from worker.stores.ledger.marks import Marks
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


class TakenOverError(FairsettleError):
    """A later run has started, so this one may change nothing more."""


class Run(NamedTuple):
    id: int
    started_at: datetime


async def take_lock(tx: Transaction) -> None:
    """Keeps any other run from starting or writing, until `tx` ends."""
    await tx.execute(_SQL["take_lock"])


async def try_lock(tx: Transaction) -> bool:
    return bool(await tx.fetchval(_SQL["try_lock"]))


async def start_run(tx: Transaction, kind: Action, author: Author, arguments: object) -> Run:
    await take_lock(tx)
    text = msgspec.json.encode(arguments).decode()
    (row,) = await tx.fetch(_SQL["start"], kind, author.by, author.reason, text)
    return Run(*row)


async def follows_broken_replay(tx: Transaction, run: Run) -> bool:
    """Whether an earlier replay died or gave up, and has not been made good."""
    return bool(await tx.fetchval(_SQL["follows_broken_replay"], run.id))


async def require_none_unfinished(tx: Transaction) -> None:
    """Raises if the ledger may hold something that a run has recorded and not yet announced."""
    await take_lock(tx)
    if run_id := await tx.fetchval(_SQL["unfinished"]):
        raise FairsettleError(
            f"run {run_id}, a replay or a void, has not finished; wait for it or, if it has died, "
            "run it again with the same range, or run `fairsettle replay --apply` with none"
        )


async def require_latest(tx: Transaction, run: Run) -> None:
    """Raises unless `run` is the latest, and keeps any other from starting until `tx` ends.

    A later run therefore sees all that `tx` writes.
    """
    await take_lock(tx)
    if [Run(*row) for row in await tx.fetch(_SQL["latest"])] != [run]:
        raise TakenOverError(
            "a later `replay --apply` has taken over, or a later void, archive or erase; nothing "
            "is lost: when it ends, run this again"
        )


async def finish_run(tx: Transaction, run: Run, summary: object) -> None:
    await tx.execute(_SQL["finish"], run.id, msgspec.json.encode(summary).decode())


async def note_stopped(tx: Transaction, run: Run) -> None:
    """Says that the run gave up with all that it recorded announced, so no other need wait."""
    await tx.execute(_SQL["note_stopped"], run.id)


async def left_by_archiving(tx: Transaction, end: Source) -> bool:
    """Whether the latest archive run is unfinished, and the ledger has the rows up to `end`."""
    return bool(await tx.fetchval(_SQL["left_by_archiving"], end.partition, end.epoch, end.offset))


async def acknowledge_loss(tx: Transaction, run: Run, partition: int, detail: str) -> None:
    await tx.execute(_SQL["acknowledge"], run.id, partition, detail)


async def start_mending(tx: Transaction, partition: int) -> None:
    await tx.execute(_SQL["start_mending"], partition)


async def finish_mending(tx: Transaction, marks: Marks) -> None:
    await tx.execute(
        _SQL["finish_mending"],
        *(marks.partition, marks.topic_id, marks.epoch, marks.recorded, marks.outputs_id),
        *(marks.outputs_original, marks.payouts_position, marks.rejected_position),
    )
