"""A database belongs to the installation that migrated it first."""

import asyncio

import pytest

from worker.core.errors import FairsettleError
from worker.stores.postgres.database import Database
from worker.stores.postgres.migrate import migrate


@pytest.mark.parametrize("names", [("acme", "acme-2"), ("", "acme"), ("acme", "")])
async def test_of_two_installations_that_migrate_at_once_one_is_refused(database_url, names):
    async with Database.connect(database_url) as database:
        both = (migrate(database, name) for name in names)
        results = await asyncio.gather(*both, return_exceptions=True)
        (loser,) = (n for n, r in zip(names, results, strict=True) if isinstance(r, Exception))
        (winner,) = set(names) - {loser}
        assert "the database belongs to" in str(results[names.index(loser)])

        assert await migrate(database, winner) == []
        with pytest.raises(FairsettleError, match="the database belongs to"):
            await migrate(database, loser)
