"""Rows on their way to the archive: which may go, reading them, and deleting them."""

from datetime import datetime, timedelta

from worker.core.events.answers import Source
from worker.stores.ledger.replay_rows import between
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


async def first_staying(tx: Transaction, start: Source, end: Source, before: datetime) -> Source:
    """Finds the first row from `start` that may not be archived yet. Returns `end` if all may."""
    row = await tx.fetchrow(_SQL["first_staying"], *between(start, end), before)
    return Source(start.partition, row[1], row[0]) if row else end


async def count_older(tx: Transaction, start: Source, end: Source, before: datetime) -> int:
    await tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
    return int(await tx.fetchval(_SQL["count"], *between(start, end), before))


async def oldest_age(tx: Transaction) -> timedelta:
    """Returns the age of the oldest verdict that is next to leave its partition, or zero."""
    age: timedelta = await tx.fetchval(_SQL["oldest_age"])
    return age


async def any_verdict(
    tx: Transaction, start: Source, end: Source, *, settled: bool, refused: bool
) -> bool:
    await tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
    return bool(await tx.fetchval(_SQL["any_verdict"], *between(start, end), settled, refused))


async def delete_verdicts(tx: Transaction, start: Source, end: Source) -> None:
    await tx.execute(_SQL["delete_lines"], *between(start, end))
    await tx.execute(_SQL["delete_verdicts"], *between(start, end))


async def delete_adjustments(tx: Transaction, start: Source, end: Source) -> dict[str, bool]:
    """Deletes the adjustments. Returns, by event id, whether the monitor had counted each."""
    return {
        row[0]: row[1] for row in await tx.fetch(_SQL["delete_adjustments"], *between(start, end))
    }


async def vacuum(connection: Transaction) -> None:
    """Frees the deleted rows' space. If this role may not vacuum, autovacuum does it later."""
    await connection.execute(_SQL["vacuum"])
