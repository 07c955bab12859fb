"""Grants a role the least rights that it needs, and finds those that it lacks."""

from collections.abc import Iterator

from worker.core.errors import FairsettleError
from worker.stores.postgres.database import Database, Transaction
from worker.stores.postgres.migrate import lock_migrations
from worker.stores.postgres.queries import load_queries
from worker.stores.postgres.rights import RIGHTS, UPDATABLE_COLUMNS, listed

_SQL = load_queries(__name__)


async def grant(database: Database, role: str) -> None:
    """Grants the role the RIGHTS on our tables, and revokes any others."""
    async with database.transaction(deadline=False) as tx:
        await lock_migrations(tx)
        found = await tx.fetchrow(_SQL["owners_among"], role)
        if found is None:
            raise FairsettleError(f"there is no role {role!r}; create it first, with LOGIN")
        we_own, role_owns, quoted_role, quoted_database, quoted_schema = found
        if not we_own:
            raise FairsettleError(
                "only the tables' owner can grant rights on them; put that role in "
                "FAIRSETTLE_DATABASE_URL"
            )
        if role_owns:
            raise FairsettleError(
                f"the role {role!r} has the powers of the tables' owner, which no grant can "
                "limit; name another"
            )
        names = {"role": quoted_role, "database": quoted_database, "schema": quoted_schema}
        await tx.execute(_SQL["let_in"].format(**names))
        for table in RIGHTS:
            await tx.execute(_SQL["take_rights"].format(table=table, **names))
            await tx.execute(_SQL["add_rights"].format(table=table, rights=listed(table), **names))
        # Check the result: Postgres only warns about a grant that we had no right to give.
        if missing := await missing_grants(tx, role):
            raise FairsettleError(f"cannot give {role!r} {missing[0]}; have its owner grant that")


async def missing_grants(tx: Transaction, role: str | None = None) -> list[str]:
    """Lists the rights that a role needs and lacks. The default is the connected role."""
    return [row[0] for row in await tx.fetch(_SQL["missing"], role, *zip(*_needed(), strict=True))]


def _needed() -> Iterator[tuple[str, str, str | None]]:
    for table, rights in RIGHTS.items():
        yield from ((table, right, None) for right in rights)
        yield from ((table, "UPDATE", column) for column in UPDATABLE_COLUMNS.get(table, ()))
