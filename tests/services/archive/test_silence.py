"""An archive that hangs, as a dead mount does. Opening a pipe that nobody writes to does that."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from tests.harness.site import TOKENS
from tests.services.archive.steps import archive, files, get
from tests.services.history.steps import play
from worker.stores.archive import deadlines
from worker.stores.archive.access import ArchiveError
from worker.stores.archive.store import Store

NEEDING_THE_ARCHIVE = (
    *("/v1/bets/main/b-1", "/v1/values/main/b-1", "/v1/announced/main/b-1"),
    *("/v1/players/main/p-1/bets", "/v1/totals/main"),
)


@contextmanager
def hanging(paths):
    kept = {path: path.read_bytes() for path in paths}
    for path in kept:
        path.unlink()
        os.mkfifo(path)
    try:
        yield
    finally:
        for path, data in kept.items():
            pipe = path.rename(path.with_name("pipe"))
            path.write_bytes(data)
            with suppress(OSError):  # nobody is waiting
                os.close(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK))
            pipe.unlink()


def test_only_requests_that_need_a_hanging_archive_fail(site):
    worker = site.start_worker()
    play(site)
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
    assert worker.metric("archive_up") == {}
    worker.wait_until(lambda: archive(site)["waiting"] == 0)
    (recent,) = site.place([site.wallet.bet("p-2")])
    site.drain()

    def timed(path):
        started = time.monotonic()
        return worker.request("GET", path, TOKENS["main"]), time.monotonic() - started

    with ThreadPoolExecutor(60) as pool, hanging(files(site)):
        stuck = [pool.submit(timed, path) for path in NEEDING_THE_ARCHIVE * 12]
        others = (
            f"/v1/bets/main/{recent['bet_id']}",
            "/v1/totals/main?since=2020-01-01&until=2020-01-02",
            *("/v1/rtp", "/v1/games", "/readyz", "/readyz/api"),
        )
        while not all(each.done() for each in stuck):
            for path in others:
                reply, seconds = timed(path)
                assert (reply.status, seconds < 3) == (200, True), (path, seconds, reply.text)
        for reply, seconds in (each.result() for each in stuck):
            assert (reply.status, seconds < 15) == (503, True), (seconds, reply.text)
            assert "the archive" in reply.json["detail"]
            assert str(site.archive) not in reply.text
        assert worker.metric("archive_failed_reads_total")[()] > 0
        worker.wait_until(lambda: worker.metric("archive_up") == {(): 0})
        site.place(site.wallet.bets(5))
        site.drain()

        other = site.start_worker()
        assert other.request("GET", "/v1/bets/main/b-1", TOKENS["main"]).status == 503
        assert other.stop() == 0

    for path in NEEDING_THE_ARCHIVE:
        get(worker, path)
    worker.wait_until(lambda: worker.metric("archive_up") == {(): 1})


@pytest.mark.parametrize(
    ("verb", "stuck_in", "call"),
    [
        ("list", "scandir", lambda store: store.paths()),
        ("read", "open", lambda store: store.read("a/file")),
        ("write", "fsync", lambda store: store.write("a/file", b"later")),
        ("delete", "unlink", lambda store: store.delete("a/other")),
    ],
)
def test_every_call_on_a_folder_has_a_deadline(tmp_path, monkeypatch, verb, stuck_in, call):
    store, pipe = Store(str(tmp_path)), tmp_path / "a/file"
    store.write("a/file", b"first")
    with hanging([pipe]), monkeypatch.context() as patch, deadlines.limited(0.1, 60):
        if stuck_in != "open":
            patch.setattr(os, stuck_in, lambda *_: pipe.read_bytes())
        with pytest.raises(ArchiveError, match=f"cannot {verb} .*the archive at .*no answer"):
            call(store)
    assert store.read("a/file") == b"first"


def test_stuck_threads_are_bounded_and_the_archive_recovers(tmp_path, monkeypatch):
    monkeypatch.setattr(deadlines, "_MOST_THREADS", 3)
    store = Store(str(tmp_path))
    store.write("file", b"data")
    with hanging([tmp_path / "file"]), deadlines.limited(0.1, 60):
        for cause in ["no answer"] * 3 + ["3 earlier calls are still waiting"]:
            with pytest.raises(ArchiveError, match=cause):
                store.read("file")
    assert store.read("file") == b"data"


def test_slow_work_goes_on_while_it_makes_progress_but_not_past_its_limit():
    def steps():
        for number in range(12):
            time.sleep(0.1)
            yield number

    with deadlines.limited(1, 60):
        assert deadlines.Watchdog().collect(steps()) == list(range(12))
    with deadlines.limited(1, 0.3), pytest.raises(TimeoutError, match="too slow"):
        deadlines.Watchdog().collect(steps())
