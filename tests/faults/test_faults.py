"""The short fault run. `make soak` is the long one."""

import pytest

from tests.faults.faults import FAULTS
from tests.faults.soak import schedule, soak

SEED = 1


@pytest.mark.timeout(40 * len(FAULTS))  # a stall is caught sooner: each wait has its own limit
@pytest.mark.usefixtures("kafka_installed")
def test_every_kind_of_fault_leaves_each_bet_answered_once(tmp_path):
    names = schedule(SEED, len(FAULTS))
    assert soak(tmp_path, SEED, names, bets=0, archive_every=15, http=True, log=True) == {}
