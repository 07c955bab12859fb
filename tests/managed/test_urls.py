"""Database URLs as psql takes them, on a primary, its standby and a host that never answers."""

import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.harness.site import Site
from worker.core.errors import FairsettleError, UnavailableError
from worker.local import account
from worker.local.ports import HOST
from worker.local.postgres import Postgres
from worker.local.process import holds_within
from worker.stores.postgres.database import Database
from worker.stores.postgres.url import read_url

PORT = "SELECT inet_server_port()"


@pytest.mark.parametrize(
    ("url", "addresses"),
    [
        ("postgres://u:p@a/db", ["a"]),
        ("postgresql://u:p@a:1,[::1]:2,c/db", ["a:1", "[::1]:2", "c"]),
        ("postgresql:///db?host=a,::1&port=1,2", ["a:1", "[::1]:2"]),
        ("postgresql:///db?host=a,b&port=1&user=me@example.com", ["a:1", "b:1"]),
        ("postgresql:///db?host=/cloudsql/a:b:c", ["/cloudsql/a:b:c"]),
        ("postgresql://%2Frun%2Fpg/db", ["/run/pg"]),
    ],
)
def test_the_hosts_are_found_in_each_spelling(url, addresses):
    assert [host.address for host in read_url(url).hosts] == addresses


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("channel_binding=require", "channel_binding cannot be honoured.*sslmode=verify-full"),
        ("gssencmode=require", "gssencmode cannot be honoured"),
        ("require_auth=scram-sha-256", "require_auth cannot be honoured"),
        ("oauth_client_secret=hush", "sign in with a password"),
        ("hostaddr=127.0.0.1", "keep one of the two"),
        ("sslrootcert=system&sslmode=require", "needs sslmode=verify-full"),
        ("sslmode=hush", "sslmode must be one of"),
        ("target_session_attrs=master", "must be one of: any, read-write, primary"),
        ("connect_timeout=10s", "whole number"),
        ("keepalives_count=128", "at most 127"),
        ("port=1,2", "do not pair up"),
        ("hush", "cannot be read"),
    ],
)
def test_what_cannot_be_honoured_is_refused_with_its_mend(query, problem):
    with pytest.raises(FairsettleError, match=problem) as refusal:
        read_url(f"postgresql://u:hush@a/db?{query}")
    assert "hush" not in str(refusal.value)


def test_a_read_url_shows_no_password():
    assert "hush" not in repr(read_url("postgresql://u:hush@a,b/db?sslpassword=hush"))


