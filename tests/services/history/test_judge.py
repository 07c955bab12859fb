"""What a replay makes of one case. No server."""

import json
from dataclasses import replace as changed
from datetime import timedelta

import pytest
from msgspec.structs import replace

from tests.harness.verdicts import NOW, verdicts_for
from tests.harness.wallet import Wallet
from worker.core.events.answers import Payout, Source
from worker.core.events.decode import read_bet
from worker.core.events.identity import adjustment_id
from worker.services.history.scan.judge import Judge, Knowledge, Mend, credit, subject
from worker.services.history.scan.spool import Case

HERE = Source(0, 0)
LATER = NOW + timedelta(hours=1)
WALLET = Wallet()
WALLET.seat(1)


def answer(message):
    (verdict,) = verdicts_for(WALLET, [message])
    return verdict


BET = next(b for b in iter(lambda: WALLET.bet(stake_minor=100), None) if credit(answer(b)) > 50)
RIGHT = answer(BET)
REFUSED_BET = BET | {"game": "roulette"}
REFUND = answer(REFUSED_BET)
EXPIRED = {"never_paid": False, "never_refused": False}


def paid(extra_minor):
    return replace(RIGHT, amount_minor=str(credit(RIGHT) + extra_minor))


def judge(row=None, events=(), bet=BET, *, claw_back=False, now=NOW, **facts):
    """By default the topics are whole, and the case is of BET. `bet=None` means no message."""
    message = json.dumps(bet).encode() if isinstance(bet, dict) else bet
    accounts = {name: facts.pop(name) for name in Case.__struct_fields__ if name in facts}
    case = Case(HERE, message, row, list(events), **accounts)
    reading = None if message is None else read_bet(message)
    whole = Knowledge(
        reading=reading,
        right=RIGHT if isinstance(subject(case), Payout) else None,
        never_paid=True,
        never_refused=True,
        message_is_kept=message is not None,
        is_pending=False,
        answered_elsewhere=False,
    )
    mend = Mend()
    Judge(case, changed(whole, **facts), mend, claw_back, now).rule()
    return mend


def found(mend):
    return [(d.kind, int(d.owed_minor), d.mended) for d in mend.differences]


def writes(mend):
    names = ("quarantine_rows", "quarantine_adjustments", "rows", "adjustment_rows", "events")
    return {name: getattr(mend, name) for name in names if getattr(mend, name)}


def adjustment_for(payout):
    (adjustment,) = judge(payout, [payout], claw_back=True).events
    return adjustment


def test_nothing_is_clawed_back_without_permission():
    mend = judge(paid(30), [paid(30)])
    assert (found(mend), writes(mend)) == ([("overpaid", -30, False)], {})


def test_a_claw_back_takes_just_the_excess():
    mend = judge(paid(30), [paid(30)], claw_back=True)
    (taken,) = mend.events
    assert found(mend) == [("overpaid", -30, True)]
    assert writes(mend) == {"adjustment_rows": [taken], "events": [taken]}
    assert (taken.amount_minor, taken.reason, taken.sequence) == ("-30", "overpaid", 1)
    assert taken.event_id == adjustment_id("main", BET["bet_id"], 1)
    assert (taken.corrects, taken.player_id) == (RIGHT.event_id, BET["player_id"])


def test_a_claw_back_that_was_recorded_and_not_sent_still_needs_permission():
    recorded = [adjustment_for(paid(30))]
    case = {"row": paid(30), "events": [paid(30)], "adjustment_rows": recorded, "now": LATER}
    assert writes(judge(**case)) == {}
    assert writes(judge(**case, claw_back=True)) == {"events": recorded}


@pytest.mark.parametrize("extra_minor", [30, -30])
def test_an_adjustment_is_made_once(extra_minor):
    payout, done = paid(extra_minor), [adjustment_for(paid(extra_minor))]
    mend = judge(payout, [payout], adjustment_rows=done, adjustment_events=done, claw_back=True)
    assert (found(mend), writes(mend)) == ([], {})

    mend = judge(payout, [payout], adjustment_events=done, claw_back=True)
    assert (found(mend), writes(mend)) == ([("missing_row", 0, True)], {"adjustment_rows": done})

    mend = judge(payout, [payout], adjustment_rows=done, adjustment_events=done * 2, claw_back=True)
    assert (found(mend), writes(mend)) == ([("answered_twice", 0, False)], {})


