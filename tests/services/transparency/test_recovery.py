"""The log neither forks nor shrinks, whatever is lost, restored or frozen."""

import asyncio
import shutil
from pathlib import Path

import pytest

from tests.harness.public_log import (
    ask_receipt,
    await_logged,
    check,
    checkpoint,
    entries,
    keep_log,
    receipt,
    writers,
)
from tests.services.archive.test_s3 import s3  # noqa: F401
from worker.core.errors import UnavailableError
from worker.core.transparency.entries import BLOCK, Kind, make_entry, span_of, time_of
from worker.core.transparency.periods import entries_of
from worker.services.transparency.writer import NO_BET
from worker.stores.transparency.folder import LogFolder


@pytest.fixture
def folder(site):
    site.seat(3)
    return keep_log(site)


def play(site, count=150):
    bets = site.place(site.wallet.bets(count))
    site.drain()
    await_logged(site)
    return bets


def stopped(worker):
    return [reason for (reason,), value in worker.metric("transparency_stopped").items() if value]


def lose_journal(site):
    site.kafka.delete_topics(site.topics.transparency)
    site.cli("migrate")


def test_it_goes_on_with_the_same_entries_whichever_one_thing_is_lost(site, folder):
    worker = site.start_worker()
    first = play(site)
    backup, old_files = site.dump(), shutil.copytree(folder, site.directory / "old")

    def put_old_files_back():
        (folder / "checkpoint").write_text(checkpoint(old_files))

    def restore():
        site.restore(backup)
        site.replay("--since-backup", "--apply")

    def damage_the_last_tile():
        for path in folder.glob("tile/0/*.p/*"):
            path.write_bytes(b"damaged")

    def rebuild():
        site.lose_database()
        site.replay("--apply")

    for harm in (
        *(put_old_files_back, restore, damage_the_last_tile),
        lambda: folder.rename(site.directory / "unmounted"),
        *(lambda: lose_journal(site), rebuild),
        lambda: site.tamper("UPDATE public_log SET head = 'null', version = DEFAULT"),
    ):
        play(site)
        before = entries(folder)
        harm()
        worker.wait_until(worker.is_ready)
        play(site, 10)
        assert entries(folder)[: len(before)] == before
        assert len(entries(folder)) == len(before) + 10
    assert check(site, kept=checkpoint(old_files))["compared"] == 150 + 7 * 160
    assert receipt(worker, first[0]["bet_id"])["event"]["bet_id"] == first[0]["bet_id"]


def test_with_files_and_journal_both_lost_it_stops_and_settlement_goes_on(site, folder):
    site.start_worker()
    play(site)
    site.stop_workers()
    kept, copy = checkpoint(folder), folder.rename(site.directory / "copy")
    lose_journal(site)
    worker = site.start_worker()
    worker.wait_until(lambda: stopped(worker) == ["log_lost"])
    bets = site.place(site.wallet.bets(5))
    site.drain()
    assert worker.is_ready()
    assert not (folder / "checkpoint").exists()
    assert ask_receipt(worker, bets[0]["bet_id"]).status == 202
    assert ask_receipt(worker, "b-1").status == 503
    assert "lacks the checkpoint of 154 entries" in site.doctor(expect=1)["transparency"]

    copy.rename(folder)  # the way out
    await_logged(site)
    assert (stopped(worker), check(site, kept=kept)["compared"]) == ([], 155)
    assert "witness" in site.doctor()["transparency"]


def test_another_logs_files_are_left_alone_and_a_new_log_can_be_started(site, folder):
    site.start_worker()
    play(site, 5)
    site.stop_workers()
    kept = checkpoint(folder)
    site.configure(transparency_origin="example.com/second")
    worker = site.start_worker()
    worker.wait_until(lambda: stopped(worker) == ["log_foreign"])
    site.stop_workers()
    site.configure(transparency_url=site.directory / "second")
    worker = site.start_worker()
    assert "example.com/second" in receipt(worker, "b-1")["proof"]
    assert (checkpoint(folder), check(site)["compared"]) == (kept, 5)


