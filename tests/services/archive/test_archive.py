"""Archiving changes nothing that a user sees, and no archived bet is answered again."""

import json
import re
import shutil
import signal
from decimal import Decimal
from pathlib import Path

import duckdb
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from msgspec.structs import replace

from tests.faults.archiver import KILL_STEPS
from tests.faults.checker import check
from tests.faults.history import read_history
from tests.harness.site import TOKENS
from tests.harness.wallet import cancel_of
from tests.services.archive.steps import (
    archive,
    differences,
    figures,
    files,
    forget_on_kafka,
    get,
    history,
    kafka_ends,
    play_everything,
    windows,
)
from tests.services.history.steps import assert_whole, assert_work_resumes, play, rows, state
from worker.local.process import holds_within
from worker.stores.archive import tables

HISTORY = ("verdicts", "settlement_lines", "adjustments")


def in_ledger(site):
    return [len(site.sql(f"SELECT FROM {table}")) for table in HISTORY]


def answers(site):
    return site.payouts(), site.rejections()


def api_answers(worker, messages):
    ids = sorted({message["bet_id"] for message in messages})
    return {
        "bets": [get(worker, f"/v1/bets/main/{bet_id}") for bet_id in ids],
        "values": get(worker, "/v1/values/main/b-3"),
        "announced": get(worker, "/v1/announced/main/b-3"),
        "histories": [history(worker, f"p-{number}") for number in range(5)],
        "seeds": get(worker, "/v1/players/main/p-1/seeds"),
        "totals": get(worker, "/v1/totals/main?timezone=Asia/Tokyo")["rows"],
    }


def run_manual_query(site):
    manual = (Path(__file__).parents[3] / "docs/archive.md").read_text()
    (query,) = re.findall(r"```sql\n(-- DuckDB.*?)```", manual, re.DOTALL)
    with duckdb.connect() as db:
        return db.sql(query.replace("/var/lib/fairsettle/archive", str(site.archive))).fetchall()


def line_counts(site):
    """As the page gets them, from a worker with nothing remembered."""
    worker = site.start_worker()
    counts = get(worker, "/v1/rtp")["outcomes"]
    assert worker.stop() == 0
    return counts


def test_users_see_the_same_and_nothing_is_answered_again(site):
    worker, messages = play_everything(site)
    halfway = rows(site, "SELECT decided_at FROM verdicts WHERE bet_id = 'b-62'")[0][0].isoformat()
    seen = figures(site), api_answers(worker, messages), windows(site, worker), line_counts(site)
    announced, (verdicts, *_), before = answers(site), in_ledger(site), state(site)

    dry = site.ask("archive", "--before", "0s", "--to", site.archive)
    assert (dry["verdicts"], dry["run_id"], state(site)) == (verdicts, None, before)
    assert not site.archive.exists()

    part = archive(site, halfway)["verdicts"]
    assert 0 < part == verdicts - in_ledger(site)[0] < verdicts
    assert (figures(site), api_answers(worker, messages)) == seen[:2]
    assert (archive(site)["verdicts"], in_ledger(site)) == (verdicts - part, [0, 0, 0])
    assert archive(site)["verdicts"] == 0
    now = figures(site), api_answers(worker, messages), windows(site, worker), line_counts(site)
    assert now == seen
    assert worker.request("GET", "/v1/bets/main/b-999", TOKENS["main"]).status == 404
    assert worker.request("GET", "/v1/bets/other/b-1", TOKENS["other"]).status == 404

    # Each again, alone with a fresh worker or on another partition, and then with refunds due.
    site.stop_workers()
    worker = site.start_worker(batch_size=3)
    site.place([*messages, cancel_of(messages[0])], 1)
    site.drain()
    revealed = site.wallet.current["p-1"]
    body = {"after_nonce": 1}
    assert (
        worker.request("POST", f"/v1/seeds/{revealed}/reveal", TOKENS["main"], body).status == 200
    )
    site.ask("games", "close", "keno80.v1", "--reason", "a test")
    site.place(messages)
    site.drain()
    assert (answers(site), in_ledger(site)) == (announced, [0, 0, 0])

    reused = site.wallet.bet("p-0", nonce=1)
    other_content = messages[-1] | {"bet_id": "b-61"}
    site.place([reused, other_content, other_content], 0)
    site.drain()
    site.place([other_content], 1)
    site.drain()
    new = {r["reason"]: r for r in site.rejections() if r not in announced[1]}
    assert (new.keys(), in_ledger(site)[0]) == ({"nonce_reused", "bet_id_conflict"}, 2)
    highest = get(worker, "/v1/players/main/p-0/seeds")["seeds"][0]["last_nonce"]
    assert f"the highest played is {highest};" in new["nonce_reused"]["detail"]

    assert "can no longer be voided" in site.ask("void", "--bet", "b-1", expect=2)
    assert site.ask("void", "--player", "p-0")["reaches_archive"]
    assert_whole(site)
    assert site.replay()["checked"] > verdicts

    reported = site.ask("report", "--period", "day")["rows"]
    names = ("period", "game", "currency", "rounds", "stake_minor", "payout_minor")
    assert [tuple(map(str, row)) for row in run_manual_query(site)] == [
        tuple(str(row[name]) for name in names) for row in reported
    ]


