from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.pricing import CARD
from tests.core.pricing.halls import exact, hall_of, halls
from worker.core.games.catalog import builtin_games
from worker.core.pricing import scenarios
from worker.core.pricing.futures import Future
from worker.core.pricing.horizon import Question
from worker.core.pricing.scenarios import hall_future, solo_future
from worker.core.pricing.solo import Solo
from worker.core.pricing.values import Effort

BINGO = Solo(builtin_games()["bingo75.v1"], CARD, range(1, 61, 2))
KENO = Solo(builtin_games()["keno80.v1"], [2, 8, 20, 46, 80], range(40, 55))
QUESTIONS = [Question(2), Question(2, gains=1), Question(2, frozenset({2}))]
HALL = hall_of(7, [[[1, 2], [3, 4]], [[1, 5], [3, 6]]], [1])


def check_against(future, question, numbers, values):
    """`values` maps every equally likely run of balls to the value after it."""
    kept = [
        float(value)
        for balls, value in values.items()
        if question.marks <= set(balls) and question.gains in (None, len(numbers & set(balls)))
    ]
    assert future.method == "exact"
    assert float(future.chance) == pytest.approx(len(kept) / len(values))
    expected = {value: count / len(kept) for value, count in Counter(kept).items()}
    assert dict(future.distribution()) == pytest.approx(expected)
    assert future.call(1) == pytest.approx((sum(max(v - 1, 0) for v in kept) / len(kept), 0, 0))


@pytest.mark.parametrize("solo", [BINGO, KENO])
def test_a_solo_future_equals_brute_force(solo):
    pairs = combinations(set(solo.board) - set(solo.drawn), 2)
    values = {balls: solo.value_after(solo.drawn + balls) for balls in pairs}
    for question in QUESTIONS:
        check_against(solo_future(solo, question, Effort()), question, solo.numbers, values)


def test_a_halls_future_equals_brute_force():
    hall = hall_of(9, [[[1, 2], [3, 4]], [[1, 5], [3, 6]]], [1])
    values = {two: exact(hall.after([1, *two]))[0] for two in permutations(hall.undrawn, 2)}
    for question in QUESTIONS:
        check_against(hall_future(hall, [0], question, Effort()), question, {2, 3, 4}, values)


@settings(max_examples=40)
@given(halls(), st.integers(1, 6), st.floats(0, 12))
def test_put_call_parity_against_todays_value(hall, ahead, strike):
    future = hall_future(hall, [0], Question(min(ahead, hall.draws_left)), Effort())
    parity = future.call(strike).value - future.put(strike).value
    assert parity == pytest.approx(float(exact(hall)[0]) - strike, abs=1e-9)


@pytest.mark.parametrize("question", [Question(3), Question(3, frozenset({2}), 2)])
def test_a_sampled_future_agrees_with_the_exact_one(question):
    for build in (
        lambda effort: solo_future(BINGO, question, effort, 1500),
        lambda effort: hall_future(HALL, [0], question, effort, 300),
    ):
        truth, sampled = build(Effort()), build(Effort(simulate=True))
        assert (truth.method, sampled.method) == ("exact", "simulated")
        strike = truth.mean().value
        assert abs(sampled.mean().value - strike) < 4 * sampled.mean().stderr
        put = sampled.put(strike)
        assert abs(put.value - truth.put(strike).value) < 4 * put.stderr


@pytest.mark.parametrize("drawn", [[], [1, 2]])
def test_nested_simulation_bounds_its_own_bias(monkeypatch, drawn):
    # Once the card has gained a stated mark its value is known, so an option at that strike is
    # worth nothing, and all that a simulation finds in it is bias.
    hall, question = HALL.after(drawn), Question(1, frozenset({4}))
    strike = hall_future(hall, [0], question, Effort()).mean().value
    monkeypatch.setattr(scenarios, "MAX_EXACT_WORK", 0)
    future = hall_future(hall, [0], question, Effort(), 600)
    call, put = future.call(strike), future.put(strike)

    assert future.method == "nested"
    assert abs(future.mean().value - strike) < 4 * future.mean().stderr
    assert 3 * call.stderr < call.value < call.bias + 3 * call.stderr
    assert call.value - put.value == pytest.approx(future.mean().value - strike)
    assert future.sd() < future.noise()


def test_noise_cannot_make_an_option_worth_less_than_nothing():
    halves = np.array([[0.0, 9.0], [9.0, 0.0]])
    future = Future("nested", Fraction(1), np.full(2, 0.5), halves)
    assert (future.put(2).value, future.call(2).value) == (0, 2.5)
