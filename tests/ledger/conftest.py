import pytest

from worker.ledger.database import Database
from worker.ledger.migrate import migrate


@pytest.fixture
async def database(database_url):
    async with Database.connect(database_url) as database:
        await migrate(database)
        yield database
