from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.core.games.odds import Table
from worker.core.money import MAX_STAKE_MINOR, payout_minor

THIRDS = (Fraction(1, 3),) * 3


@pytest.mark.parametrize(
    ("stake_minor", "pay100", "expected"),
    [(250, 150, 375), (1, 150, 1), (250, 0, 0), (10**30 - 1, 150, 15 * 10**29 - 2)],
)
def test_payouts_round_down_and_stay_exact(stake_minor, pay100, expected):
    assert payout_minor(stake_minor, pay100) == expected


@given(st.integers(1, MAX_STAKE_MINOR), st.tuples(*[st.integers(0, 10**6)] * 3))
def test_rounding_loss_is_what_real_payouts_fall_short_by(stake_minor, pays):
    table = Table(spots=None, probabilities=THIRDS, pay100=pays)
    mean_payout = Fraction(sum(payout_minor(stake_minor, pay100) for pay100 in pays), 3)
    assert table.rounding_loss(stake_minor) == stake_minor * table.rtp - mean_payout


def test_probabilities_must_add_up_to_one():
    with pytest.raises(ValueError, match="add up"):
        Table(spots=None, probabilities=THIRDS[:2], pay100=(0, 100))


def test_every_count_needs_a_multiplier():
    with pytest.raises(ValueError, match="one multiplier"):
        Table(spots=None, probabilities=THIRDS, pay100=(0, 100))
