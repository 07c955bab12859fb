"""A session that holds a lock and goes silent, as a frozen worker's does, is ended by a waiter."""

import contextlib

import pytest

from worker.core.errors import UnavailableError
from worker.stores.ledger.draws import take_lock
from worker.stores.postgres.database import Database, retry_races

WRITE = "INSERT INTO notes VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 1"


def statement(text):
    return lambda tx: tx.execute(text)


@pytest.mark.parametrize(
    ("hold", "want"),
    [
        (statement(WRITE), statement(WRITE)),
        # Postgres gives these two holders no transaction id, since they have written nothing.
        (take_lock, take_lock),
        (statement("LOCK notes IN ROW SHARE MODE"), statement("LOCK notes IN EXCLUSIVE MODE")),
    ],
    ids=["row", "advisory", "table"],
)
async def test_the_silent_holder_is_ended_and_a_silent_reader_is_not(database_url, hold, want):
    async def wait_for_the_lock():
        async with database.transaction() as tx:
            await want(tx)

    async with Database.connect(database_url, timeout_seconds=3) as database:
        async with database.transaction() as tx:
            await tx.execute("CREATE TABLE notes (id int PRIMARY KEY)")
        async with database.transaction(deadline=False) as reader:
            await reader.execute("SELECT FROM notes")
            frozen = contextlib.AsyncExitStack()
            await hold(await frozen.enter_async_context(database.transaction(deadline=False)))

            await retry_races(wait_for_the_lock)

            with pytest.raises(UnavailableError):
                await frozen.aclose()
            assert await reader.fetchval("SELECT 1") == 1
