"""The ledger's running totals. They change in the same transaction as the rows they count."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from worker.events.answers import Adjustment, Payout
from worker.events.grouping import by_partition
from worker.games.catalog import Game
from worker.ledger.database import Transaction
from worker.ledger.queries import load_queries
from worker.ledger.replay_rows import verdicts_at
from worker.rtp.totals import Total, TotalKey, add_up_adjustments, find_table, rounding_nano

_SQL = load_queries("totals")


async def add_totals(tx: Transaction, totals: Mapping[int, Mapping[TotalKey, Total]]) -> None:
    """`totals` is by partition."""
    rows = [
        (partition, *key, total.rounds, total.stake_minor, total.payout_minor, total.rounding_nano)
        for partition, of_partition in totals.items()
        for key, total in of_partition.items()
    ]
    if rows:
        await tx.execute(_SQL["add_totals"], *zip(*rows, strict=True))


async def count_adjustments(tx: Transaction, adjustments: Sequence[Adjustment]) -> None:
    """Adds them to the totals of the rounds that they correct, which must be in the ledger."""
    for partition, counted in by_partition(adjustments).items():
        rows = await verdicts_at(tx, [adjustment.source for adjustment in counted])
        payouts = [row for row in rows if isinstance(row, Payout)]
        await add_totals(tx, {partition: add_up_adjustments(counted, payouts)})


async def add_rejections(tx: Transaction, counts: Mapping[tuple[int, str], int]) -> None:
    """`counts` is by partition and reason."""
    if rows := [(*key, count) for key, count in counts.items()]:
        await tx.execute(_SQL["add_rejections"], *zip(*rows, strict=True))


async def read_rejections(tx: Transaction) -> dict[str, tuple[int, int]]:
    """By reason: how many were ever counted, and how many of those replays have subtracted."""
    return {row[0]: (int(row[1]), int(row[2])) for row in await tx.fetch(_SQL["rejections"])}


async def read_repeats(tx: Transaction) -> int:
    return int(await tx.fetchval(_SQL["repeats"]))


async def miscounts(
    tx: Transaction, partition: int, games: Mapping[str, Game]
) -> tuple[dict[TotalKey, Total], dict[str, int]]:
    """What must be added to the totals for them to equal the rows. `tx` must be a snapshot."""
    await tx.execute("SET LOCAL enable_seqscan = on")
    width = len(TotalKey._fields)
    gaps: defaultdict[TotalKey, Total] = defaultdict(Total)
    for row in await tx.fetch(_SQL["recount_totals"], partition):
        key = TotalKey(*row[:width])
        stake_mod_100, rounds, stake, payout = map(int, row[width:])
        known = find_table(games, key.game, key.spots)
        rounding = rounding_nano(games[key.game], key.spots, stake_mod_100) if known else 0
        gaps[key].add(rounds, stake, payout, rounds * rounding)
    for row in await tx.fetch(_SQL["stored_totals"], partition):
        gaps[TotalKey(*row[:width])].add(*(-int(value) for value in row[width:]))
    rejections = await tx.fetch(_SQL["miscounted_rejections"], partition)
    return (
        {key: gap for key, gap in gaps.items() if gap != Total()},
        {row[0]: row[1] for row in rejections},
    )
