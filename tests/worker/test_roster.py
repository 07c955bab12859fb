"""A pipeline's bookkeeping, with no server."""

from dataclasses import replace

import pytest

from worker.errors import HoldError
from worker.ledger.marks import Marks
from worker.status import PartitionActivity, Status
from worker.stream.pace import Pace
from worker.stream.roster import Roster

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
