import pytest

from worker.core.drift import faults
from worker.core.drift.advice import advice_for
from worker.core.drift.checks import Check
from worker.core.drift.evidence import Figure, figures_of
from worker.services.monitor.damage import Subject

UNKNOWN = advice_for("a later release's check", {})
SUSPECTS = {
    Check.OUTCOMES: faults.OUTCOMES,
    Check.RETURN: faults.RETURN,
    Check.STAKE_DEPENDENCE: faults.STAKE_DEPENDENCE,
    Check.PLAYER: faults.PLAYER,
    Check.MISSING_NONCES: faults.MISSING_NONCES,
    Check.REFUNDED_ROUNDS: faults.REFUNDED_ROUNDS,
    Check.REDERIVATION: [faults.Fault("A ledger row fails to derive again", ())],
}


@pytest.mark.parametrize("check", Check)
def test_every_fault_has_advice(check):
    assert UNKNOWN not in {advice_for(check, {"summary": f.summary}) for f in SUSPECTS[check]}


def test_every_kind_of_damage_has_advice_of_its_own():
    found = {advice_for(Check.REDERIVATION, {}, subject.name.lower()) for subject in Subject}
    assert len(found - {UNKNOWN}) == len(Subject)


@pytest.mark.parametrize(
    ("check", "fault", "cause"),
    [
        (Check.OUTCOMES, 0, "dropped"),
        (Check.OUTCOMES, 5, "knows seeds"),
        (Check.RETURN, 0, "dropped"),
        (Check.RETURN, -1, "knows seeds"),
        (Check.PLAYER, 0, "leaked"),
        (Check.PLAYER, 3, "dropped"),
    ],
)
def test_the_cause_follows_the_direction_of_the_fault(check, fault, cause):
    assert cause in advice_for(check, {"summary": SUSPECTS[check][fault].summary}).likely_cause


def test_a_figure_stands_beside_what_was_expected():
    evidence = {"recent_wins": 1200.0, "recent_wins_expected": 1290.5, "recent_rounds": 4000}
    assert figures_of(evidence | {"summary": "Wins are rarer.", "unlisted": 1}) == [
        Figure("Rounds that led to the alarm", "4,000"),
        Figure("Wins in them", "1,200, against 1,290.5 expected"),
    ]
