"""Partitions compared in helper processes."""

import multiprocessing

import pytest

from tests.services.history.steps import delete_verdict, dry_run, play, start_faulty_worker
from worker.services.history.scan import crew


@pytest.fixture
def scanned_here(monkeypatch):
    """Makes any range worth a helper. Lists the partitions that this process scans itself."""
    partitions, scan = [], crew.scan

    async def noting(context, plan, advance):
        partitions.append(plan.partition)
        await scan(context, plan, advance)

    monkeypatch.setattr(crew, "_OFFSETS_PER_HELPER", 1)
    monkeypatch.setattr(crew, "scan", noting)
    return partitions


def test_a_helper_finds_what_one_process_does_and_it_is_mended(site, scanned_here):
    start_faulty_worker(site)
    play(site)
    site.stop_workers()
    delete_verdict(site, "b-40")
    site.kafka.expire(site.topics.bets, {1: 5})

    shared = dry_run(site, "--jobs", 2)
    assert scanned_here == [0]
    assert shared == dry_run(site, "--jobs", 1)
    assert (shared["checked"], shared["differences"]["missing_row"]) == (64, 1)
    assert "partition 1: retention" in shared["notes"][0]

    mended = site.replay("--jobs", 2, "--apply", "--claw-back")
    assert mended["mended"] == shared["differences"]
    assert site.replay("--jobs", 2)["differences"] == {}
    assert multiprocessing.active_children() == []


def test_what_stops_a_helper_stops_the_replay(site, bets, scanned_here):
    site.place([site.wallet.bet(game="roulette")], 1)
    site.drain()
    site.tamper("UPDATE verdicts SET reason = 'whim' WHERE bet_id = 'b-62'")
    assert "partition 1, epoch 0, offset 30 is too damaged" in site.replay("--jobs", 2, expect=2)
    assert scanned_here == [0]


def test_a_helper_imports_nothing_from_the_current_folder(site, bets, scanned_here, monkeypatch):
    (site.directory / "multiprocessing.py").write_text("raise SystemExit('a file of the user')")
    monkeypatch.chdir(site.directory)
    assert site.replay("--jobs", 2)["differences"] == {}
    assert scanned_here == [0]
