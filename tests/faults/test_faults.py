"""The short fault run, and proof that it can fail. `make soak` is the long run."""

import pytest

from tests.faults.arena import Arena
from tests.faults.faults import FAULTS
from tests.faults.soak import schedule, soak, strike

SEED = 1


@pytest.mark.timeout(900)
@pytest.mark.usefixtures("kafka_installed")
def test_every_kind_of_fault_leaves_each_bet_answered_once(tmp_path):
    assert soak(tmp_path, SEED, schedule(SEED, len(FAULTS)), bets=0) == {}


@pytest.mark.parametrize(
    ("bug", "fault", "anomaly"),
    [
        ("no_fencing", "freeze at recorded", "twice"),
        ("only_new_rows_announced", "kill at recorded", "lost"),
        ("sends_not_awaited", "refuse payouts", "lost"),
        ("wrong_amounts", "collide", "wrong"),
    ],
)
def test_the_suite_goes_red_on_a_bug(site, kafka, bug, fault, anomaly):
    with Arena(site, kafka, SEED, bug=bug) as arena:
        assert anomaly in strike(arena, [fault])
