from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.pricing import CARD, plain_python
from tests.core.pricing.halls import brute_force, exact, hall_of, halls, tickets
from worker.core.pricing.balls import PricingError
from worker.core.pricing.exact import _by_balls, _by_patterns
from worker.core.pricing.split import split
from worker.core.pricing.values import Effort, price_hall

OVERLAPPING = [[[1, 2, 3], [4, 5, 6]], [[1, 2, 7], [5, 8, 9]], [[3, 8, 10], [6, 11, 12]]]


@given(halls())
def test_a_small_hall_equals_brute_force_over_every_order(hall):
    assert exact(hall) == brute_force(hall)


@settings(max_examples=50)
@given(halls(9))
def test_both_exact_methods_give_the_same_densities(hall):
    for race in hall.races:
        if race.needs:
            assert _by_balls(race.needs) == _by_patterns(race.needs)


@settings(max_examples=50)
@given(halls(10, cut_short=False))
def test_values_sum_to_the_prizes(hall):
    assert sum(exact(hall)) == hall.pot


@settings(max_examples=50)
@given(halls(9))
def test_todays_value_is_the_mean_of_the_next_balls(hall):
    later = [exact(hall.after([*hall.drawn, ball])) for ball in hall.undrawn]
    assert exact(hall) == [sum(values) / len(later) for values in zip(*later, strict=True)]


@settings(max_examples=15)
@given(st.permutations(range(1, 91)), st.integers(2, 6))
def test_cards_with_no_numbers_in_common_start_equal(numbers, count):
    cards = np.reshape(numbers, (6, 3, 5))[:count].tolist()
    assert exact(hall_of(90, cards)) == [Fraction(10, count)] * count


@pytest.mark.parametrize("pockets", [37, 38])
@pytest.mark.parametrize("covered", [1, 5, 37])
def test_a_roulette_number_is_worth_one_pocket(pockets, covered):
    hall = hall_of(f"roulette{pockets}", [[[n]] for n in range(covered)], line=0, bingo=1)
    assert exact(hall) == [Fraction(1, pockets)] * covered


def test_published_chances_of_a_line():
    (ninety,) = exact(hall_of("bingo90", tickets(1), draws=50, line=1, bingo=0))
    (seventy_five,) = exact(hall_of("bingo75", [[CARD]], draws=20, line=1, bingo=0))
    assert round(float(ninety), 9) == 0.139289864
    assert round(float(seventy_five), 6) == 0.022874


def test_a_line_goes_by_the_order_drawn_and_stays_won():
    assert exact(hall_of(12, OVERLAPPING, [1, 2, 7, 3], bingo=0)) == [0, 3, 0]
    assert exact(hall_of(12, OVERLAPPING, [1, 2, 3, 7], bingo=0)) == [3, 0, 0]
    assert exact(hall_of(12, OVERLAPPING, [3, 7, 1, 2], bingo=0)) == [1.5, 1.5, 0]


@pytest.mark.parametrize(
    "hall",
    [
        hall_of(12, OVERLAPPING),
        hall_of(12, OVERLAPPING, [1, 2, 7], draws=8),
        hall_of(6, [[[1], [2, 3, 4]], [[1, 5]], [[1, 5]]]),
        hall_of("bingo90", tickets(4), range(1, 90, 9)),
        hall_of("bingo75", [[CARD]], draws=40),
        hall_of("roulette38", [[[0]], [[0]], [[37]]]),
    ],
)
def test_the_simulation_agrees_with_the_exact_method_within_its_error(hall):
    prices = price_hall(hall, {"set": [0]}, Effort(0.002, simulate=True))
    assert (prices.method, prices.precise) == ("simulated", True)
    assert prices.sets["set"] == prices.cards[0]
    for value, truth in zip(prices.cards, exact(hall), strict=True):
        assert abs(value.amount - truth) <= 4 * value.stderr <= 4 * 0.002 * hall.pot


def test_stated_errors_match_the_scatter_between_seeds():
    hall = hall_of(6, [[[1, 2], [3]], [[1, 2], [3]], [[4], [5, 6]]])
    runs = [price_hall(hall, {"twins": [0, 1]}, Effort(1, seed, True)) for seed in range(60)]
    for values in ([run.cards[0] for run in runs], [run.sets["twins"] for run in runs]):
        scatter = np.std([float(value.amount) for value in values], ddof=1)
        assert scatter == pytest.approx(values[0].stderr, rel=0.25)
    assert runs[0].sets["twins"].stderr == pytest.approx(2 * runs[0].cards[0].stderr, rel=0.01)


def test_a_large_hall_is_simulated_repeatably_and_flags_a_precision_out_of_reach():
    hall, effort = hall_of("bingo90", tickets(40)), Effort(1e-6)
    prices = price_hall(hall, {}, effort, work=400_000_000)
    assert (prices.method, prices.precise) == ("simulated", False)
    assert float(sum(value.amount for value in prices.cards)) == pytest.approx(10)
    assert prices == price_hall(hall, {}, effort, work=400_000_000)
    with pytest.raises(PricingError, match="past the limit"):
        price_hall(hall, {}, effort, work=1000)


def test_the_benchmarks_rival_plays_the_same_game():
    hall = hall_of(12, OVERLAPPING)
    assert plain_python(hall, 10_000) == pytest.approx(list(map(float, exact(hall))), abs=0.15)


def test_dealt_tickets_are_valid():
    for rows in tickets(200):
        columns = [[min(n // 10, 8) for n in row] for row in rows]
        assert [len(set(row)) for row in columns] == [5, 5, 5]
        assert set().union(*columns) == set(range(9))
        for column in range(9):
            down = [n for row in rows for n in row if min(n // 10, 8) == column]
            assert down == sorted(set(down))
            assert 1 <= down[0] <= down[-1] <= 90


@given(st.integers(0, 10**30), st.lists(st.floats(0, 100).map(Fraction), min_size=1).filter(any))
def test_a_split_adds_up_and_keeps_each_part_within_a_unit(pot, values):
    parts = split(pot, values)
    assert sum(parts) == pot
    assert all(abs(p - pot * v / sum(values)) < 1 for p, v in zip(parts, values, strict=True))
