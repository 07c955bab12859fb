"""Versioned migrations: `migrations/NNNN_name.sql`, applied in order and never edited.

A migration's first line names the oldest release that can run on it, and that release's schema
version. Both are stored with it, so a release can tell whether it may run on migrations that it
does not know. This is what lets the workers be rolled back after an additive one.
"""

import re
from functools import partial
from importlib.resources import files
from typing import NamedTuple

from worker.core.errors import FairsettleError
from worker.stores.postgres.database import Database, Transaction, retry_races
from worker.stores.postgres.installation import name_installation, require_installation
from worker.stores.postgres.queries import load_queries
from worker.stores.postgres.rights import extend_rights

_SQL = load_queries(__name__)
_FIRST_LINE = re.compile(r"-- oldest release: (\S+) \(schema ([1-9][0-9]*)\)\n")
_LAST_WITHOUT_FIRST_LINE = 4
_VERSION_OF_COMMIT = {"9ac318a": "0.1.0"}  # migrations 0005 to 0016 name that release by its commit


class Migration(NamedTuple):
    name: str
    statements: str
    oldest_release: str | None
    oldest_version: int
    """A release must know the schema up to this version to run on the migration."""


def parse_migration(version: int, name: str, text: str) -> Migration:
    if version <= _LAST_WITHOUT_FIRST_LINE:
        return Migration(name, text, None, version)
    found = _FIRST_LINE.match(text)
    if found is None or int(found[2]) > version:
        raise FairsettleError(
            f"the first line of the migration {name} must be `-- oldest release: NAME (schema N)`, "
            f"where N is that release's schema version and at most {version}"
        )
    return Migration(name, text, _VERSION_OF_COMMIT.get(found[1], found[1]), int(found[2]))


def _load_migrations() -> list[Migration]:
    paths = sorted(
        (files("worker.stores.postgres") / "migrations").iterdir(), key=lambda path: path.name
    )
    return [
        parse_migration(version, path.name, path.read_text("utf-8"))
        for version, path in enumerate(paths, 1)
    ]


MIGRATIONS = _load_migrations()
LATEST_VERSION = len(MIGRATIONS)


async def schema_version(tx: Transaction) -> int:
    """Counts the migrations applied, and raises if one of them needs a newer release.

    The count is above LATEST_VERSION on a newer schema that allows this release.
    """
    if not await tx.fetchval(_SQL["has_migrations"]):
        return 0
    applied = await tx.fetch(_SQL["applied_migrations"])
    if applied and applied[0]["version"] > LATEST_VERSION:
        strictest = applied[0]
        needed = strictest["oldest_release"] or f"one that knows {strictest['version']}"
        raise FairsettleError(
            f"the database has schema version {len(applied)} and this release knows "
            f"{LATEST_VERSION}, which is too old for the migration {strictest['name']}; "
            f"upgrade fairsettle to {needed} or later"
        )
    return len(applied)


async def require_latest_schema(database: Database) -> None:
    async with database.transaction() as tx:
        if await schema_version(tx) < LATEST_VERSION:
            raise FairsettleError("the database's schema is not current; run `fairsettle migrate`")


async def lock_migrations(tx: Transaction) -> None:
    await tx.execute(_SQL["lock_migrations"])


async def migrate(database: Database, installation: str = "") -> list[str]:
    """Applies the missing migrations in one transaction, and returns their names.

    Concurrent callers take turns. The first migration makes the database this installation's.
    """
    async with database.transaction() as tx:
        if await schema_version(tx) >= LATEST_VERSION:  # so this needs no right to change tables
            await require_installation(tx, installation)
            return []
    apply = partial(_apply_missing, database, installation)
    return await retry_races(apply)  # a live worker can deadlock it


async def _apply_missing(database: Database, installation: str) -> list[str]:
    async with database.transaction(deadline=False) as tx:
        if await tx.fetchval("SHOW server_encoding") != "UTF8":
            raise FairsettleError("the database's encoding is not UTF8; create one that is")
        await lock_migrations(tx)
        await require_installation(tx, installation)
        missing = MIGRATIONS[await schema_version(tx) :]
        await tx.execute(_SQL["enter_ledger_schema"])
        for migration in missing:
            await tx.execute(migration.statements)
        if missing:
            await _note(tx)
            await extend_rights(tx)
            if installation:
                await name_installation(tx, installation)
    return [migration.name for migration in missing]


async def _note(tx: Transaction) -> None:
    """Records every migration. This comes last, since it locks a table that every start reads."""
    await tx.execute(_SQL["prepare_migrations"])
    rows = [(each.name, each.oldest_version, each.oldest_release) for each in MIGRATIONS]
    await tx.executemany(_SQL["note_migration"], rows)
