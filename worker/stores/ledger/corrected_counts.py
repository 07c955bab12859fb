"""Moves corrected rounds to their right number of lines or hits.

The totals keep a round under the count that it was settled with. A correction changes only their
amounts.
"""

from collections import defaultdict

from asyncpg import Record

from worker.core.rtp.totals import Total, TotalKey
from worker.stores.ledger.figures import ALL_WALLETS
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


class CorrectedCounts:
    """Caches the moves, and reads the adjustments again only when they have changed."""

    def __init__(self) -> None:
        self._known: tuple[Record | None, list[Record]] = None, []

    async def moves(self, tx: Transaction, wallet_id: str | None) -> dict[TotalKey, Total]:
        """Returns what to add to one wallet's totals or, with None, to all wallets' combined."""
        version, (known_version, rows) = await tx.fetchrow(_SQL["version"]), self._known
        if version != known_version:
            rows = await tx.fetch(_SQL["moves"])
            self._known = version, rows
        moves: defaultdict[TotalKey, Total] = defaultdict(Total)
        for owner, *key, rounds in rows:
            if wallet_id in (None, owner):
                moves[TotalKey(wallet_id or ALL_WALLETS, *key)].rounds += rounds
        return moves
