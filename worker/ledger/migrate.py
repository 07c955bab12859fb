"""Versioned migrations: `migrations/NNNN_name.sql`, applied in order and never edited."""

from importlib.resources import files

from worker.errors import FairsettleError
from worker.ledger.database import Database, Transaction
from worker.ledger.queries import load_queries

_SQL = load_queries("migrate")
_MIGRATIONS = sorted((files("worker.ledger") / "migrations").iterdir(), key=lambda path: path.name)
LATEST_VERSION = len(_MIGRATIONS)


async def schema_version(tx: Transaction) -> int:
    if not await tx.fetchval(_SQL["has_migrations"]):
        return 0
    version: int = await tx.fetchval(_SQL["schema_version"])
    if version > LATEST_VERSION:
        raise FairsettleError(
            f"the database has schema version {version} and this release knows "
            f"{LATEST_VERSION}; upgrade fairsettle"
        )
    return version


async def require_latest_schema(database: Database) -> None:
    async with database.transaction() as tx:
        if await schema_version(tx) < LATEST_VERSION:
            raise FairsettleError("the database's schema is not current; run `fairsettle migrate`")


async def take_migration_turn(tx: Transaction) -> None:
    await tx.execute(_SQL["lock_migrations"])


async def migrate(database: Database) -> list[str]:
    """Applies what is missing, all or nothing, and names it. Callers at once take turns."""
    async with database.transaction() as tx:
        if await schema_version(tx) == LATEST_VERSION:  # so this needs no right to change tables
            return []
    async with database.transaction(deadline=False) as tx:
        if await tx.fetchval("SHOW server_encoding") != "UTF8":
            raise FairsettleError("the database's encoding is not UTF8; create one that is")
        await take_migration_turn(tx)
        await tx.execute(_SQL["create_migrations"])
        applied = await schema_version(tx)
        for version, path in enumerate(_MIGRATIONS[applied:], applied + 1):
            await tx.execute(path.read_text("utf-8"))
            await tx.execute(_SQL["note_migration"], version, path.name)
    return [path.name for path in _MIGRATIONS[applied:]]
