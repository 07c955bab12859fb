"""The RTP of a limited number of wallets, which the monitor writes and /metrics reads."""

from datetime import timedelta
from typing import NamedTuple

from worker.core.rtp.figures import Book, Rtp
from worker.stores.ledger.figures import figures_in
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_REFRESH = timedelta(seconds=10)
BOOKS_PER_WALLET = 5  # on average: one wallet may use what the others do not


class WalletFigures(NamedTuple):
    windows: dict[tuple[Book, str], Rtp]
    """By book and window. One with no rounds, or with a damaged row, is left out."""
    wallets_omitted: int
    books_omitted: int


async def refresh_wallet_figures(tx: Transaction, most_wallets: int) -> None:
    """Chooses the wallets again and stores their RTP, if that is due.

    The caller must hold the monitor's lock.
    """
    if not await tx.fetchval(_SQL["is_due"], _REFRESH):
        return
    await tx.execute(_SQL["clear"])
    omitted = 0, 0
    if chosen := await tx.fetch(_SQL["choose"], most_wallets, most_wallets * BOOKS_PER_WALLET):
        wallets, games, currencies, all_wallets, all_books = zip(*chosen, strict=True)
        omitted = all_wallets[0] - len(set(wallets)), all_books[0] - len(chosen)
        rows = await tx.fetch(_SQL["windows"], wallets, games, currencies)
        await tx.executemany(_SQL["add"], [(*r[:4], *figures_in(r[4:]).rtp()) for r in rows])
    await tx.execute(_SQL["note_choice"], *omitted)


async def read_wallet_figures(tx: Transaction) -> WalletFigures:
    rows = await tx.fetch(_SQL["figures"])
    (omitted,) = await tx.fetch(_SQL["omitted"])
    return WalletFigures({(Book(*row[:3]), row[3]): Rtp(*row[4:]) for row in rows}, *omitted)
