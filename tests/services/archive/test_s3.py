"""The archive on a real S3 server."""

import json

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.conftest import needing
from tests.harness.s3 import BUCKET, S3
from tests.harness.s3_proxy import S3Proxy
from tests.harness.site import TOKENS
from tests.services.archive.steps import figures, get, history
from tests.services.history.steps import play
from worker.local.ports import HOST
from worker.local.programs import find_program
from worker.stores.archive import deadlines
from worker.stores.archive.access import ArchiveError, DamagedFileError
from worker.stores.archive.store import Store

pytestmark = pytest.mark.slow

PLAYER = "ann@example.org"
PREFIX = "eu/bets"


@pytest.fixture
def s3(tmp_path, monkeypatch):
    """Every process that the test starts after this inherits the client's variables."""
    with needing("SeaweedFS"):
        server = S3(find_program("weed"), tmp_path / "s3")
    for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.delenv(name, raising=False)
    for name, value in server.client_variables.items():
        monkeypatch.setenv(name, value)
    with server:
        server.wait_until(server.make_bucket)
        assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {HOST}
        yield server


def readable(objects):
    return "".join(
        str(pq.read_table(pa.BufferReader(data)).to_pylist() if ".parquet" in path else data)
        for path, data in objects.items()
    )


def assert_only_listed_files(objects):
    manifests = [json.loads(data) for path, data in objects.items() if path.endswith(".json")]
    listed = {f"{PREFIX}/{file['path']}" for each in manifests for file in each["files"]}
    assert {path for path in objects if path.endswith(".parquet")} == listed


def test_a_server_that_refuses_trailers_loses_uploads_or_falls_silent(s3, tmp_path, monkeypatch):
    data = bytes(range(256)) * 45_000  # more than an SDK puts in one part
    with S3Proxy(s3, tmp_path) as proxy:
        monkeypatch.delenv("AWS_CA_BUNDLE", raising=False)
        monkeypatch.setenv("SSL_CERT_FILE", str(proxy.ca_file))
        store = Store(f"s3://{BUCKET}/a%20b/?endpoint_override={proxy.address}&region=us-east-1")

        proxy.mood = "fussy"
        store.write("day=1/kept", data)
        store.write("day=2/gone", b"")
        store.delete("day=2/gone")
        store.delete("day=2/gone")
        assert s3.read_all("a b") == {"a b/day=1/kept": data}
        with pytest.raises(DamagedFileError, match="is missing"):
            store.read("day=2/gone")

        proxy.mood = "lossy"
        with pytest.raises(ArchiveError, match="cannot write day=1/lost in the archive"):
            store.write("day=1/lost", data)
        assert (store.paths(), s3.unfinished_uploads()) == (["day=1/kept"], [])

        proxy.mood = "silent"
        for call in (
            store.paths,
            lambda: store.read("day=1/kept"),
            lambda: store.write("day=1/new", b"new"),
            lambda: store.delete("day=1/new"),
        ):
            with deadlines.limited(0.2, 60), pytest.raises(ArchiveError, match="no answer"):
                call()

    # The endpoint and the region can come from the environment, too.
    store = Store(f"s3://{BUCKET}/a%20b")
    s3.begin_upload("a b/day=1/left", b"by a run of 0.2.0")
    assert store.paths() == ["day=1/kept", "day=1/left.partial"]
    store.delete("day=1/left.partial")
    assert (store.paths(), s3.unfinished_uploads()) == (["day=1/kept"], [])
    with pytest.raises(ArchiveError, match=r"cannot open .* not endpoint"):
        Store(f"{s3.url(PREFIX)}&endpoint={s3.address}")


def test_archive_look_up_replay_erase_and_rebuild(s3, site, monkeypatch):
    worker = site.start_worker()
    bets = play(site)
    site.import_seeds([site.wallet.new_seed(PLAYER)])
    bets += site.place([site.wallet.bet(PLAYER) for _ in range(3)])
    site.drain()

    def seen():
        return figures(site), get(worker, "/v1/bets/main/b-3"), history(worker, "p-1")

    before, announced = seen(), (site.payouts(), site.rejections())
    archive = ("archive", "--before", "0s", "--apply", "--to")

    assert "cannot " in site.ask(*archive, s3.url(PREFIX, "no-such-bucket"), expect=2)
    with monkeypatch.context() as patch:
        patch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-key")
        refusal = site.cli(*archive, s3.url(PREFIX), expect=2).stderr
    assert "cannot list the archive" in refusal
    assert "not-the-key" not in refusal

    for step in ("files written", "committed"):
        site.kill_at(step, *archive, s3.url(PREFIX))
    site.ask(*archive, s3.url(PREFIX))
    assert site.sql("SELECT FROM verdicts") == []
    assert_only_listed_files(objects := s3.read_all(PREFIX))
    assert seen() == before
    site.place(bets)
    site.drain()
    assert (site.payouts(), site.rejections()) == announced
    assert site.replay()["differences"] == {}

    path = min(path for path in objects if path.endswith(".parquet"))
    for spoil, how in (
        (lambda: s3.write(path, objects[path] + b"!"), "has been changed"),
        (lambda: s3.files.delete_file(f"{BUCKET}/{path}"), "is missing"),
    ):
        spoil()
        summary = site.replay(expect=1)
        assert summary["differences"] == {"damaged_file": 1}
        assert how in summary["notes"][-1]
        assert worker.request("GET", "/v1/bets/main/b-1", TOKENS["main"]).status == 503
        s3.write(path, objects[path])

    assert PLAYER in readable(objects)
    erased = site.ask(
        "erase", "--wallet", "main", "--player", PLAYER, "--apply", "--reason", "asked"
    )
    assert erased["found"]["archived_verdicts"] == 3
    assert_only_listed_files(objects := s3.read_all(PREFIX))
    assert PLAYER not in readable(objects)
    assert len(history(worker, erased["pseudonym"])) == 3

    before = figures(site)
    site.stop_workers()
    site.lose_database()
    site.replay("--apply")
    assert (figures(site), site.replay()["differences"]) == (before, {})

    worker = site.start_worker()
    s3.kill()
    assert worker.request("GET", "/v1/bets/main/b-1", TOKENS["main"]).status == 503
    site.place([*bets, site.wallet.bet("p-1")])
    site.drain()
    assert len(site.payouts()) == len(announced[0]) + 1
    assert worker.stop() == 0
