"""The premises of the proof, checked exactly, and its conclusion at a budget that can be seen."""

from dataclasses import replace

import numpy as np
import pytest

from tests.core.drift.histories import BINGO, HALVES, KENO, history
from worker.core.drift import budget, claimed, faults
from worker.core.drift.arrays import amounts
from worker.core.drift.prizes import IMPOSSIBLE, prizes_of
from worker.core.drift.watch import observe

TABLES = (BINGO, HALVES, *KENO)
SUSPECTS = (
    *(faults.OUTCOMES, faults.RETURN, faults.STAKE_DEPENDENCE),
    *(faults.PLAYER, faults.MISSING_NONCES, faults.REFUNDED_ROUNDS),
)


def test_the_shares_add_up_to_one_per_cent_in_a_million_rounds():
    shares = budget.OUTCOMES, budget.RETURN, budget.STAKE_DEPENDENCE, budget.PLAYER
    unplayed = budget.MISSING_NONCES, budget.REFUNDED_ROUNDS
    assert sum(shares + unplayed) * budget.PER_ROUND * 10**6 == pytest.approx(0.01)


@pytest.mark.parametrize("stake", [1, 2, 3, 11, 99, 100, 101, 10**15 + 1, 10**30])
def test_every_bet_is_fair_on_every_table_at_every_stake(stake):
    prizes = prizes_of(TABLES)
    for index, table in enumerate(TABLES):
        pairs = [(p, pay) for p, pay in zip(table.probabilities, table.pay100, strict=True) if p]
        chances = np.array([float(p) for p, _ in pairs])
        payouts = amounts([stake * pay // 100 for _, pay in pairs])
        rows = prizes.rows(np.full(len(pairs), index), amounts([stake] * len(pairs)), payouts)
        assert IMPOSSIBLE not in rows
        for scores, suspects in zip(prizes.scores, SUSPECTS, strict=True):
            means = np.tensordot(chances, np.exp(scores[rows][..., : len(suspects)]), 1)
            np.testing.assert_allclose(means, 1, rtol=1e-12)


@pytest.mark.parametrize("stake", [1, 3, 100])
def test_no_bet_against_a_true_claim_gains(stake):
    chances = np.array([float(chance) for chance in BINGO.probabilities])
    multipliers = stake * np.array(BINGO.pay100) // 100 / stake
    stakes, rtp = np.full(len(chances), stake), float(BINGO.rtp)
    returns = claimed.return_scores(multipliers, stakes, rtp, 500)[:, :-2]
    for scores in (returns, claimed.player_scores(multipliers, rtp)):
        assert np.tensordot(chances, np.exp(scores), 1).max() <= 1 + 1e-12


def test_a_far_larger_budget_is_spent_but_not_overspent():
    runs, rounds = 60, 5000
    histories = (history("honest", rounds, seed, "doubling") for seed in range(runs))
    alarms = sum(len(observe(each, {}, 1e-4)) for each in histories)
    assert 0 < alarms <= runs * rounds * 1e-4


def first_rounds(rounds, state, per_round):
    return {alarm.key: alarm.round for alarm in observe(rounds, state, per_round)}


@pytest.mark.parametrize("has_tables", [True, False])
def test_a_smaller_budget_delays_every_check(has_tables):
    rounds = history("leaked-seed", 40_000, 1)
    if not has_tables:
        rounds = replace(rounds, tables=[], claimed_rtp=float(BINGO.rtp))
    usual, strict = (first_rounds(rounds, {}, per_round) for per_round in (1e-8, 1e-18))
    assert {"player", "stake_dependence"} <= {key.partition("/")[0] for key in strict}
    assert all(usual[key] < at for key, at in strict.items())


def test_evidence_outlives_a_change_of_budget():
    state, later = {}, history("skimmed", 200_000, 2)
    assert not observe(history("skimmed", 8000, 1), state, 1e-8)
    kept, afresh = (min(first_rounds(later, s, 1e-12).values()) for s in (state, {}))
    assert kept < afresh
