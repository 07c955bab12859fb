"""A role with the least rights, behind PgBouncer; and a server with TLS."""

import re
import secrets
from importlib.resources import files
from urllib.parse import quote

import asyncpg
import pytest

from tests.conftest import needing
from tests.harness.site import TOKENS, Site
from tests.managed.certificates import LOCALHOST, Authority
from tests.managed.pgbouncer import POOL_SIZE, pgbouncer
from tests.services.history.steps import delete_verdict
from worker.core.errors import FairsettleError
from worker.doctor.postgres import check_database, check_durability
from worker.local import account
from worker.local.ports import HOST
from worker.local.postgres import Postgres
from worker.local.private import write_private
from worker.local.programs import find_program
from worker.stores.postgres.database import Database, RaceLostError
from worker.stores.postgres.queries import load_queries
from worker.stores.postgres.rights import RIGHTS

PASSWORD = secrets.token_hex(16)
ROLE = "least_rights"
PLACEHOLDER = re.compile(r"\{(\w+)\}")


@pytest.fixture(scope="module")
def site(kafka, postgres, tmp_path_factory):
    with Site(kafka, postgres, tmp_path_factory.mktemp("site"), partitions=4) as site:
        site.script(
            f"CREATE ROLE {ROLE} LOGIN PASSWORD '{PASSWORD}';"
            f"REVOKE CONNECT ON DATABASE {site.name} FROM PUBLIC;"
            "REVOKE ALL ON SCHEMA public FROM PUBLIC"
        )
        site.ask("migrate", "--grant-to", ROLE)
        yield site
    site.remove()


@pytest.fixture(scope="module")
def pooled_url(site, tmp_path_factory):
    with needing("PgBouncer"):
        program = find_program("pgbouncer")
    with pgbouncer(program, tmp_path_factory.mktemp("pool"), site.postgres, ROLE, PASSWORD) as port:
        yield url_of(site, port=port)


def url_of(site, role=ROLE, port=None):
    return f"postgresql://{quote(role)}:{PASSWORD}@{HOST}:{port or site.postgres.port}/{site.name}"


@pytest.fixture
async def as_role(site):
    connection = await asyncpg.connect(url_of(site))
    yield connection
    await connection.close()


def test_every_command_works_under_the_role_through_a_small_pool(site, pooled_url):
    pooled = {"database_url": pooled_url}
    site.seat(8)
    worker = site.start_worker(**pooled)
    bets = site.wallet.bets(400)
    for partition in range(4):
        site.place([*bets[partition::4], bets[0], site.wallet.bet(game="roulette")], partition)
    site.drain()
    worker.wait_until(lambda: site.sql("SELECT FROM rtp_buckets"))
    assert worker.metric("ledger_up") == {(): 1}
    assert {worker.request("GET", "/v1/rtp", token).status for token in TOKENS.values()} == {200}
    assert len(site.sql("SELECT FROM pg_stat_activity WHERE usename = $1", ROLE)) == POOL_SIZE
    assert "through a pooler" in site.doctor(**pooled)["database"]
    site.stop_workers()
    assert "cannot use Postgres" not in worker.output()

    seed = site.ask("seeds", "create", "--player", "p-9", **pooled)
    assert site.ask("seeds", "reveal", seed["server_seed_hash"], **pooled)["server_seed"]
    site.configure(vault_key=f"{secrets.token_hex(32)},{site.env['FAIRSETTLE_VAULT_KEY']}")
    site.ask("seeds", "rekey", **pooled)
    site.ask("alarms", "list", **pooled)
    site.ask("report", **pooled)

    delete_verdict(site, "b-2")
    site.tamper("UPDATE verdicts SET payout_minor = payout_minor + 1 WHERE bet_id = 'b-3'")
    assert site.replay("--apply", "--jobs", 1, **pooled)["mended"]
    assert site.sql("SELECT FROM quarantine")
    paid = sorted((p["bet_id"], int(p["amount_minor"])) for p in site.payouts())
    assert paid == sorted(map(tuple, site.sql("SELECT bet_id, payout_minor FROM settlements")))
    assert len(paid) == len(bets)


