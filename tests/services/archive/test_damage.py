"""An archive that fails, is altered or is restored loses nothing, and never passes for sound."""

import hashlib
import json
import shutil

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from tests.services.archive.steps import (
    archive,
    archive_check,
    differences,
    figures,
    files,
    forget_on_kafka,
    kafka_ends,
    windows,
)
from tests.services.draws.steps import buy, open_draw
from tests.services.history.steps import assert_work_resumes, play, rows, start_faulty_worker
from worker.services.history.archive import run as archive_run
from worker.stores.archive import tables


def copy_of(site, name="copy"):
    return shutil.copytree(site.archive, site.directory / name)


def put_back(site, copy):
    shutil.rmtree(site.archive)
    shutil.copytree(copy, site.archive)


def names(site, player_id):
    paths = site.archive.glob("*/*/*.parquet")
    return any(player_id in pq.read_table(path)["player_id"].to_pylist() for path in paths)


def test_rows_stay_until_their_manifest_is_written(site):
    site.start_worker()
    play(site)
    seen, ends = figures(site), kafka_ends(site)
    archive(site, before="1d")
    (site.archive / "manifests").write_text("in the way")
    assert "cannot write manifests/" in archive(site, expect=2)
    assert len(site.sql("SELECT FROM verdicts")) == 63
    assert "no verdict is unarchived" not in archive_check(site)

    (site.archive / "manifests").unlink()
    site.stop_workers()
    forget_on_kafka(site, {topic: {0: at[0]} for topic, at in ends.items()})
    site.lose_database()
    site.replay("--apply")
    assert figures(site) == seen


def test_a_file_that_nothing_lists_is_kept_while_it_may_be_the_only_copy(site):
    site.start_worker()
    play(site)
    ends = kafka_ends(site)
    site.kill_at("files written", "archive", "--before", "0s", "--to", site.archive, "--apply")
    (left,) = site.archive.glob("verdicts/*/*")
    site.stop_workers()
    forget_on_kafka(site, ends)
    site.lose_database()
    summary = site.replay("--apply", "--acknowledge-loss", expect=1)
    assert left.exists()
    assert any(left.name in note for note in summary["notes"])


def test_a_file_that_nothing_lists_is_not_kept_for_a_conflict_with_a_waiting_ticket(site):
    site.start_worker()
    (waiting,) = buy(site, open_draw(site), 1)
    site.place([waiting | {"client_seed": "another"}], 0)
    play(site)
    site.kill_at("files written", "archive", "--before", "0s", "--to", site.archive, "--apply")
    (left,) = site.archive.glob("verdicts/*/*")
    assert waiting["bet_id"] in pq.read_table(left)["bet_id"].to_pylist()
    site.replay("--apply")
    assert not left.exists()


def test_a_bet_cannot_be_taken_out_of_the_archive_unseen(site):
    site.start_worker()
    bets = play(site)
    seen, ends = figures(site), kafka_ends(site)
    archive(site)
    site.stop_workers()

    def drop_a_bet():
        path = max(site.archive.glob("manifests/p0000*"))
        (file,) = (manifest := json.loads(path.read_text()))["files"]
        table = pq.read_table(data := site.archive / file["path"], partitioning=None)
        pq.write_table(table.filter(pc.not_equal(table["bet_id"].fill_null(""), "b-7")), data)
        content = data.read_bytes()
        file |= {"rows": file["rows"] - 1, "size_bytes": len(content)}
        file["sha256"] = hashlib.sha256(content).hexdigest()
        path.write_text(json.dumps(manifest, indent=2))
        site.lose_database()

    drop_a_bet()
    assert site.replay("--apply")["mended"]["damaged_file"] == 1
    assert figures(site) == seen
    assert site.replay()["differences"] == {}

    drop_a_bet()
    forget_on_kafka(site, {topic: at for topic, at in ends.items() if topic != site.topics.bets})
    refusal = site.replay("--apply", expect=2)
    assert "has been changed" in refusal
    assert "--acknowledge-loss" in refusal
    site.replay("--apply", "--acknowledge-loss")
    site.start_worker()
    site.place(bets)
    site.drain()
    assert site.payouts() == []


def test_replay_compares_the_archive_with_the_events_that_remain(site, monkeypatch):
    """The files are written wrongly, so their checksums are right."""
    site.start_worker()
    play(site)
    site.ask("void", "--bet", "b-9", "--apply", "--reason", "a test")
    honest = tables.from_events

    def careless(kind, events):
        swapped = {"b-7": "b-7x", "b-9": "b-9x"} if kind == "verdicts" else {}
        table = honest(kind, events)
        ids = [swapped.get(each, each) for each in table["bet_id"].to_pylist()]
        return table.set_column(1, "bet_id", [ids]) if swapped else table.slice(0, 0)

    with monkeypatch.context() as patch:
        patch.setattr(tables, "from_events", careless)
        patch.setattr("worker.stores.archive.intake._require_adjustments", lambda *_: None)
        archive(site)
    found = [(d["kind"], d["offset"], d["detail"]) for d in differences(site)]
    assert found == [
        ("archived_wrong", 6, "the archive differs from the events on Kafka"),
        ("archived_wrong", 8, "the archive differs from the events on Kafka"),
    ]