@pytest.mark.parametrize("kind", ["paid", "refunded", "cancelled", "conflict", "cancel"])
def test_a_worker_that_expects_no_repeat_answers_none(site, kind):
    """The conflict is newer than the rest, and stays in the ledger."""
    site.seat(1)
    paid, cancelled = site.wallet.bets(2)
    refunded = site.wallet.bet()
    conflict = site.wallet.bet(bet_id=paid["bet_id"])
    site.start_worker()
    site.place([paid, cancel_of(cancelled)])
    site.ask("games", "close", "bingo75.v1", "--wallet", "main", "--reason", "a test")
    site.place([refunded])
    site.drain()
    site.ask("games", "open", "bingo75.v1", "--wallet", "main", "--reason", "a test")
    site.place([conflict])
    site.drain()
    ((last,),) = site.sql("SELECT max(decided_at) FROM verdicts")
    assert archive(site, last.isoformat())["verdicts"] == 3
    site.stop_workers()
    announced = answers(site)

    again = {"paid": paid, "refunded": refunded, "cancelled": cancelled, "conflict": conflict}
    site.start_worker()
    site.place([again.get(kind) or cancel_of(paid)])
    site.drain()
    assert answers(site) == announced


def test_a_bet_that_is_resent_while_its_row_is_being_deleted_is_not_paid(site):
    worker, bets = site.start_worker(), play(site)
    announced = answers(site)
    worker.wait_until(lambda: worker.metric("monitor_lag_offsets") == {(): 0})
    site.stop_workers()
    site.start_worker()
    command = ("archive", "--before", "0s", "--to", site.archive, "--apply")
    frozen = site.rigged("SIGSTOP rows deleted", *command)
    frozen.start()
    try:
        assert holds_within(60, lambda: psutil.Process(frozen.pid).status() == "stopped")
        site.place([bets[0]], 1)
        blocked = "SELECT FROM pg_stat_activity WHERE wait_event = 'transactionid' AND datname = $1"
        assert holds_within(60, lambda: site.sql(blocked, site.name))
        frozen.send_signal(signal.SIGCONT)
        site.drain()
    finally:
        frozen.kill()
    assert answers(site) == announced
    assert rows(site, "SELECT FROM verdicts WHERE bet_id = 'b-1'") == []


def test_a_kill_at_any_step_loses_nothing_and_leaves_nothing_behind(site):
    site.start_worker()
    play(site)
    seen = figures(site)
    command = ("archive", "--before", "0s", "--to", site.archive, "--apply")
    site.kill_at("logged", *command)
    for step in KILL_STEPS[1:]:
        site.kill_at(step, *command)
        assert figures(site) == seen, step
    (manifest,) = (
        json.loads(p.read_text()) for p in site.archive.glob("manifests/*-000000000000000-*")
    )
    stray = site.archive / manifest["files"][0]["path"]
    shutil.copy(
        stray, stray.with_name(f"{stray.name[:-16]}0.parquet")
    )  # as a killed run leaves one
    moved = 60 - len(site.sql("SELECT FROM settlements"))
    assert 0 < moved == sum(row[3] for row in run_manual_query(site))
    assert archive(site)["verdicts"] < 63
    manifests = [json.loads(path.read_text()) for path in site.archive.glob("manifests/*")]
    listed = {site.archive / file["path"] for each in manifests for file in each["files"]}
    assert set(site.archive.glob("*/*/*")) == listed
    assert (figures(site), in_ledger(site)) == (seen, [0, 0, 0])
    assert_work_resumes(site)


def test_what_is_unannounced_or_unseen_stays(site, monkeypatch):
    monkeypatch.setattr("worker.services.history.archive.plan._PATIENCE_SECONDS", 0.2)
    site.start_worker(monitor="off")
    play(site)
    assert [archive(site)[name] for name in ("verdicts", "waiting")] == [0, 63]

    worker = site.start_worker()
    windows(site, worker)
    site.stop_workers()
    site.script("UPDATE partitions SET announced = 10 WHERE partition = 0")
    assert [archive(site)[name] for name in ("verdicts", "waiting")] == [40, 23]

    site.script("UPDATE partitions SET announced = recorded")
    site.kill_at("announced", "void", "--bet", "b-20", "--apply", "--reason", "a test")
    assert "has not finished" in archive(site, expect=2)
    site.ask("void", "--bet", "b-20", "--apply", "--reason", "a test")
    assert archive(site)["verdicts"] == 23
    assert check(read_history(site)) == {}