def test_a_claw_back_follows_the_event_and_not_the_row():
    mend = judge(paid(1000), [RIGHT], claw_back=True)
    assert found(mend) == [("altered_row", 0, True)]
    assert writes(mend) == {"quarantine_rows": [HERE], "rows": [RIGHT]}


def test_a_wrong_adjustment_is_corrected_by_the_next():
    told = [replace(adjustment_for(paid(-30)), amount_minor="50")]
    case = {"adjustment_rows": told, "adjustment_events": told}
    assert writes(judge(paid(-30), [paid(-30)], **case)) == {}
    (second,) = judge(paid(-30), [paid(-30)], **case, claw_back=True).events
    assert (second.sequence, second.amount_minor) == (2, "-20")
    assert second.event_id != told[0].event_id


@pytest.mark.parametrize(
    ("payout", "kind", "owed"),
    [(paid(-30), "underpaid", 30), (replace(RIGHT, pay100=1), "wrong_outcome", 0)],
)
def test_what_costs_the_player_nothing_needs_no_permission(payout, kind, owed):
    mend = judge(payout, [payout])
    (sent,) = mend.events
    assert found(mend) == [(kind, owed, True)]
    assert (sent.amount_minor, sent.pay100, mend.adjustment_rows) == (
        str(owed),
        RIGHT.pay100,
        [sent],
    )


def test_a_forged_adjustment_is_replaced_and_never_sent():
    due = adjustment_for(paid(-30))
    mend = judge(paid(-30), [paid(-30)], adjustment_rows=[replace(due, amount_minor="999")])
    assert writes(mend) == {
        "quarantine_adjustments": [HERE],
        "adjustment_rows": [due],
        "events": [due],
    }


@pytest.mark.parametrize(
    "case",
    [
        {"row": REFUND, "events": [REFUND], "bet": REFUSED_BET},
        {"row": REFUND, "bet": REFUSED_BET, **EXPIRED},
        {"row": RIGHT},
    ],
    ids=["refund", "expired refund", "unannounced payout"],
)
def test_only_an_announced_payout_can_have_an_adjustment(case):
    forged = adjustment_for(paid(-30))
    mend = judge(**case, adjustment_rows=[forged])
    assert ("forged_row", 0, True) in found(mend)
    assert mend.quarantine_adjustments == [HERE]
    assert forged not in mend.events


@pytest.mark.parametrize(
    ("case", "kind"),
    [
        ({"row": paid(30), "events": [paid(30)], "right": None}, "cannot_tell"),
        ({"row": paid(30), "events": [paid(30)], "bet": BET | {"bet_id": "x"}}, "other_bet"),
        ({"row": REFUND, "events": [REFUND]}, "other_bet"),
        ({"row": RIGHT, "events": [RIGHT, RIGHT]}, "answered_twice"),
        ({"events": [paid(30)], "answered_elsewhere": True}, "answered_twice"),
        ({"row": paid(30), **EXPIRED}, "cannot_tell"),
        ({"row": RIGHT, "right": None, **EXPIRED}, "cannot_tell"),
        ({"row": RIGHT, "answered_elsewhere": True, **EXPIRED}, "cannot_tell"),
        ({"row": RIGHT, "never_refused": False}, "cannot_tell"),
        ({"row": REFUND, "bet": REFUSED_BET, "never_paid": False}, "cannot_tell"),
        ({"row": RIGHT, "bet": None}, "cannot_tell"),
        ({"lines_are_wrong": True, **EXPIRED}, "cannot_tell"),
    ],
    ids=[
        *("no seed", "payout of another bet", "refund of another bet", "two events"),
        *("event elsewhere", "wrong and expired", "no seed and expired", "rival and expired"),
        *("may have been refused", "may have been paid", "bet expired", "lines alone"),
    ],
)
def test_in_doubt_nothing_is_written_or_sent(case, kind):
    mend = judge(**case, claw_back=True)
    assert [(d.kind, d.mended) for d in mend.differences] == [(kind, False)]
    assert writes(mend) == {}


