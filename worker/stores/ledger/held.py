"""All the ledger's events and draws, or those of a time, in no order and whatever the marks say."""

from collections.abc import AsyncIterator, Collection
from datetime import datetime
from typing import NamedTuple

from worker.core.events.answers import Event
from worker.stores.ledger.rows import adjustment_from_row, verdict_from_row
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_PAGE = 2000

Period = tuple[datetime, datetime]


class Unreadable(NamedTuple):
    """A row or file that makes no event."""

    detail: str
    wallet_id: str | None = None
    bet_id: str | None = None


Page = list[Event | Unreadable]


async def event_pages(tx: Transaction, period: Period | None) -> AsyncIterator[Page]:
    for table, read in (("verdicts", verdict_from_row), ("adjustments", adjustment_from_row)):
        cursor = await tx.cursor(_SQL[f"{table}_between" if period else table], *period or ())
        while rows := await cursor.fetch(_PAGE):
            page: Page = []
            for row in rows:
                try:
                    page.append(read(row))
                except (ValueError, TypeError, ArithmeticError):
                    detail = f"its row of {table} cannot be read"
                    page.append(Unreadable(detail, row["wallet_id"], row["bet_id"]))
            yield page
    if not period:  # within one, such a row shows as removed
        yield [
            Unreadable("its time is impossible", *row) for row in await tx.fetch(_SQL["undated"])
        ]


async def last_finished_run(tx: Transaction) -> datetime | None:
    """When a replay or void last finished. A later adjustment may not have been announced."""
    finished_at: datetime | None = await tx.fetchval(_SQL["last_finished_run"])
    return finished_at


async def draws_opened(tx: Transaction, period: Period) -> set[str]:
    return {row[0] for row in await tx.fetch(_SQL["draws_opened"], *period)}


async def draw_records(tx: Transaction, keys: Collection[str]) -> dict[str, str]:
    return {row[0]: row[1] for row in await tx.fetch(_SQL["draw_records"], list(keys))}
