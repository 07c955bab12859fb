"""Proof that the fault suite can fail."""

import pytest

from tests.faults.arena import Arena
from tests.faults.soak import strike

SEED = 1


@pytest.mark.parametrize(
    ("bug", "fault", "anomaly"),
    [
        ("no_fencing", "freeze at recorded", "twice"),
        ("only_new_rows_announced", "kill at recorded", "lost"),
        ("sends_not_awaited", "refuse payouts", "lost"),
        ("wrong_amounts", "collide", "wrong"),
        ("archived_bets_forgotten", "archive and resend", "twice"),
    ],
)
def test_the_suite_goes_red_on_a_bug(site, kafka, bug, fault, anomaly):
    with Arena(site, kafka, SEED, bug=bug) as arena:
        # A worker frozen in mid-rebalance drops its batch on waking, which would hide the bug.
        arena.heal()
        arena.wait_for(lambda: all(w.metric("partitions")[()] == 1 for w in arena.workers))
        assert anomaly in strike(arena, [fault])