def test_a_lost_or_restored_database_comes_back_from_the_archive_and_the_tail(site):
    worker, messages = play_everything(site)
    old = site.dump()
    site.place(site.wallet.bets(3), 0)
    site.drain()
    site.ask("void", "--bet", "b-4", "--apply", "--reason", "after the backup")
    ends = kafka_ends(site)
    archived = archive(site)["verdicts"]
    tail = [*site.wallet.bets(6), messages[0], site.wallet.bet(game="roulette")]
    site.place(tail)
    site.drain()
    forget_on_kafka(site, ends)
    seen, monitored, announced = figures(site), windows(site, worker), answers(site)
    site.stop_workers()

    site.restore(old)
    assert "older than Kafka" in archive(site, expect=2)
    assert site.replay("--since-backup", "--apply")["mended"]["missing_row"] == 7
    assert figures(site) == seen
    assert windows(site, site.start_worker()) == monitored
    site.stop_workers()

    site.lose_database()
    assert site.replay(expect=1)["differences"] == {"missing_segment": 2}
    moved = site.archive.rename(site.directory / "elsewhere")
    assert "does not hold this installation's archive" in site.replay("--apply", expect=2)
    min(moved.glob("manifests/*")).unlink()
    assert site.replay("--apply", archive=moved)["mended"]["missing_segment"] == 2
    assert len(list(moved.glob("manifests/*"))) == 2
    moved.rename(site.archive)

    site.lose_database()
    worker = site.start_worker(ready=False)
    rebuilt = site.replay("--apply")
    assert (rebuilt["checked"], rebuilt["mended"]["missing_row"]) == (len(tail), 7)
    assert f"{archived} archived verdicts were not derived again" in rebuilt["notes"][-1]
    assert (figures(site), windows(site, worker)) == (seen, monitored)
    site.place(messages)
    site.drain()
    assert answers(site) == announced
    assert_work_resumes(site)


def test_replay_notices_what_has_changed_in_the_archive(site, monkeypatch):
    site.start_worker()
    play(site)
    site.stop_workers()
    site.tamper(
        "CREATE TABLE copied AS SELECT * FROM verdicts WHERE bet_id = 'b-2' AND reason IS NULL"
    )
    windows(site, site.start_worker())
    site.tamper("UPDATE verdicts SET client_seed = 'other' WHERE bet_id = 'b-40'")
    assert archive(site, expect=1)["differences"] == {"altered_row": 1}
    site.replay("--apply")
    honest = tables.from_events

    def careless(kind, events):
        return honest(kind, [replace(e, nonce=999) if e.bet_id == "b-40" else e for e in events])

    with monkeypatch.context() as patch:
        patch.setattr(tables, "from_events", careless)
        archive(site)
    wrong = [(d["kind"], d["bet_id"], bool(d["detail"])) for d in differences(site)]
    assert wrong == [("archived_wrong", "b-40", False), ("archived_wrong", "b-40", True)]
    assert site.replay("--partition", 0)["checked"] == 33
    assert "were not derived again" in site.replay("--skip-archived")["notes"][-1]

    data, manifest = (min(site.archive.glob(each)) for each in ("verdicts/*/*", "manifests/*"))
    table = pq.read_table(data, partitioning=None)
    richer = pa.array([Decimal(10**6)] * len(table), table["payout_minor"].type)
    changed = table.set_column(table.column_names.index("payout_minor"), "payout_minor", richer)
    for path, spoil, how in (
        (data, lambda: pq.write_table(changed, data), "has been changed"),
        (data, data.unlink, "is missing"),
        (manifest, lambda: manifest.write_text("{}"), "has been changed"),
    ):
        good = path.read_bytes()
        spoil()
        summary = site.replay("--partition", 0, expect=1)
        assert summary["differences"] == {"damaged_file": 1}
        assert f"{path.relative_to(site.archive)} {how}" in summary["notes"][-1]
        if path == data:
            assert how in site.ask("report", expect=2)
            assert (
                site.workers[-1].request("GET", "/v1/bets/main/b-1", TOKENS["main"]).status == 503
            )
        path.write_bytes(good)

    site.script("INSERT INTO verdicts SELECT * FROM copied")
    assert site.replay("--partition", 0, "--apply")["mended"] == {"forged_row": 1}
    assert in_ledger(site) == [0, 0, 0]


def test_a_wrong_place_is_refused(site, tmp_path):
    site.start_worker()
    play(site)
    command = ("archive", "--before", "0s", "--apply", "--to")
    theirs = tmp_path / "theirs/manifests/p0000-e000-000000000000000-r1.json"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("{}")
    assert "another installation's" in site.ask(*command, tmp_path / "theirs", expect=2)
    assert "cannot " in site.ask(*command, theirs, expect=2)
    assert "a folder, or s3://" in site.ask(*command, "ftp://127.0.0.1/x", expect=2)
    assert "hush" not in site.ask(*command, "s3://key:hush@bucket/x", expect=2)
    assert in_ledger(site)[0] == 63

    site.ask(*command, f"file://{site.archive}")
    assert "does not hold this" in site.ask(*command, tmp_path / "unmounted", expect=2)
    kept = files(site)
    site.ask(*command, site.archive.rename(tmp_path / "moved"))
    assert len(kept) == len([path for path in (tmp_path / "moved").rglob("*") if path.is_file()])
    assert site.replay()["checked"] == 63