def test_events_that_kafka_lost_unread_are_copied_from_the_ledger(site, folder):
    site.start_worker()
    play(site, 5)
    site.stop_workers()
    site.start_worker(transparency_url="", transparency_origin="")
    site.place(site.wallet.bets(5))
    site.drain()
    site.stop_workers()
    site.kafka.delete_topics(site.topics.payouts, site.topics.seeds)
    site.cli("migrate")
    site.start_worker()
    play(site, 5)
    report = check(site)
    assert (report["compared"], len(report["copied_at"]), len(entries(folder))) == (15, 1, 20)


def made_up(numbers, second=1000):
    return {make_entry(Kind.VERDICT, time_of(second), b"%07d" % n): NO_BET for n in numbers}


async def wake_a_frozen_writer(site):
    async with writers(site) as take_over:
        frozen, publish_late = await take_over()
        await publish_late()
        await frozen.append(made_up(range(300)))  # and freezes before it has signed them
        successor, publish = await take_over()
        assert successor.size == 301
        await successor.append(made_up(range(200, 600)))
        await publish()
        published = successor.log.files.read("checkpoint")
        with pytest.raises(UnavailableError, match="has been replaced"):
            await publish_late()
        with pytest.raises(UnavailableError, match="another worker"):
            await frozen.append(made_up([999]))
        assert successor.log.files.read("checkpoint") == published
        await successor.append(made_up([600]))
        await publish()
        last, _ = await take_over()
        return list(last.log.tiles(last.published).entries(range(1, last.size)))


def test_a_frozen_writer_that_wakes_is_harmless(site, folder):
    assert asyncio.run(wake_a_frozen_writer(site)) == list(made_up(range(601)))


def test_on_s3_too(site, s3):  # noqa: F811
    keep_log(site, transparency_url=s3.url("eu/log"))
    assert asyncio.run(wake_a_frozen_writer(site)) == list(made_up(range(601)))
    paths = " ".join(s3.read_all("eu/log"))
    assert ("tile/0/002.p/90" in paths, "tile/0/000.p/" in paths) == (True, False)
    site.seat(1)
    worker = site.start_worker()
    assert receipt(worker, play(site, 1)[0]["bet_id"])["proof"].split()[2] == "603"


def test_each_full_block_is_dated_across_takeovers(site, folder):
    async def write():
        async with writers(site) as take_over:
            writer, publish = await take_over()
            await writer.append(made_up(range(10), second=5))
            await publish()
            writer, publish = await take_over()
            await writer.append(made_up(range(BLOCK)))
            await publish()
            return writer.log.tiles(writer.published)

    tiles = asyncio.run(write())
    assert (tiles.size, span_of(tiles.entry(BLOCK - 1)).start) == (BLOCK + 12, 5)
    assert len(list(entries_of(tiles, range(1000, 1001)))) == BLOCK


@pytest.mark.parametrize("step", ["iterdir", "read_bytes", "replace"])
def test_a_swap_that_froze_at_any_step_cannot_undo_a_later_one(tmp_path, monkeypatch, step):
    frozen, successor = LogFolder(tmp_path), LogFolder(tmp_path)
    assert frozen.swap("checkpoint", None, b"1")
    original = getattr(Path, step)

    def overtaken(*arguments):
        monkeypatch.setattr(Path, step, original)
        assert successor.swap("checkpoint", b"1", b"3")
        return original(*arguments)

    monkeypatch.setattr(Path, step, overtaken)
    assert not frozen.swap("checkpoint", b"1", b"2")
    assert frozen.get("checkpoint") == b"3"


def test_the_log_is_not_called_complete_while_an_open_transaction_hides_answers(site, folder):
    worker = site.start_worker()
    play(site, 5)
    producer = site.kafka.producer(transactional_id=f"{site.name}.killed")
    producer.init_transactions()
    producer.begin_transaction()
    site.kafka.send(site.topics.payouts, [(b"k", b"{}", 0)], producer)
    (hidden,) = site.place(site.wallet.bets(1), 0)
    site.drain()
    worker.wait_until(lambda: worker.metric("transparency_behind_seconds")[()] > 4)
    assert ask_receipt(worker, hidden["bet_id"]).status == 202
    producer.abort_transaction()
    await_logged(site)
    assert check(site)["compared"] == 6
