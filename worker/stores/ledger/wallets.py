"""Which wallets and currencies the ledger has seen. The running totals cover archived bets too."""

from collections.abc import Collection

from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


async def has_wallet(tx: Transaction, wallet_id: str) -> bool:
    """Whether the wallet has a seed, a ticket or a payout. Finding none can take long."""
    return bool(await tx.fetchval(_SQL["has_wallet"], wallet_id))


async def with_seeds(tx: Transaction, wallet_ids: Collection[str]) -> set[str]:
    """Keeps the wallets that have a seed, open or revealed."""
    return {row[0] for row in await tx.fetch(_SQL["with_seeds"], list(wallet_ids))}


async def has_rejection(tx: Transaction, wallet_id: str) -> bool:
    """Whether a message that names the wallet has been refused. Finding none can take long."""
    return bool(await tx.fetchval(_SQL["has_rejection"], wallet_id))


async def solo_wallets(tx: Transaction) -> set[str]:
    """The wallets that have had a solo bet paid, or have an open seed."""
    return {row[0] for row in await tx.fetch(_SQL["solo_wallets"])}


async def solo_currencies(tx: Transaction) -> set[str]:
    """The currencies in which a solo bet has been paid."""
    return {row[0] for row in await tx.fetch(_SQL["solo_currencies"])}
