"""The ledger's rows one by one for an export, and as the groups that `worker.core.rtp` folds.

An export and the money's groups come from the same fragments, so they agree. Each query groups only
by what its fold needs, which keeps the groups few. `worker.stores.archive` adds the archived part.
"""

from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from asyncpg import Record

from worker.core.errors import FairsettleError
from worker.core.events.answers import Source
from worker.core.rtp.groups import Group
from worker.stores.ledger.replay_rows import by_epoch
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_PAGE = 2000

EXPORT_COLUMNS = (
    *("type", "decided_at", "event_id", "wallet_id", "bet_id", "player_id", "round_id", "game"),
    *("currency", "funding", "stake_minor", "amount_minor", "refund", "reason", "pay100"),
    *("server_seed_hash", "client_seed", "nonce", "placed_at"),
    *("source_partition", "source_epoch", "source_offset", "metadata", "picks", "draw_id"),
    "seed_imported",
)


class Selection(NamedTuple):
    since: datetime
    until: datetime
    wallet_id: str | None = None
    game: str | None = None


async def _plan_for_span(tx: Transaction, zone: str = "UTC") -> None:
    """Prepares `tx` to read a span of any length, with periods in that zone."""
    await tx.execute(_SQL["plan_for_span"])
    await tx.execute(_SQL["set_zone"], zone)


async def export_pages(tx: Transaction, selection: Selection) -> AsyncIterator[list[Record]]:
    """Reads a row of EXPORT_COLUMNS for each verdict and adjustment, oldest first."""
    await _plan_for_span(tx)
    cursor = await tx.cursor(_SQL["export"], *selection)
    while page := await cursor.fetch(_PAGE):
        yield page


async def limit_work(tx: Transaction, seconds: int) -> None:
    """Limits each statement to one core, and to `seconds` unless the server's limit is lower."""
    await tx.execute(_SQL["limit_work"], seconds)


async def money_groups(
    tx: Transaction, selection: Selection, period: str, zone: str
) -> list[Group]:
    """Groups the payouts, refunds and adjustments of a span, each by when it was made."""
    await _plan_for_span(tx, zone)
    return await _groups(tx, "money_in_span", *selection, period)


async def round_groups(
    tx: Transaction, selection: Selection, period: str, zone: str, edges: Sequence[int]
) -> list[Group]:
    """Groups the rounds of a span, and their adjustments.

    `edges` are the stakes, in ascending order, at which a new band begins.
    """
    await _plan_for_span(tx, zone)
    return await _groups(tx, "rounds_in_span", *selection, period, edges)


async def ticket_groups(
    tx: Transaction, selection: Selection, period: str, zone: str
) -> list[Group]:
    """Groups the payouts and adjustments of tickets, each by when it was made."""
    await _plan_for_span(tx, zone)
    return await _groups(tx, "tickets_in_span", *selection, period)


async def range_groups(tx: Transaction, start: Source, end: Source) -> list[Group]:
    """Groups the verdicts in a range of one partition, and their adjustments."""
    return [
        group
        for part in by_epoch(start, end)
        for query in ("rounds_in_range", "rejections_in_range")
        for group in await _groups(tx, query, *part)
    ]


async def _groups(tx: Transaction, query: str, *arguments: object) -> list[Group]:
    await tx.execute(_SQL["group_by_hash"])
    rows = await tx.fetch(_SQL[query], *arguments)
    await tx.execute(_SQL["allow_sorts"])
    return [Group(**{k: _plain(v) for k, v in row.items() if v is not None}) for row in rows]


def _plain(value: Any) -> Any:
    if not isinstance(value, Decimal):
        return value
    if value.is_nan():
        raise FairsettleError("an amount in the ledger is not a number; run `fairsettle replay`")
    return int(value)
