"""An eight-row plinko pays 98.98%. The short one has the same prizes, and pays 98.00%."""

import math

import numpy as np
import pytest

from worker.core.drift.audit import Audit
from worker.core.drift.checks import Check
from worker.core.drift.rounds import Rounds
from worker.core.games.catalog import builtin_games

PAY100 = np.array([560, 210, 110, 100, 50, 100, 110, 210, 560])
CHANCES = np.array([math.comb(8, slot) for slot in range(9)]) / 256
RTP = 0.9898
BINGO = builtin_games()["bingo75.v1"].table()


def plinko(seed, rounds, rtp=None):
    """To pay less, it steers a share of the balls to the middle."""
    rng, fair = np.random.default_rng(seed), CHANCES @ PAY100 / 100
    steered = rng.random(rounds) < (fair - (rtp or fair)) / (fair - 0.5)
    return np.where(steered, 50, rng.choice(PAY100, rounds, p=CHANCES))


def audited(payouts, tables=(), **claim):
    count, audit = len(payouts), Audit()
    blank, stakes = [""] * count, [100] * count
    rounds = Rounds(
        "g", blank, [None] * count, blank, stakes, payouts.tolist(), tables, [0] * count, **claim
    )
    audit.add(rounds, range(count), range(count))
    rang = any(alarm.check in (Check.RETURN, Check.OUTCOMES) for *_, alarm in audit.alarms)
    return rang, audit.sensitivities["g"].least_shortfall(1e-8)


def claimed(payouts, exact=True):
    return audited(payouts, claimed_rtp=RTP, top_prize=5.6, exact_payouts=exact)


def test_the_short_table_is_found_within_200000_rounds_once_payouts_are_exact():
    # By luck, about one history in 100 pays so nearly its claim that it must not ring yet.
    missed = [seed for seed in range(20) if not claimed(plinko(seed, 200_000, 0.98))[0]]
    assert len(missed) <= 1


def test_the_honest_table_stays_quiet():
    assert not any(claimed(plinko(seed, 200_000))[0] for seed in range(10))


def test_the_allowance_for_rounding_hides_it_and_the_figure_says_so():
    rang, least = claimed(plinko(1, 200_000, 0.98), exact=False)
    assert not rang
    assert 0.016 < least < 0.019


def skimmed_bingo(seed, rounds, shortfall):
    rng = np.random.default_rng(seed)
    payouts = rng.choice(BINGO.pay100, rounds, p=np.array(BINGO.probabilities, float))
    return payouts * (rng.random(rounds) >= shortfall / float(BINGO.rtp))


@pytest.mark.parametrize(
    "run",
    [
        lambda seed, shortfall: claimed(plinko(seed, 10_000, RTP - shortfall)),
        lambda seed, shortfall: claimed(plinko(seed, 10_000, RTP - shortfall), exact=False),
        lambda seed, shortfall: audited(skimmed_bingo(seed, 10_000, shortfall), [BINGO]),
    ],
    ids=["exact", "rounded", "paytable"],
)
def test_the_least_shortfall_rings_about_half_the_time(run):
    _, least = run(0, 0)
    half, same, more = (
        sum(run(seed, least * times)[0] for seed in range(40)) for times in (0.5, 1, 1.6)
    )
    assert half <= 3
    assert 12 <= same <= 32
    assert more >= 39


def test_a_short_file_could_have_shown_nothing():
    assert claimed(plinko(1, 20))[1] is None
    assert audited(skimmed_bingo(1, 20, 0), [BINGO])[1] is None
