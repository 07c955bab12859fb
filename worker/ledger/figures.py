"""RTP by time: the monitor's buckets and trail, and the regulator's report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from worker.errors import FairsettleError
from worker.games.catalog import Game
from worker.ledger.database import Transaction
from worker.ledger.queries import load_queries
from worker.rtp.figures import Figures, Rtp
from worker.rtp.totals import find_table

_SQL = load_queries("figures")
ALL_WALLETS = ""  # which no wallet can be called


class Book(NamedTuple):
    """What one RTP is taken over."""

    wallet_id: str
    game: str
    currency: str


class ReportLine(NamedTuple):
    period: datetime | None
    book: Book
    figures: Figures
    """With the adjustments in its payouts."""
    adjustments_minor: int


def _figures(row: Sequence[Any]) -> Figures:
    return Figures(int(row[0]), int(row[1]), int(row[2]), row[3], row[4])


async def add_to_buckets(tx: Transaction, added: Iterable[tuple[datetime, Book, Figures]]) -> None:
    rows = [
        (time, *book, f.rounds, f.stake_minor, f.payout_minor, f.expected_minor, f.variance)
        for time, book, f in added
    ]
    if rows:
        await tx.execute(_SQL["add_to_buckets"], *zip(*rows, strict=True))


async def all_time(tx: Transaction) -> dict[Book, Figures]:
    return {Book(*row[:3]): _figures(row[3:]) for row in await tx.fetch(_SQL["all_time"])}


async def windows(
    tx: Transaction, wallet_id: str | None = None
) -> dict[tuple[str, str], dict[str, Rtp]]:
    """By game and currency, then by window. A window with no rounds is left out."""
    found: defaultdict[tuple[str, str], dict[str, Rtp]] = defaultdict(dict)
    for row in await tx.fetch(_SQL["windows"], wallet_id):
        found[row["game"], row["currency"]][row["name"]] = _figures(row[3:]).rtp()
    return found


async def extend_trail(tx: Transaction, points: Iterable[tuple[Book, Rtp]]) -> None:
    await tx.executemany(_SQL["extend_trail"], [(*book, *rtp) for book, rtp in points])


async def trails(tx: Transaction, wallet_id: str | None) -> dict[tuple[str, str], list[Rtp]]:
    found = defaultdict(list)
    for row in await tx.fetch(_SQL["trail"], wallet_id or ALL_WALLETS):
        found[row["game"], row["currency"]].append(Rtp(*row[2:]))
    return found


async def report(
    tx: Transaction,
    games: Mapping[str, Game],
    period: str,
    zone: str,
    span: tuple[datetime, datetime],
    wallet_id: str | None,
    game: str | None,
) -> list[ReportLine]:
    """From the rows themselves, so it is right whatever the monitor has seen."""
    await tx.execute("SET LOCAL enable_seqscan = on; SET LOCAL plan_cache_mode = force_custom_plan")
    sums: defaultdict[tuple[datetime | None, Book], Figures] = defaultdict(Figures)
    adjusted: defaultdict[tuple[datetime | None, Book], int] = defaultdict(int)
    for row in await tx.fetch(_SQL["report"], period, zone, *span, wallet_id, game):
        if (table := find_table(games, row["game"], row["spots"] or 0)) is None:
            raise FairsettleError("the ledger has rounds that fit no game; run `fairsettle replay`")
        key = row["period"], Book(row["wallet_id"], row["game"], row["currency"])
        stake_mod_100, rounds, stake, payout, adjustment, squares = map(int, row[5:])
        expected = stake * table.rtp - rounds * table.rounding_loss(stake_mod_100)
        sums[key] += Figures(
            rounds, stake, payout + adjustment, float(expected), table.sd**2 * squares
        )
        adjusted[key] += adjustment
    return [ReportLine(*key, figures, adjusted[key]) for key, figures in sums.items()]
