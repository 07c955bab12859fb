"""An alarm's figures show the fault that made it fire, however much honest play came before."""

import math
import re

import numpy as np
import pytest

from tests.core.drift.histories import BINGO, history, made, part
from worker.core.drift import faults
from worker.core.drift.checks import Check
from worker.core.drift.evidence import figures_of
from worker.core.drift.states import evidence_ratio
from worker.core.drift.watch import game_keys, observe

HONEST = 30_000


def rigged(fault):
    """Honest rounds, and then some in which `fault(stakes, pay100s)` has changed the prizes."""
    random = np.random.default_rng(1)
    stakes = (100 * 2 ** random.uniform(0, 10, 5 * HONEST)).astype(np.int64)
    chances = list(map(float, BINGO.probabilities))
    pay100s = random.choice(BINGO.pay100, len(stakes), p=chances)
    pay100s[HONEST:] = fault(stakes[HONEST:], pay100s[HONEST:])
    return made(stakes, stakes * pay100s // 100)


FAULTS = {
    "high rollers always win": (lambda s, p: np.where(s > 95_000, 150, p), Check.STAKE_DEPENDENCE),
    "high rollers never win": (lambda s, p: np.where(s > 95_000, 0, p), Check.STAKE_DEPENDENCE),
    "large stakes lose": (lambda s, p: np.where(s > 3200, 0, p), Check.STAKE_DEPENDENCE),
    "large stakes win little": (
        lambda s, p: np.where((s > 47_000) & (p > 400), 150, p),
        Check.STAKE_DEPENDENCE,
    ),
    "nobody wins": (lambda s, p: 0 * p, Check.OUTCOMES),
    "one prize is cut": (lambda s, p: np.where((p == 400) & (s % 3 == 0), 150, p), Check.OUTCOMES),
    "nothing is returned": (lambda s, p: 0 * p, Check.RETURN),
}


@pytest.mark.parametrize(("fault", "check"), FAULTS.values(), ids=FAULTS)
def test_the_first_comparison_is_far_from_chance(fault, check):
    alarm = next(alarm for alarm in observe(rigged(fault), {}) if alarm.check == check)
    values = [f.value.replace(",", "") for f in figures_of(alarm.evidence) if "against" in f.value]
    seen, expected = map(float, re.match(r"(\S+) against (\S+) expected", values[0]).groups())
    assert abs(seen - expected) > 3 * math.sqrt(expected), values


def test_the_figures_do_not_depend_on_the_batches():
    rounds, state = history("skimmed", 9000, fault_from=3000, size=0.2), {}
    parts = [a for at in range(0, 9000, 192) for a in observe(part(rounds, at, at + 192), state)]
    assert [a.evidence for a in parts] == [a.evidence for a in observe(rounds, {})] != []


def test_evidence_that_an_earlier_release_gathered_still_counts():
    key, accounts = game_keys("g")[Check.OUTCOMES], [-6.0] * len(faults.OUTCOMES)
    state = {key: np.array([0.7, 640, *accounts, *[200.0] * 8]).tobytes()}
    observe(history("honest", 10), state)
    assert evidence_ratio(state[key]) > 0.5