async def test_only_a_direct_connection_keeps_prepared_statements(site, pooled_url):
    for url, kept in ((url_of(site), True), (pooled_url, False)):
        async with Database.connect(url) as database, database.transaction() as tx:
            assert await tx.fetchval("SELECT count(*) > 0 FROM pg_prepared_statements") is kept


async def test_a_frozen_workers_lock_is_broken_through_the_pool(pooled_url):
    lock = "SELECT FROM monitor_progress FOR UPDATE"
    frozen = await asyncpg.connect(pooled_url)
    await frozen.execute(f"BEGIN; SET LOCAL application_name = 'fairsettle'; {lock}")
    async with Database.connect(pooled_url, timeout_seconds=3) as database:
        with pytest.raises(RaceLostError):
            async with database.transaction() as tx:
                await tx.execute(lock)
        async with database.transaction() as tx:
            await tx.execute(lock)
    frozen.terminate()


def whole_queries(topic):
    """A placeholder becomes each table in turn, or an untyped 1."""
    for query in load_queries(f"worker.stores.ledger.{topic}").values():
        tables = ("verdicts", "settlement_lines", "adjustments")
        for text in {query.replace("{table}", table) for table in tables}:
            yield PLACEHOLDER.sub("'1'", text)


async def test_the_role_may_run_every_query_that_we_have(as_role):
    """Postgres checks rights before it explains, so the rare paths are covered too."""
    topics = {
        path.name.removesuffix(".sql") for path in files("worker.stores.ledger").glob("*.sql")
    }
    for topic in topics - {"terms"}:
        for text in whole_queries(topic):
            if text.startswith("VACUUM"):  # Postgres skips the tables that the role does not own
                await as_role.execute(text)
                continue
            async with as_role.transaction():
                if "LOCK TABLE" in text or "SET LOCAL" in text:
                    await as_role.execute(text)
                else:
                    plan = await as_role.prepare(f"EXPLAIN {text}")
                    await plan.fetch(*[None] * len(plan.get_parameters()))


def test_every_table_has_its_rights_decided(site):
    query = "SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'"
    assert {name for (name,) in site.sql(query)} == RIGHTS.keys()


async def test_the_role_cannot_rewrite_history(as_role):
    history = ("verdicts", "settlement_lines", "adjustments", "quarantine")
    forms = ("UPDATE {} SET source_offset = 0", "TRUNCATE {}", "DROP TABLE {} CASCADE")
    forms += ("ALTER TABLE {} DISABLE TRIGGER append_only", "ALTER TABLE {} ADD extra text")
    for statement in (
        *(form.format(table) for table in history for form in forms),
        *(f"DELETE FROM {table}" for table in ("seeds", "quarantine", "replay_runs", "alarms")),
        "UPDATE replay_runs SET run_by = 'another'",
        "UPDATE alarms SET evidence = '{}'",
        "SET session_replication_role = replica",
        "DROP FUNCTION refuse_change CASCADE",
    ):
        with pytest.raises(asyncpg.InsufficientPrivilegeError):
            await as_role.execute(statement)


async def test_the_role_cannot_delete_a_row_without_a_copy_in_quarantine(as_role):
    add = "INSERT INTO settlement_lines VALUES (0, 99, 0, 0, 'main', 'b');"
    delete = "DELETE FROM settlement_lines WHERE source_partition = 99"
    # A temporary table comes first in the search path, and any role may make one by default.
    decoy = """
        CREATE TEMP TABLE quarantine AS
        SELECT source_partition, source_epoch, source_offset, to_jsonb(settlement_lines) AS content,
               pg_current_xact_id() AS transaction_id FROM settlement_lines;"""
    for statements in (add + delete, add + decoy + delete):
        with pytest.raises(asyncpg.RestrictViolationError):
            await as_role.execute(statements)


