"""A pipeline's bookkeeping, with no server."""

import asyncio
from dataclasses import replace

import pytest

from worker.core.errors import HoldError
from worker.services.stream.pace import Pace
from worker.services.stream.roster import Roster
from worker.status import PartitionActivity, Status
from worker.stores.ledger.marks import Marks

MARKS = [Marks(partition, "bets", "outputs", recorded=5) for partition in range(3)]


@pytest.fixture
def status():
    status = Status()
    status.partitions = {p: PartitionActivity(f"partition {p}") for p in range(3)}
    return status


@pytest.fixture
def roster(status):
    roster = Roster(status.partitions, status)
    roster.make_free([0, 1, 2])
    roster.note_working(MARKS)
    return roster


def test_a_partition_that_has_had_a_batch_is_fetched_last(roster):
    roster.make_busy([0])
    assert (list(roster.free), roster.taken_over) == ([1, 2], {0, 1, 2})
    roster.make_free([0])
    assert list(roster.free) == [1, 2, 0]


def test_a_hold_lasts_through_a_takeover_until_its_batch_is_settled(roster, status):
    roster.make_busy([1])
    roster.blame(MARKS[1], HoldError("game_missing", "add it"))
    assert (roster.waiting, list(roster.free), status.retries) == ({1}, [0, 2], 1)

    roster.make_free([1])
    roster.note_working(MARKS)
    assert [a.hold_reason for a in status.partitions.values()] == [None, "game_missing", None]
    roster.note_working([replace(MARKS[1], recorded=6)])
    assert status.partitions[1].problem is None


def test_the_batch_size_halves_on_a_time_out_and_grows_back_no_further_than_it_was():
    pace = Pace("test", 1000)
    pace.ran_out_of_time(attempted=600)
    assert pace.size == 300
    for _ in range(10):
        pace.ran_out_of_time(attempted=1000)
    assert pace.size == 1
    for _ in range(1000):
        pace.succeeded()
    assert pace.size == 1000


@pytest.mark.parametrize("turns", range(4))
async def test_a_pause_that_a_failure_has_just_ended_can_still_be_cancelled(roster, turns):
    """Or the takeovers outlive their pipeline, which waits for them and never starts again."""

    async def take_over_for_ever():
        while True:
            await roster.backoff.sleep(60)

    taking = asyncio.create_task(take_over_for_ever())
    await asyncio.sleep(0.01)
    roster.set_aside([0], OSError())
    for _ in range(turns):
        await asyncio.sleep(0)
    taking.cancel()
    await asyncio.wait([taking], timeout=5)
    assert taking.cancelled()
