"""A ledger in a schema other than `public`."""

import json
import re

import asyncpg
import pytest

from tests.harness.site import Site
from tests.services.archive.steps import archive
from tests.services.draws.steps import assert_paid_rightly, await_finish, buy, play
from worker.stores.postgres.database import Database
from worker.stores.postgres.migrate import LATEST_VERSION, MIGRATIONS, migrate

OWN_SCHEMA = "CREATE SCHEMA AUTHORIZATION current_user"
ERASE = ("erase", "--wallet", "main", "--player", "p-1", "--apply", "--reason", "asked")
OPEN = ("draws", "open", "--game", "hall90.v1", "--currency", "EUR", "--price", 25)
_OBJECTS = """
SELECT relname, relnamespace::regnamespace::text FROM pg_class WHERE oid >= 16384
AND relnamespace <> 'pg_toast'::regnamespace
UNION ALL SELECT proname, pronamespace::regnamespace::text FROM pg_proc WHERE oid >= 16384
"""


class SiteInOwnSchema(Site):
    """Not yet migrated."""

    def __enter__(self):
        self.postgres.create_database(self.name)
        self.script(OWN_SCHEMA)
        return self


@pytest.fixture
def site(kafka, postgres, tmp_path):
    with SiteInOwnSchema(kafka, postgres, tmp_path) as site:
        yield site
    site.remove()


async def test_no_function_names_public_and_each_fixed_path_is_the_ledgers(database_url):
    connection = await asyncpg.connect(database_url)
    await connection.execute('CREATE SCHEMA "My ledger"')
    async with Database.connect(f'{database_url}?search_path="My%20ledger",public') as database:
        await migrate(database)
    functions = await connection.fetch("""
        SELECT pg_get_functiondef(oid), prosecdef FROM pg_proc
        WHERE pronamespace = '"My ledger"'::regnamespace
    """)
    schemas = {schema for _, schema in await connection.fetch(_OBJECTS)}
    await connection.close()
    assert schemas == {'"My ledger"'}
    assert len(functions) > 10
    for definition, runs_as_owner in functions:
        assert not re.search(r"\bpublic\b", definition), definition
        if runs_as_owner or "search_path" in definition:
            assert "SET search_path TO 'My ledger', 'pg_temp'\n" in definition


async def test_an_upgrade_stays_in_the_ledgers_schema_when_another_comes_first(database_url):
    async with Database.connect(database_url) as database:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("worker.stores.postgres.migrate.MIGRATIONS", MIGRATIONS[:4])
            patch.setattr(
                "worker.stores.postgres.migrate.extend_rights", lambda tx: tx.execute("SELECT")
            )
            await migrate(database)
        async with database.transaction() as tx:
            await tx.execute(OWN_SCHEMA)
        assert len(await migrate(database)) == LATEST_VERSION - 4
        async with database.transaction() as tx:
            assert {schema for _, schema in await tx.fetch(_OBJECTS)} == {"public"}


def test_archive_erase_and_a_draw_work(site):
    site.ask("migrate")
    site.seat(3)
    site.start_worker()
    site.place(site.wallet.bets(9))
    assert_paid_rightly(site, *play(site))
    assert archive(site)["verdicts"] == 15
    site.place([site.wallet.bet("p-1")])
    site.drain()
    site.ask(*ERASE)
    assert not site.sql("SELECT FROM verdicts WHERE player_id = 'p-1'")
    assert site.replay()["differences"] == {}
    assert not site.sql("SELECT FROM pg_tables WHERE schemaname = 'public'")


def test_a_ledger_that_0_2_0_left_stuck_recovers(site, releases):
    def old(*arguments, expect=0):
        return releases("0.2.0").cli(site.env, *arguments, expect=expect)

    old("migrate")
    seeds = site.directory / "seeds.jsonl"
    seeds.write_text("".join(f"{json.dumps(row)}\n" for row in site.wallet.seat(3)))
    old("seeds", "import", seeds)
    worker = site.start_worker(program=releases("0.2.0").program)
    site.place(site.wallet.bets(9))
    site.drain()
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
    site.stop_workers()
    archiving = ("archive", "--before", "0s", "--to", site.archive, "--apply")
    for command in (archiving, (*OPEN, "--closes-in", "10m"), ERASE):
        assert "lacks our schema" in old(*command, expect=2).stderr

    site.configure(archive=site.archive)
    site.ask("migrate")
    site.ask(*ERASE)
    site.start_worker()
    ((draw_id,),) = site.sql("SELECT draw_id FROM draws")
    tickets = buy(site, draw := {"draw_id": draw_id, "game": "hall90.v1"}, first=2)
    site.ask("draws", "close", draw_id)
    assert_paid_rightly(site, await_finish(site, draw), tickets)
    assert archive(site)["verdicts"] == 15
    assert site.replay()["differences"] == {}
