"""What a void makes of one bet, and what a replay then makes of the void. No server."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from tests.harness.verdicts import NOW
from tests.services.history.test_judge import (
    EXPIRED,
    HERE,
    LATER,
    REFUND,
    RIGHT,
    adjustment_for,
    found,
    judge,
    paid,
    writes,
)
from worker.services.history.scan.judge import credit
from worker.services.history.scan.spool import Case
from worker.services.history.scope import Scope
from worker.services.history.void.rulings import Eligibility, Request, rule

ALL = Request(Scope())
STAKE = int(RIGHT.stake_minor)


def ruling(payout=RIGHT, request=ALL, told=(), **accounts):
    agreed = {"row": payout, "events": [payout], "adjustment_rows": list(told)}
    return rule(Case(HERE, adjustment_events=list(told), **agreed | accounts), request, LATER)


VOID = ruling().adjustment


def test_the_player_ends_with_the_stake_or_with_nothing():
    assert (VOID.reason, VOID.corrects, VOID.sequence) == ("voided", RIGHT.event_id, 1)
    assert credit(RIGHT) + int(VOID.amount_minor) == STAKE
    taken = ruling(request=Request(Scope(), payouts_only=True)).adjustment
    assert int(taken.amount_minor) == -credit(RIGHT)


def test_what_was_paid_includes_earlier_adjustments():
    void = ruling(paid(-30), told=[adjustment_for(paid(-30))]).adjustment
    assert (void.sequence, void.amount_minor) == (2, VOID.amount_minor)
    assert int(ruling(paid(-30)).adjustment.amount_minor) == int(VOID.amount_minor) + 30


@pytest.mark.parametrize("payouts_only", [False, True])
def test_a_bet_is_voided_once(payouts_only):
    again = ruling(request=Request(Scope(), payouts_only=payouts_only), told=[VOID])
    assert (again.status, again.adjustment) == (Eligibility.VOIDED_BEFORE, None)
    assert ruling(told=[VOID], adjustment_rows=[]).status is Eligibility.VOIDED_BEFORE


def test_an_interrupted_void_is_announced_as_it_was_recorded():
    recorded = replace(VOID, adjusted_at=NOW)
    assert ruling(adjustment_rows=[recorded])[-2:] == (recorded, True)


@pytest.mark.parametrize(
    "accounts",
    [
        {"row": replace(RIGHT, stake_minor="1000000")},
        {"row": None},
        {"events": []},
        {"events": [RIGHT, RIGHT]},
        {"adjustment_rows": [replace(VOID, amount_minor="1000000")]},
        {"adjustment_rows": [adjustment_for(paid(-30))]},
    ],
)
def test_nothing_is_sent_on_the_ledgers_word_alone(accounts):
    assert ruling(**accounts)[1:4] == (Eligibility.UNPROVEN, 0, None)


def test_only_the_chosen_settled_bets_are_voided_and_times_are_exact():
    tick = timedelta(microseconds=1)
    assert ruling(REFUND) is None
    assert ruling(request=Request(Scope(since=NOW, until=NOW + tick)))
    for scope in (Scope(since=NOW + tick), Scope(until=NOW), Scope(player_id="another")):
        assert ruling(request=Request(scope)) is None
    assert ruling(request=Request(Scope(), frozenset(["another"]))) is None


@pytest.mark.parametrize("payout", [RIGHT, paid(-30), paid(30)])
def test_a_replay_leaves_a_voided_bet_alone_whatever_it_was_paid(payout):
    void = [ruling(payout).adjustment]
    mend = judge(payout, [payout], adjustment_rows=void, adjustment_events=void, claw_back=True)
    assert (found(mend), writes(mend)) == ([], {})


def test_a_replay_restores_an_announced_void_and_sends_none_of_its_own():
    assert writes(judge(RIGHT, [RIGHT], adjustment_events=[VOID])) == {"adjustment_rows": [VOID]}
    forged = judge(RIGHT, [RIGHT], adjustment_rows=[VOID])
    assert writes(forged) == {"quarantine_adjustments": [HERE]}


def test_a_void_whose_events_have_expired_must_still_add_up():
    assert found(judge(RIGHT, adjustment_rows=[VOID], **EXPIRED)) == []
    raised = [replace(VOID, amount_minor="1000000")]
    assert found(judge(RIGHT, adjustment_rows=raised, **EXPIRED)) == [("cannot_tell", 0, False)]
