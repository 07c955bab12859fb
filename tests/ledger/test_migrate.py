import asyncio

import pytest

from worker.errors import FairsettleError
from worker.ledger.database import Database
from worker.ledger.migrate import LATEST_VERSION, migrate


async def test_many_at_once_apply_each_migration_once(database_url):
    async def start():
        async with Database.connect(database_url) as database:
            return await migrate(database)

    applied = await asyncio.gather(*(start() for _ in range(6)))
    assert sorted(map(len, applied)) == [0, 0, 0, 0, 0, LATEST_VERSION]
    assert await start() == []


async def test_a_newer_schema_is_refused(database):
    async with database.transaction() as tx:
        await tx.execute("INSERT INTO schema_migrations VALUES ($1, 'next')", LATEST_VERSION + 1)
    with pytest.raises(FairsettleError, match="upgrade fairsettle"):
        await migrate(database)
