"""Adds up the verdicts' money in the background, so that totals cost what their periods do.

The sums are of stretches of offsets below the `recorded` mark. A worker never adds a row there, so
settlement need not know of them. A replay or an archive run does change rows inside one, and marks
it as outdated in the same transaction. `reconciliation.money_groups` reads the rows of whatever has
no current sums, so the totals are exact at every moment.
"""

from collections.abc import Sequence

from worker.core.events.answers import Source
from worker.stores.ledger import replay_runs
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__, "reconciliation")


async def sum_next(tx: Transaction, least: int = 2000, most: int = 50_000) -> bool:
    """Adds up one stretch of `least` to `most` offsets. Returns whether there was one to do."""
    if not await replay_runs.try_lock(tx):  # or a run could change its rows unseen
        return False
    if await tx.fetchval(_SQL["sum_stretch"]):
        return True
    await tx.execute(_SQL["add_stretch"], least, most)
    return bool(await tx.fetchval(_SQL["sum_stretch"]))


async def outdate(tx: Transaction, changed: Sequence[Source]) -> None:
    """Marks the stretches that have these places. `tx` must be a run's."""
    if changed:
        places = zip(*((s.partition, s.epoch, s.offset) for s in changed), strict=True)
        await tx.execute(_SQL["outdate_stretches"], *places)


async def drop_before(tx: Transaction, end: Source) -> None:
    """Forgets the sums of the rows that have left for the archive."""
    await tx.execute(_SQL["drop_stretches"], end.partition, end.epoch, end.offset)
    await outdate(tx, [end])


async def wrong_stretches(tx: Transaction, partition: int) -> list[Source]:
    """Finds a place in each stretch whose sums differ from its rows, or that begins wrongly."""
    return [Source(*row) for row in await tx.fetch(_SQL["wrong_stretches"], partition)]
