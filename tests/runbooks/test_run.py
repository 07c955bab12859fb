"""The short run of the runbooks. `make soak` has the long one."""

import pytest

from tests.runbooks.play import play, schedule
from tests.runbooks.steps import STEPS

SEED = 1200


@pytest.mark.slow
@pytest.mark.timeout(40 * len(STEPS))  # a stall is caught sooner: each wait has its own limit
def test_no_runbook_pays_twice_loses_a_verdict_or_undoes_an_erasure(site):
    play(site, SEED, schedule(SEED))


def test_the_short_run_has_every_kind_of_step_and_the_dangerous_orders():
    names = schedule(SEED)
    assert sorted(names) == sorted(STEPS)
    for order in (
        ["kill-archive", "resends"],
        ["recreate-payouts", "lose-database", "kill-archive", "archive"],
        ["erase-ticket-buyer", "restore-database"],
        ["kill-archive", "erase", "restore-archive"],
    ):
        assert sorted(order, key=names.index) == order


def test_a_longer_run_or_one_without_a_kind_keeps_the_order():
    names, longer = schedule(SEED), schedule(SEED, 50)
    assert (longer[: len(names)], len(longer)) == (names, 50)
    assert schedule(SEED, without=["void"]) == [name for name in names if name != "void"]