def test_grants_are_exact_and_repeatable_for_a_role_of_any_name(site):
    role, quoted = 'Odd "{role}"; --', '"Odd ""{role}""; --"'
    site.script(f"CREATE ROLE {quoted} LOGIN PASSWORD '{PASSWORD}'")
    site.ask("migrate", "--grant-to", role)
    site.script(f"REVOKE SELECT ON verdicts FROM {quoted}; GRANT TRUNCATE ON seeds TO {quoted}")
    url = url_of(site, role)
    assert "lacks SELECT on verdicts; as the owner" in site.doctor(1, database_url=url)["grants"]
    assert "migrate --grant-to" in site.ask("report", expect=2, database_url=url)
    site.ask("migrate", "--grant-to", role)
    assert site.doctor(database_url=url)["grants"].startswith("ok")
    assert not site.sql("SELECT WHERE has_table_privilege($1, 'seeds', 'TRUNCATE')", role)


def test_a_grant_that_would_not_limit_or_not_work_is_refused(site):
    assert "there is no role 'public'" in site.ask("migrate", "--grant-to", "public", expect=2)
    assert "powers of the" in site.ask("migrate", "--grant-to", "fairsettle", expect=2)
    error = site.ask("migrate", "--grant-to", ROLE, expect=2, database_url=url_of(site))
    assert "only the tables' owner" in error


@pytest.fixture(scope="module")
def rented(postgres_installed, tmp_path_factory):
    """A server whose certificate is for `localhost`, and which is careless with its disk."""
    folder, authority = tmp_path_factory.mktemp("rented"), Authority("databases")
    (folder / "ca.pem").write_text(authority.pem)
    (folder / "another.pem").write_text(Authority("another").pem)
    (folder / "empty.pem").write_text("")
    with Postgres(folder) as server:
        server.stop()
        for name, text in zip(("crt", "key"), authority.issue("db", LOCALHOST), strict=True):
            write_private(file := folder / "server" / "data" / f"server.{name}", text)
            account.hand_over(file)
        server.overrides = {"ssl": "on", "fsync": "off", "full_page_writes": "off"}
        server.start()
        yield server


def verifying(server, ca="ca.pem", host="localhost"):
    root = f"&sslrootcert={server.directory / ca}" if ca else ""
    return f"{server.url().replace(HOST, host)}?sslmode=verify-full{root}"


async def test_tls_with_the_right_authority_and_name(rented):
    async with Database.connect(verifying(rented)) as database, database.transaction() as tx:
        assert await tx.fetchval("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")


async def test_the_systems_authorities_are_trusted_and_no_others(rented, monkeypatch):
    url = f"{rented.url().replace(HOST, 'localhost')}?sslrootcert=system"
    monkeypatch.setenv("SSL_CERT_FILE", str(rented.directory / "ca.pem"))
    async with Database.connect(url) as database, database.transaction() as tx:
        assert await tx.fetchval("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")
    for bundle, host in (("another.pem", "localhost"), ("ca.pem", HOST)):
        monkeypatch.setenv("SSL_CERT_FILE", str(rented.directory / bundle))
        with pytest.raises(FairsettleError, match="certificate is not trusted"):
            async with Database.connect(url.replace("localhost", host)):
                pass


async def test_doctor_finds_an_authority_that_is_named_but_unused(rented):
    for mode, warned in (("prefer", True), ("verify-full", False)):
        async with Database.connect(verifying(rented).replace("verify-full", mode)) as database:
            found = [f.detail async for f in check_database(database)]
        assert any("checks no certificate" in detail for detail in found) is warned


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"ca": "another.pem"}, "certificate is not trusted .* set sslrootcert"),
        ({"host": HOST}, "not valid for '127.0.0.1'.* use the host name"),
        ({"ca": "absent.pem"}, "No such file.* sslrootcert"),
        ({"ca": "empty.pem"}, "no certificate.* sslrootcert"),
        ({"ca": None}, "add sslrootcert="),
    ],
)
async def test_a_certificate_that_cannot_be_checked_is_explained(
    rented, changes, problem, monkeypatch
):
    monkeypatch.setenv("HOME", str(rented.directory))  # away from any ~/.postgresql/root.crt
    with pytest.raises(FairsettleError, match=problem):
        async with Database.connect(verifying(rented, **changes)):
            pass


async def test_doctor_finds_a_server_that_could_forget_a_commit(rented):
    async with Database.connect(rented.url()) as database:
        found = {f.detail.rpartition("; ")[2]: f.status async for f in check_durability(database)}
    assert (found["set fsync=on"], found["set full_page_writes=on"]) == ("failed", "warning")
