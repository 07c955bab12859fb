"""The rows that a replay reads and repairs: verdicts by place, adjustments, the quarantine."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import product

import msgspec
from asyncpg import Record

from worker.core.errors import FairsettleError
from worker.core.events.answers import (
    Adjustment,
    Event,
    Rejection,
    Source,
    Verdict,
    decode_event,
    encode_event,
    metadata_as_text,
)
from worker.stores.ledger.rows import Stored, adjustment_from_row, verdict_from_row
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_AMOUNTS = ("stake_minor", "payout_minor", "amount_minor")

NOT_A_NUMBER = str(10**40)
"""What a replay reads in place of an amount that was altered to NaN.

It is one digit too long for the columns, so it equals no event's amount and cannot be written back.
"""


def by_epoch(start: Source, end: Source) -> Iterator[tuple[int, int, int, int]]:
    """Splits a range of one partition into the parameters of `in_range` for each epoch."""
    for epoch in range(start.epoch, end.epoch + 1):
        first, last = whole_epoch(start.partition, epoch)
        low = start.offset if epoch == start.epoch else first.offset
        yield start.partition, epoch, low, end.offset if epoch == end.epoch else last.offset


async def fetch_range(
    tx: Transaction, query: str, start: Source, end: Source, *arguments: object
) -> list[Record]:
    """Runs a query that uses `in_range` on each epoch of a range, and joins the results."""
    return [
        row for part in by_epoch(start, end) for row in await tx.fetch(query, *part, *arguments)
    ]


def whole_epoch(partition: int, epoch: int) -> tuple[Source, Source]:
    """A range that covers every row of an epoch, even one altered to have a negative offset."""
    return Source(partition, -(2**63), epoch), Source(partition, 2**63 - 1, epoch)


async def epochs_with_rows(tx: Transaction, partition: int) -> list[int]:
    return [row[0] for row in await tx.fetch(_SQL["epochs"], partition)]


def _each(sources: Sequence[Source]) -> tuple[int, list[int], list[int]]:
    return sources[0].partition, [s.epoch for s in sources], [s.offset for s in sources]


async def verdict_page(tx: Transaction, start: Source, end: Source, limit: int) -> list[Verdict]:
    return [checked_verdict(_without_nan(row)) for row in await _page(tx, start, end, limit)]


async def _page(tx: Transaction, start: Source, end: Source, limit: int) -> list[Record]:
    rows: list[Record] = []
    for part in by_epoch(start, end):
        rows += await tx.fetch(_SQL["page"], *part, limit - len(rows))
        if len(rows) == limit:
            break
    return rows


async def verdicts_at(tx: Transaction, sources: Sequence[Source]) -> list[Verdict]:
    rows = await tx.fetch(_SQL["at"], *_each(sources)) if sources else []
    return [checked_verdict(_without_nan(row)) for row in rows]


async def decided_between(
    tx: Transaction, partition: int, since: datetime, until: datetime
) -> tuple[Source, Source] | None:
    """The first and the last of the partition's verdicts that were decided in that time."""
    await tx.execute("SET LOCAL plan_cache_mode = force_custom_plan")
    ((first, last),) = await tx.fetch(_SQL["decided_between"], partition, since, until)
    if first is None:
        return None
    return Source(partition, first[1], first[0]), Source(partition, last[1], last[0])


async def wrong_lines(tx: Transaction, start: Source, end: Source) -> list[Source]:
    rows = await fetch_range(tx, _SQL["wrong_lines"], start, end)
    return [Source(start.partition, offset, epoch) for epoch, offset in rows]


async def adjustments_between(tx: Transaction, start: Source, end: Source) -> list[Adjustment]:
    rows = await fetch_range(tx, _SQL["adjustments"], start, end)
    return [adjustment_from_row(_without_nan(row)) for row in rows]


async def adjustments_at(tx: Transaction, sources: Sequence[Source]) -> list[Adjustment]:
    rows = await tx.fetch(_SQL["adjustments_at"], *_each(sources)) if sources else []
    return [adjustment_from_row(_without_nan(row)) for row in rows]


async def lacks_any(tx: Transaction, events: Sequence[Event]) -> bool:
    """Whether any of these events, which are of one partition, has no row.

    An adjustment's row must match in amount too, since another adjustment that was never sent may
    have the same id.
    """
    adjustments = [event if isinstance(event, Adjustment) else None for event in events]
    ids = [a and a.event_id for a in adjustments]
    amounts = [a and a.amount_minor for a in adjustments]
    each = _each([event.source for event in events])
    return bool(await tx.fetchval(_SQL["lacks_any"], *each, ids, amounts))


async def adjustments_of(tx: Transaction, wallet_id: str, *bet_ids: str) -> list[Adjustment]:
    return list(
        map(adjustment_from_row, await tx.fetch(_SQL["adjustments_of_bets"], wallet_id, bet_ids))
    )


async def add_adjustments(tx: Transaction, run_id: int, adjustments: Iterable[Adjustment]) -> None:
    rows = [
        (
            *(a.event_id, a.wallet_id, a.bet_id, a.player_id, a.game, a.currency, a.amount_minor),
            *(a.reason, a.sequence, a.pay100, msgspec.json.encode(a.outcome).decode()),
            *(a.adjusted_at, a.source.partition, a.source.epoch, a.source.offset, run_id),
            *(a.round_id, a.funding, metadata_as_text(a.metadata)),
        )
        for a in adjustments
    ]
    await tx.executemany(_SQL["add_adjustment"], rows)


async def quarantine(
    tx: Transaction, run_id: int, tables: Iterable[str], sources: Sequence[Source]
) -> None:
    """Moves the tables' rows at these sources into quarantine."""
    for partition, table in product({source.partition for source in sources}, tables):
        each = _each([source for source in sources if source.partition == partition])
        await tx.execute(_SQL["copy_to_quarantine"].format(table=table), *each, run_id)
        await tx.execute(_SQL["remove"].format(table=table), *each)


async def quarantined_by_unfinished_runs(tx: Transaction) -> set[int]:
    """The partitions that lost rows to this run, or to one that was interrupted."""
    return {row[0] for row in await tx.fetch(_SQL["quarantined_by_unfinished_runs"])}


def _without_nan(row: Record) -> Stored:
    for name in _AMOUNTS:
        if (amount := row.get(name)) is not None and amount.is_nan():
            return {
                column: Decimal(NOT_A_NUMBER) if isinstance(v, Decimal) and v.is_nan() else v
                for column, v in row.items()
            }
    return row


def checked_verdict(row: Stored) -> Verdict:
    """Reads a row as it is stored, NaN included. Raises if it is too damaged for that."""
    try:
        verdict = verdict_from_row(row)
        if isinstance(verdict, Rejection):  # the table's constraints validate only payouts
            decode_event(encode_event(verdict))
    except (ValueError, msgspec.DecodeError):
        raise FairsettleError(
            f"the row of verdicts at partition {row['source_partition']}, epoch "
            f"{row['source_epoch']}, offset {row['source_offset']} is too damaged to read; keep a "
            "copy, delete it as a superuser, and replay again to restore it"
        ) from None
    return verdict
