"""How far each partition may be archived."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from worker.core.events.answers import Source, position_of
from worker.polling import polling
from worker.stores.ledger import leaving, monitor
from worker.stores.ledger.marks import Marks, read_marks
from worker.stores.ledger.players import BetPosition
from worker.stores.ledger.replay_rows import verdict_page, whole_epoch
from worker.stores.postgres.database import Database, Transaction

_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 10


class Stretch(NamedTuple):
    """The verdicts of one partition that may be archived: from the `archived` mark to `end`."""

    partition: int
    end: Source
    verdicts: int
    waiting: int
    """How many more verdicts are old enough, but cannot be archived yet."""


async def plan_stretches(
    database: Database, before: datetime, ends: Mapping[int, Source] | None = None
) -> list[Stretch]:
    """Plans each partition's stretch, to go no further than `ends` if they are given."""
    async with database.transaction() as tx:
        limits = await _limits(tx)
    stretches = []
    for marks, limit in limits:
        if ends is not None:
            limit = min(limit, ends.get(marks.partition, marks.archived), key=position_of)
        async with database.transaction(deadline=False) as tx:
            end = await leaving.first_staying(tx, marks.archived, limit, before)
            verdicts = await leaving.count_older(tx, marks.archived, end, before)
            waiting = await leaving.count_older(tx, end, _end_of(marks), before)
        stretches.append(Stretch(marks.partition, end, verdicts, waiting))
    return stretches


async def let_workers_catch_up(database: Database, before: datetime) -> None:
    """Waits briefly for the workers to announce and monitor the verdicts due for archiving."""
    async for _ in polling(_POLL_SECONDS, _PATIENCE_SECONDS):
        async with database.transaction() as tx:
            nexts = [
                verdict
                for marks, limit in await _limits(tx)
                for verdict in await verdict_page(tx, limit, _end_of(marks), 1)
            ]
        if all(BetPosition.of(verdict).decided_at >= before for verdict in nexts):
            return


def _end_of(marks: Marks) -> Source:
    return whole_epoch(marks.partition, marks.epoch)[1]


async def _limits(tx: Transaction) -> list[tuple[Marks, Source]]:
    """Finds each partition's first bet that is not both announced and seen by the monitor."""
    cursors = {cursor.partition: cursor for cursor, _ in await monitor.unread(tx)}
    limits = []
    for partition, marks in sorted((await read_marks(tx)).items()):
        announced = Source(partition, marks.announced, marks.epoch)
        limit = min(announced, cursors.get(partition, marks.archived), key=position_of)
        limits.append((marks, max(limit, marks.archived, key=position_of)))
    return limits
