"""The ledger's running totals. They change in the same transaction as the rows they count."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from worker.core.events.answers import Adjustment, Payout
from worker.core.events.grouping import by_partition
from worker.core.games.catalog import Game
from worker.core.rtp.totals import Counts, Total, TotalKey, add_up_adjustments, count
from worker.stores.ledger.reconciliation import range_groups
from worker.stores.ledger.replay_rows import epochs_with_rows, verdicts_at, whole_epoch
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


class DamagedTotals(NamedTuple):
    """Which totals have an amount that no addition can mend, such as NaN."""

    running: bool
    archived: bool


async def add_totals(tx: Transaction, totals: Mapping[int, Mapping[TotalKey, Total]]) -> None:
    """Adds to the running totals. `totals` is keyed by partition."""
    rows = [
        (partition, *key, total.rounds, total.stake_minor, total.payout_minor, total.rounding_nano)
        for partition, of_partition in totals.items()
        for key, total in of_partition.items()
    ]
    if rows:
        await tx.execute(_SQL["add_totals"], *zip(*rows, strict=True))


async def count_adjustments(tx: Transaction, adjustments: Sequence[Adjustment]) -> None:
    """Adds adjustments to the totals of the rounds they correct, which must be in the ledger."""
    for partition, counted in by_partition(adjustments).items():
        rows = await verdicts_at(tx, [adjustment.source for adjustment in counted])
        payouts = [row for row in rows if isinstance(row, Payout)]
        await add_totals(tx, {partition: add_up_adjustments(counted, payouts)})


async def add_rejections(tx: Transaction, counts: Mapping[tuple[int, str], int]) -> None:
    """Adds to the counts of rejections. `counts` is keyed by partition and reason."""
    if rows := [(*key, added) for key, added in counts.items()]:
        await tx.execute(_SQL["add_rejections"], *zip(*rows, strict=True))


async def read_rejections(tx: Transaction) -> dict[str, tuple[int, int]]:
    """By reason: how many were ever counted, and how many of those replays have subtracted."""
    return {row[0]: (int(row[1]), int(row[2])) for row in await tx.fetch(_SQL["rejections"])}


async def read_repeats(tx: Transaction) -> int:
    return int(await tx.fetchval(_SQL["repeats"]))


async def damaged_totals(tx: Transaction, partition: int) -> DamagedTotals:
    ((running, archived),) = await tx.fetch(_SQL["damaged"], partition)
    return DamagedTotals(running, archived)


async def zero_damaged_totals(tx: Transaction, partition: int) -> None:
    await tx.execute(_SQL["zero_damaged"], partition)


async def zero_archived_totals(tx: Transaction, partition: int) -> None:
    await tx.execute(_SQL["zero_archived"], partition)


async def miscounts(tx: Transaction, partition: int, games: Mapping[str, Game]) -> Counts:
    """What must be added to the totals for them to equal the rows. `tx` must be a snapshot."""
    await tx.execute("SET LOCAL enable_seqscan = on; SET LOCAL plan_cache_mode = force_custom_plan")
    stored, width = Counts(), len(TotalKey._fields)
    for row in await tx.fetch(_SQL["stored_totals"], partition):
        stored.totals[TotalKey(*row[:width])].add(*map(int, row[width:]))
    for reason, rejections in await tx.fetch(_SQL["stored_rejections"], partition):
        stored.rejections[reason] += rejections
    groups = [
        group
        for epoch in await epochs_with_rows(tx, partition)
        for group in await range_groups(tx, *whole_epoch(partition, epoch))
    ]
    return count(groups, games).less(stored)


async def add_counts(tx: Transaction, partition: int, counts: Counts) -> None:
    await add_totals(tx, {partition: counts.totals})
    await add_rejections(tx, {(partition, reason): n for reason, n in counts.rejections.items()})