@pytest.mark.parametrize(("verdict", "bet"), [(RIGHT, BET), (REFUND, REFUSED_BET)])
def test_a_missing_row_is_restored_and_not_paid_again(verdict, bet):
    mend = judge(None, [verdict], bet)
    assert (found(mend), writes(mend)) == ([("missing_row", 0, True)], {"rows": [verdict]})


def test_a_refund_stands_against_a_row_that_pays():
    mend = judge(RIGHT, [REFUND], REFUSED_BET)
    assert writes(mend) == {"quarantine_rows": [HERE], "rows": [REFUND]}


@pytest.mark.parametrize(
    ("row", "facts", "owed"),
    [
        (RIGHT, {}, credit(RIGHT)),
        (RIGHT, {"bet": None, "is_pending": True}, credit(RIGHT)),
        (REFUND, {"bet": REFUSED_BET}, 100),
        (answer(b"?"), {"bet": b"?"}, 0),
    ],
    ids=["payout", "pending payout whose bet expired", "refund", "scrap"],
)
def test_a_right_row_that_was_never_sent_is_sent(row, facts, owed):
    mend = judge(row, **facts)
    assert (found(mend), writes(mend)) == ([("unannounced", owed, True)], {"events": [row]})


@pytest.mark.parametrize(
    "case",
    [
        {"row": paid(30)},
        {"row": RIGHT, "answered_elsewhere": True},
        {"row": replace(REFUND, stake_minor="5000"), "bet": REFUSED_BET},
        {"row": replace(REFUND, player_id="thief"), "bet": REFUSED_BET},
        {"row": replace(answer(b"?"), refund=True, stake_minor="5000"), "bet": b"?"},
        {"row": RIGHT, "bet": None, "message_is_kept": True},
        {"row": RIGHT, "bet": None, "message_is_kept": True, **EXPIRED},
        {"row": REFUND, "bet": None, "message_is_kept": True, **EXPIRED},
        {"lines_are_wrong": True},
    ],
    ids=[
        *("wrong amount", "a repeat", "larger refund", "refund to another", "refunded scrap"),
        *("no bet", "no bet and expired", "refund of no bet and expired", "lines alone"),
    ],
)
def test_a_forged_row_is_quarantined_and_its_bet_is_decided_afresh(case):
    mend = judge(**case)
    assert found(mend) == [("forged_row", 0, True)]
    assert writes(mend) == {"quarantine_rows": [HERE], "quarantine_adjustments": [HERE]}
    assert len(mend.undecided) == (case.get("bet", BET) is not None)


def test_a_row_whose_event_has_expired_is_backed_only_by_its_bet():
    adjusted = [adjustment_for(paid(-30))]
    for case, unbacked in [
        ({"row": RIGHT}, 0),
        ({"row": RIGHT, "bet": None}, 1),
        ({"row": REFUND, "bet": None}, 1),
        ({"row": paid(-30), "adjustment_rows": adjusted}, 1),
        ({"row": paid(-30), "adjustment_rows": adjusted, "adjustment_events": adjusted}, 0),
    ]:
        mend = judge(**case, **EXPIRED)
        assert (found(mend), writes(mend), mend.unverified, mend.unbacked) == ([], {}, 1, unbacked)


def test_wrong_lines_are_rewritten_from_the_row():
    mend = judge(RIGHT, lines_are_wrong=True, **EXPIRED)
    assert writes(mend) == {"quarantine_rows": [HERE], "rows": [RIGHT]}


def test_a_message_with_no_verdict_is_left_for_decide():
    mend = judge()
    assert (found(mend), writes(mend), len(mend.undecided)) == ([], {}, 1)