def test_archive_takes_nothing_that_was_paid_wrongly(site):
    worker = start_faulty_worker(site)
    play(site)
    windows(site, worker)
    wrong = differences(site)
    first = {p: min(d["offset"] for d in wrong if d["partition"] == p) for p in (0, 1)}
    dry = site.ask("archive", "--before", "0s", "--to", site.archive, expect=1)
    done = archive(site, expect=1)
    assert dry["verdicts"] == done["verdicts"] == sum(first.values())
    assert sum(done["differences"].values()) == len(wrong)
    lowest = "SELECT source_partition, min(source_offset) FROM verdicts GROUP BY 1"
    assert dict(rows(site, lowest)) == first

    site.replay("--apply", expect=1)  # what was overpaid is left with the players
    windows(site, worker)
    assert archive(site, expect=1)["differences"].keys() == {"overpaid"}
    site.ask("archive", "--before", "0s", "--to", site.archive, "--apply", "--accept", "overpaid")
    assert site.sql("SELECT FROM verdicts") == []


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE verdicts SET payout_minor = 999999 WHERE bet_id = 'b-7'",
        "DELETE FROM verdicts WHERE bet_id = 'b-7'",
        "DELETE FROM verdicts WHERE source_offset = 33",
    ],
)
def test_a_row_that_changes_after_it_was_checked_is_not_archived(site, monkeypatch, change):
    site.start_worker()
    play(site)
    check = archive_run.checked_stretches

    async def then_tamper(context, *arguments):
        stretches = await check(context, *arguments)
        async with context.database.transaction() as tx:
            await tx.execute(f"SET LOCAL session_replication_role = replica; {change}")
        return stretches

    monkeypatch.setattr(archive_run, "checked_stretches", then_tamper)
    assert "changed after" in archive(site, expect=2)
    assert not list(site.archive.glob("manifests/*"))


def test_an_older_copy_of_the_archive_is_brought_up_from_kafka(site):
    site.start_worker()
    bets = play(site)
    archive(site)
    copy = copy_of(site)
    site.place(site.wallet.bets(4), 0)
    site.drain()
    old = site.dump()
    later = site.place(site.wallet.bets(4), 0)
    site.drain()
    site.ask("void", "--bet", later[0]["bet_id"], "--apply", "--reason", "a test")
    archive(site)
    seen, payouts = figures(site), site.payouts()
    site.stop_workers()

    put_back(site, copy)
    assert "is missing" in archive_check(site)
    assert site.replay(expect=1)["differences"] == {"damaged_file": 1}
    assert site.replay("--apply")["mended"] == {"damaged_file": 1}
    assert figures(site) == seen

    put_back(site, copy)
    site.restore(old)
    site.start_worker(ready=False)
    site.replay("--since-backup", "--apply")
    assert figures(site) == seen
    site.place([bets[0], *later])
    site.drain()
    assert site.payouts() == payouts
    assert_work_resumes(site)

    shutil.rmtree(site.archive)  # as before the first run
    assert "--acknowledge-loss" in site.replay("--apply", expect=2)
    assert not site.archive.exists()
    site.replay("--apply", "--acknowledge-loss")
    assert_work_resumes(site)


@pytest.mark.parametrize("is_void_lost", [False, True])
@pytest.mark.parametrize("is_archive_emptied_again", [False, True])
def test_rows_that_were_given_up_are_archived_again_when_a_restore_brings_them_back(
    site, is_void_lost, is_archive_emptied_again
):
    site.start_worker()
    bets = play(site)
    if is_void_lost:
        site.ask("void", "--bet", "b-9", "--apply", "--reason", "a test")
    ends = kafka_ends(site)
    bets += site.place(site.wallet.bets(4), 0)  # these stay on Kafka
    site.drain()
    backup, seen = site.dump(), figures(site)
    archive(site)
    site.stop_workers()
    forget_on_kafka(site, {topic: at for topic, at in ends.items() if topic != site.topics.bets})
    payouts = site.payouts()
    shutil.rmtree(site.archive)
    site.lose_database()
    site.replay("--apply", "--acknowledge-loss")
    assert len(figures(site)["export"]) == 4
    without_them = site.dump()

    if is_archive_emptied_again:
        shutil.rmtree(site.archive / "verdicts")
    site.restore(backup)
    site.replay("--since-backup", "--apply")
    assert figures(site) == seen
    assert site.replay()["differences"] == {}

    site.restore(without_them)
    site.replay("--since-backup", "--apply")
    assert figures(site)["export"] == seen["export"]

    site.lose_database()
    site.replay("--apply")
    assert figures(site) == seen
    site.start_worker()
    site.place(bets)
    site.drain()
    assert site.payouts() == payouts


def test_an_older_copy_of_the_archive_does_not_undo_an_erasure(site):
    site.start_worker()
    play(site)
    ends = kafka_ends(site)
    archive(site)
    copy = copy_of(site)
    site.ask("erase", "--wallet", "main", "--player", "p-1", "--apply", "--reason", "a test")
    forget_on_kafka(site, ends)
    seen, count = figures(site), len(files(site))

    for restore in (put_back, lambda *_: shutil.copytree(copy, site.archive, dirs_exist_ok=True)):
        restore(site, copy)
        assert names(site, "p-1")
        assert archive_check(site).startswith("failed")
        assert site.replay(expect=1)["differences"].keys() == {"missing_erasure"}
        assert site.replay("--since-backup", "--apply")["mended"].keys() == {"missing_erasure"}
        assert (names(site, "p-1"), figures(site), len(files(site))) == (False, seen, count)
        assert site.replay()["differences"] == {}


def test_a_run_that_an_erasure_overtakes_leaves_no_file_that_names_the_player(site, monkeypatch):
    site.start_worker()
    play(site)
    write = archive_run.write_files

    async def too_late(*arguments):
        site.cli("erase", "--wallet", "main", "--player", "p-1", "--apply", "--reason", "a test")
        return await write(*arguments)

    monkeypatch.setattr(archive_run, "write_files", too_late)
    assert "has taken over" in archive(site, expect=2)
    assert not names(site, "p-1")
