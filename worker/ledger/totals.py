"""The ledger's running totals. They change in the same transaction as the rows they count."""

from collections import Counter
from collections.abc import Iterable, Mapping

from worker.events.answers import Rejection
from worker.ledger.database import Transaction
from worker.ledger.queries import load_queries
from worker.settlement.totals import Total, TotalKey

_SQL = load_queries("totals")


async def add_totals(tx: Transaction, partition: int, totals: Mapping[TotalKey, Total]) -> None:
    rows = [
        (*key, total.rounds, total.stake_minor, total.payout_minor, total.rounding_nano)
        for key, total in totals.items()
    ]
    if rows:
        await tx.execute(_SQL["add_totals"], partition, *zip(*rows, strict=True))


async def add_rejections(tx: Transaction, partition: int, rejections: Iterable[Rejection]) -> None:
    if counts := Counter(rejection.reason.value for rejection in rejections):
        await tx.execute(_SQL["add_rejections"], partition, list(counts), list(counts.values()))


async def read_totals(tx: Transaction, wallet_id: str | None = None) -> dict[TotalKey, Total]:
    width = len(TotalKey._fields)
    rows = await tx.fetch(_SQL["totals"], wallet_id)
    return {TotalKey(*row[:width]): Total(*map(int, row[width:])) for row in rows}


async def read_rejections(tx: Transaction) -> dict[str, int]:
    return {reason: int(count) for reason, count in await tx.fetch(_SQL["rejections"])}


async def read_repeats(tx: Transaction) -> int:
    return int(await tx.fetchval(_SQL["repeats"]))
