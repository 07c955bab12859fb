"""Rows on their way to the archive: which may go, reading them, and deleting them."""

from datetime import datetime, timedelta

from worker.core.events.answers import Source
from worker.stores.ledger.replay_rows import fetch_range
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


async def first_staying(tx: Transaction, start: Source, end: Source, before: datetime) -> Source:
    """Finds the first row from `start` that may not be archived yet. Returns `end` if all may."""
    rows = await fetch_range(tx, _SQL["first_staying"], start, end, before)
    return Source(start.partition, rows[0][1], rows[0][0]) if rows else end


async def count_older(tx: Transaction, start: Source, end: Source, before: datetime) -> int:
    await tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
    return sum(row[0] for row in await fetch_range(tx, _SQL["count"], start, end, before))


async def oldest_age(tx: Transaction) -> timedelta:
    """Returns the age of the oldest verdict that is next to leave its partition, or zero."""
    age: timedelta = await tx.fetchval(_SQL["oldest_age"])
    return age


async def any_verdict(
    tx: Transaction, start: Source, end: Source, *, settled: bool, refused: bool
) -> bool:
    await tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
    rows = await fetch_range(tx, _SQL["any_verdict"], start, end, settled, refused)
    return any(row[0] for row in rows)


async def delete_verdicts(tx: Transaction, start: Source, end: Source) -> None:
    await fetch_range(tx, _SQL["delete_lines"], start, end)
    await fetch_range(tx, _SQL["delete_verdicts"], start, end)


async def delete_adjustments(tx: Transaction, start: Source, end: Source) -> dict[str, bool]:
    """Deletes the adjustments. Returns, by event id, whether the monitor had counted each."""
    return {row[0]: row[1] for row in await fetch_range(tx, _SQL["delete_adjustments"], start, end)}


async def vacuum(connection: Transaction) -> None:
    """Frees the deleted rows' space. If this role may not vacuum, autovacuum does it later."""
    await connection.execute(_SQL["vacuum"])
