"""RTP as it is shown: the totals, and the monitor's buckets and trail.

Figures over all wallets come from sums that triggers keep, so their cost does not grow with the
number of wallets.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from worker.core.rtp.figures import Book, Figures, Rtp
from worker.core.rtp.totals import Total, TotalKey
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
ALL_WALLETS = ""  # which no wallet can be called


class Totals(NamedTuple):
    net: dict[TotalKey, Total]
    taken_back: dict[TotalKey, Total]
    """What replays have subtracted. It never falls, nor does its sum with `net`."""


async def read_sums(tx: Transaction, wallet_id: str | None = None) -> Totals:
    """Reads one wallet's totals or, with None, all wallets' combined.

    A game and currency with a damaged row keeps its rounds and has no amounts, and so no RTP.
    """
    query = [_SQL["totals_of_wallet"], wallet_id] if wallet_id else [_SQL["totals"]]
    rows, found = await tx.fetch(*query), Totals({}, {})
    damaged = {row[:2] for row in rows if row[4]}
    for row in rows:
        key = TotalKey(wallet_id or ALL_WALLETS, *row[:4])
        for part, numbers in ((found.net, row[5:9]), (found.taken_back, row[9:])):
            part[key] = Total(*map(int, numbers[:1] if row[:2] in damaged else numbers))
    return found


async def wallets_that_played(tx: Transaction, limit: int) -> list[str]:
    return [row[0] for row in await tx.fetch(_SQL["wallets"], limit)]


async def damaged_games(tx: Transaction) -> list[str]:
    """Names the games that have a total or a bucket with impossible values."""
    return [row[0] for row in await tx.fetch(_SQL["damaged_games"])]


def figures_in(row: Sequence[Any]) -> Figures:
    """Reads a bucket's five numbers, or their sums."""
    return Figures(int(row[0]), int(row[1]), int(row[2]), float(row[3]), float(row[4]))


async def add_to_buckets(tx: Transaction, added: Iterable[tuple[datetime, Book, Figures]]) -> None:
    rows = [
        (time, *book, f.rounds, f.stake_minor, f.payout_minor, f.expected_minor, f.variance)
        for time, book, f in added
    ]
    if rows:
        await tx.execute(_SQL["add_to_buckets"], *zip(*rows, strict=True))


async def all_time(tx: Transaction, books: Collection[Book]) -> dict[Book, Figures]:
    """Reads what each book holds so far. A damaged one is left out."""
    rows = await tx.fetch(_SQL["all_time"], *zip(*books, strict=True))
    stored = {row[:3]: figures_in(row[3:]) if row[-1] else None for row in rows}
    return {book: figures for book in books if (figures := stored.get(book, Figures()))}


async def windows(
    tx: Transaction, wallet_id: str | None = None
) -> dict[tuple[str, str], dict[str, Rtp]]:
    """Reads the RTP by game and currency, then by time window.

    A window with no rounds, or with a damaged row, is left out.
    """
    found: defaultdict[tuple[str, str], dict[str, Rtp]] = defaultdict(dict)
    query = [_SQL["windows_of_wallet"], wallet_id] if wallet_id else [_SQL["windows"]]
    for row in await tx.fetch(*query):
        found[row["game"], row["currency"]][row["name"]] = figures_in(row[3:]).rtp()
    return found


async def extend_trail(tx: Transaction, points: Iterable[tuple[Book, Rtp]]) -> None:
    await tx.executemany(_SQL["extend_trail"], [(*book, *rtp) for book, rtp in points])


async def trails(tx: Transaction, wallet_id: str | None) -> dict[tuple[str, str], list[Rtp]]:
    found = defaultdict(list)
    for row in await tx.fetch(_SQL["trail"], wallet_id or ALL_WALLETS):
        found[row["game"], row["currency"]].append(Rtp(*row[2:]))
    return found
