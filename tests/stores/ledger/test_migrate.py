import asyncio
import re

import pytest

from worker.core.errors import FairsettleError
from worker.stores.ledger.operator_log import read_entries
from worker.stores.postgres.database import Database
from worker.stores.postgres.migrate import (
    LATEST_VERSION,
    MIGRATIONS,
    migrate,
    parse_migration,
    require_latest_schema,
    schema_version,
)


async def migrate_as_a_later_release(database, *oldest):
    """It has one more migration for each (release, schema version) that is the oldest to run."""
    later = list(MIGRATIONS)
    for version, (release, known) in enumerate(oldest, LATEST_VERSION + 1):
        text = f"-- oldest release: {release} (schema {known})\nCREATE TABLE later_{version} ();"
        later.append(parse_migration(version, f"{version:04}_later.sql", text))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("worker.stores.postgres.migrate.MIGRATIONS", later)
        patch.setattr("worker.stores.postgres.migrate.LATEST_VERSION", len(later))
        return await migrate(database)


def test_migrations_are_numbered_in_order_and_new_ones_name_their_oldest_release():
    assert [int(each.name[:4]) for each in MIGRATIONS] == list(range(1, LATEST_VERSION + 1))
    assert all(re.fullmatch(r"\d+\.\d+\.\d+", each.oldest_release) for each in MIGRATIONS[4:])


@pytest.mark.parametrize(
    "start",
    [
        "",
        "-- An index.\n-- oldest release: 0.1.0 (schema 4)\n",
        "-- oldest release: 0.1.0\n",
        "-- oldest release: 0.1.0 (schema 0)\n",
        "-- oldest release: 0.1.0 (schema 6)\n",
    ],
)
def test_a_migration_that_does_not_name_its_oldest_release_is_refused(start):
    with pytest.raises(FairsettleError, match=r"first line of the migration 0005_index\.sql"):
        parse_migration(5, "0005_index.sql", f"{start}CREATE INDEX ON seeds (player_id);")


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


async def test_a_newer_schema_serves_until_one_of_its_migrations_needs_a_later_release(database):
    allowing = [("0.1.0", 4), ("this", LATEST_VERSION)]
    assert len(await migrate_as_a_later_release(database, *allowing)) == 2
    assert await migrate(database) == []
    await require_latest_schema(database)
    async with database.transaction() as tx:
        assert await schema_version(tx) == LATEST_VERSION + 2

    # A lenient migration does not make up for the strict one before it.
    await migrate_as_a_later_release(database, *allowing, ("2.0", LATEST_VERSION + 1), allowing[0])
    refusal = rf"{LATEST_VERSION + 3:04}_later\.sql; upgrade fairsettle to 2\.0 or later"
    for start in (migrate, require_latest_schema):
        with pytest.raises(FairsettleError, match=refusal):
            await start(database)


async def test_a_backup_gives_the_same_log_in_whatever_time_zone_it_is_migrated(database_url):
    """Workers hold if the ledger and Kafka differ on an entry."""
    logs = []
    async with Database.connect(database_url) as database, database.transaction() as tx:
        for migration in MIGRATIONS[:4]:
            await tx.execute(migration.statements)
        await tx.execute("""
            INSERT INTO alarms (key, "check", game, evidence, acknowledged_at)
            VALUES ('k', 'rtp', 'bingo75.v1', '{}', now()); SAVEPOINT backup""")
        for zone in ("UTC", "Europe/Malta"):
            await tx.execute(f"ROLLBACK TO backup; SET LOCAL timezone = '{zone}'")
            for migration in MIGRATIONS[4:]:
                await tx.execute(migration.statements)
            logs.append(await read_entries(tx))
    assert len(logs[0]) == 1
    assert logs[0] == logs[1]