def test_a_service_supplies_what_the_url_leaves_out(tmp_path, monkeypatch):
    (tmp_path / "services").write_text("[ledger]\nhost=a,b\nport=1\nconnect_timeout=7\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    url = read_url("postgresql:///db?service=ledger&port=2")
    assert (url.address, url.connect_timeout_seconds) == ("a:2,b:2/db", 7)
    with pytest.raises(FairsettleError, match="service cannot be read"):
        read_url("postgresql:///db?service=another")


async def ask(url, query, timeout_seconds=30):
    async with Database.connect(url, timeout_seconds) as database:
        return await database.ask(lambda connection: connection.fetchval(query))


@pytest.mark.parametrize(
    ("query", "setting", "value"),
    [
        ("application_name=brand%20a", "application_name", "brand a"),
        ("fallback_application_name=b", "application_name", "b"),
        ("options=-c%20work_mem%3D7MB%20-c%20jit%3Doff", "work_mem", "7MB"),
        ("search_path=mine", "search_path", "mine"),
        (
            "channel_binding=prefer&gssencmode=disable&client_encoding=auto",
            "client_encoding",
            "UTF8",
        ),
    ],
)
async def test_parameters_reach_the_server(postgres, query, setting, value):
    assert await ask(f"{postgres.url()}?connect_timeout=10&{query}", f"SHOW {setting}") == value


async def test_keepalives_reach_the_socket(postgres):
    async def option(query, *name):
        async with Database.connect(f"{postgres.url()}?{query}") as db, db.transaction() as tx:
            return tx._transport.get_extra_info("socket").getsockopt(*name)

    assert await option("", socket.SOL_SOCKET, socket.SO_KEEPALIVE)
    assert not await option("keepalives=0", socket.SOL_SOCKET, socket.SO_KEEPALIVE)
    query = "keepalives=1&keepalives_idle=31&keepalives_interval=7&keepalives_count=4"
    idle = getattr(socket, "TCP_KEEPIDLE", None) or socket.TCP_KEEPALIVE
    names = (idle, socket.TCP_KEEPINTVL, socket.TCP_KEEPCNT)
    assert [await option(query, socket.IPPROTO_TCP, name) for name in names] == [31, 7, 4]


@pytest.fixture
def silent():
    """The port of a host that takes connections and never answers."""
    with socket.create_server((HOST, 0)) as listener:
        yield listener.getsockname()[1]


@contextmanager
def replicated(folder):
    """A primary, and a standby that streams from it."""
    with Postgres(folder / "primary") as primary:
        primary.stop()
        subprocess.run(["cp", "-a", primary.directory, folder / "standby"], check=True)
        primary.start()
        (folder / "standby" / "port").unlink()
        standby = Postgres(folder / "standby")
        (signal := standby.directory / "server" / "data" / "standby.signal").touch()
        account.hand_over(signal)
        standby.overrides = {"primary_conninfo": primary.url()}
        with standby:
            yield primary, standby


@pytest.fixture(scope="module")
def pair(postgres_installed, tmp_path_factory):
    with replicated(tmp_path_factory.mktemp("pair")) as pair:
        yield pair


def listing(server, ports, query="", database="fairsettle"):
    hosts = ",".join(f"{HOST}:{port}" for port in ports)
    return f"{server.url(database).replace(f'{HOST}:{server.port}', hosts)}?{query}"


async def test_a_silent_host_and_a_standby_are_passed_over_once(pair, silent):
    primary, standby = pair
    url = listing(primary, [silent, standby.port, primary.port], "connect_timeout=1")
    async with Database.connect(url) as database, database.transaction() as tx:
        assert await tx.fetchval(PORT) == primary.port
        standby.stop()
        with socket.create_server((HOST, standby.port)) as earlier_host:
            async with database.transaction() as second:
                assert await second.fetchval(PORT) == primary.port
            earlier_host.setblocking(False)
            with pytest.raises(BlockingIOError):
                earlier_host.accept()
        standby.start()


async def test_a_silent_host_leaves_time_for_the_next_whatever_the_timeout(pair, silent):
    primary, _ = pair
    url = listing(primary, [silent, primary.port], "connect_timeout=60")
    assert await ask(url, PORT, timeout_seconds=3) == primary.port


@pytest.mark.parametrize(
    "target", ["read-write", "primary", "read-only", "standby", "prefer-standby"]
)
async def test_each_target_finds_its_server_in_either_order(pair, target):
    primary, standby = pair
    wanted = primary if target in ("read-write", "primary") else standby
    for ports in ([primary.port, standby.port], [standby.port, primary.port]):
        url = listing(primary, ports, f"target_session_attrs={target}")
        assert await ask(url, PORT) == wanted.port


async def test_with_no_primary_each_hosts_fault_is_named_unless_any_will_do(pair, silent):
    primary, standby = pair
    url = listing(primary, [silent, standby.port], "connect_timeout=1")
    faults = f"{silent}: no answer in time; {HOST}:{standby.port}: it is a standby"
    with pytest.raises(UnavailableError, match=faults):
        await ask(f"{url}&target_session_attrs=primary", PORT)
    assert await ask(url, PORT) == standby.port


def test_a_worker_follows_a_failover_and_pays_each_bet_once(kafka, tmp_path):
    with replicated(tmp_path) as (primary, standby), Site(kafka, primary, tmp_path) as site:
        site.script("ALTER SYSTEM SET synchronous_standby_names = '*'")
        site.script("ALTER SYSTEM SET synchronous_commit = remote_apply")
        site.script("SELECT pg_reload_conf()")
        assert holds_within(
            30, lambda: site.sql("SELECT FROM pg_stat_replication WHERE sync_state = 'sync'")
        )
        site.configure(database_url=listing(primary, [standby.port, primary.port], "", site.name))
        site.seat(3)
        site.start_worker()
        bets = site.place(site.wallet.bets(20))
        site.drain()

        bets += site.place(site.wallet.bets(200))
        primary.kill()
        bets += site.place(site.wallet.bets(20))
        site.postgres = standby
        site.script("SELECT pg_promote()")
        site.drain()
        site.stop_workers()
        assert sorted(p["bet_id"] for p in site.payouts()) == sorted(b["bet_id"] for b in bets)
        assert len(site.sql("SELECT FROM settlements")) == len(bets)
        site.remove()
