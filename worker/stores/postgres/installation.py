"""Which installation a database belongs to.

The name is the comment on the table `schema_migrations`. Dumps and replicas carry it, and only the
tables' owner can change it. The unnamed installation's database has no comment.
"""

from worker.core.errors import FairsettleError, installation_title
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


async def require_installation(tx: Transaction, installation: str) -> None:
    """Refuses another installation's database. One with no tables yet belongs to nobody."""
    owner: str | None = await tx.fetchval(_SQL["read"])
    if owner not in (None, installation):
        raise FairsettleError(
            f"the database belongs to {installation_title(owner)}, and this is "
            f"{installation_title(installation)}; correct FAIRSETTLE_DATABASE_URL or "
            "FAIRSETTLE_INSTALLATION, since each installation needs a database of its own"
        )


async def name_installation(tx: Transaction, installation: str) -> None:
    """Marks the database as this installation's."""
    await tx.execute(await tx.fetchval(_SQL["statement_to_write"], installation))
