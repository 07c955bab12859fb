"""A row that is altered after a run has compared it moves no money."""

import pytest

from worker.services.history.scan.crew import Crew

RICHER = "UPDATE verdicts SET stake_minor = 999999 WHERE bet_id = 'b-7'"


@pytest.fixture
def altered_after_the_scan(monkeypatch):
    scan = Crew.scan

    async def then_tamper(crew, context, *arguments):
        await scan(crew, context, *arguments)
        async with context.database.transaction() as tx:
            await tx.execute(f"SET LOCAL session_replication_role = replica; {RICHER}")

    return lambda: monkeypatch.setattr(Crew, "scan", then_tamper)


def test_void_returns_no_stake_that_it_has_not_compared(site, bets, altered_after_the_scan):
    payouts = site.payouts()
    altered_after_the_scan()
    assert "changed after" in site.ask("void", "--bet", "b-7", "--apply", "--reason", "x", expect=2)
    assert site.payouts() == payouts


def test_replay_takes_no_altered_row_for_its_event(site, bets, altered_after_the_scan):
    site.ask("void", "--bet", "b-7", "--apply", "--reason", "a test")
    site.tamper("DELETE FROM adjustments")
    altered_after_the_scan()
    assert "changed after" in site.replay("--apply", expect=2)


def test_a_run_that_changed_nothing_blocks_no_other(site, bets):
    assert "no partition 99" in site.replay("--apply", "--partition", 99, expect=2)
    assert site.sql("SELECT FROM replay_runs") == []
    site.ask("archive", "--before", "0s", "--to", site.archive, "--apply")
