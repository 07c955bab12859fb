"""What Postgres says of itself, and whether it has room to write, asked as any role."""

from typing import NamedTuple

import asyncpg

from worker.core.errors import FairsettleError
from worker.stores.postgres.database import Database, Transaction
from worker.stores.postgres.queries import load_queries
from worker.stores.postgres.rights import RIGHTS

_SQL = load_queries(__name__)


class Server(NamedTuple):
    major_version: int
    role: str
    encoding: str
    read_only: bool
    fsync: bool
    full_page_writes: bool
    has_replicas: bool
    waits_for_replica: bool
    unlogged_tables: list[str]


async def describe_server(tx: Transaction) -> Server:
    (row,) = await tx.fetch(_SQL["facts"], list(RIGHTS))
    return Server(**row)


async def try_disk(database: Database, mebibytes: int) -> bool:
    """Has the server write a temporary file. False if its temp_file_limit forbids the trial."""
    async with database.transaction() as tx:
        try:
            await tx.execute(_SQL["fill_scratch_file"].format(kibibytes=mebibytes * 1024))
        except asyncpg.DiskFullError:
            raise FairsettleError(
                f"the disk is full: Postgres could not write {mebibytes} MiB, so no bet can be "
                "recorded; free some space or enlarge the volume"
            ) from None
        except asyncpg.ConfigurationLimitExceededError:
            return False
    return True
