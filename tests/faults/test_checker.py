"""The checker, on a made-up history that is spoiled in one way at a time."""

import json
from collections import Counter
from copy import deepcopy
from datetime import datetime
from pathlib import Path

import pytest

from tests.faults.checker import ADJUSTMENT_COLUMNS, PAYOUT_COLUMNS, REJECTION_COLUMNS, check
from tests.faults.derive import derive
from tests.faults.history import Event, History
from tests.harness.verdicts import verdicts_for
from tests.harness.wallet import Wallet, cancel_of, on_contract_2
from worker.core.events.answers import encode_event

EARLIER, LATER = "2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z"


@pytest.fixture
def history():
    wallet = Wallet()
    wallet.seat(2)
    bets = [wallet.bet(stake_minor=100, currency="EUR") for _ in range(12)]
    odd = [bets[0], bets[1] | {"stake_minor": 7}, bets[2] | {"bet_id": "x"}, wallet.bet(game="no")]
    bets[7] = on_contract_2(bets[7], funding="free", metadata={"a": 1}, expires_at=LATER)
    cancelled = wallet.bet()
    odd += [cancel_of(cancelled), cancelled, cancel_of(bets[0])]
    odd.append(on_contract_2(wallet.bet(), funding="cash", expires_at=EARLIER))
    messages = [*(json.dumps(bet).encode() for bet in bets + odd), b"?"]
    history = History({(0, 0, offset): m for offset, m in enumerate(messages)}, wallet.seeds)
    sums = Counter()
    for verdict in verdicts_for(wallet, messages):
        body = json.loads(encode_event(verdict))
        event = Event(0, body["player_id"] and body["player_id"].encode(), body)
        place = (0, 0, verdict.source.offset)
        if body["type"] == "payout":
            history.payouts.append(event)
            history.settlement_rows.append((*place, *map(body.get, PAYOUT_COLUMNS)))
            lines = body["outcome"]["lines"]
            history.line_rows += [(*place, "main", body["bet_id"], line) for line in lines]
            sums[len(lines), int(body["amount_minor"])] += 1
        else:
            history.rejections.append(event)
            history.rejection_rows.append((*place, *map(body.get, REJECTION_COLUMNS)))
            history.rejection_total_rows.append((body["reason"], 1))
    history.total_rows = [
        ("main", "bingo75.v1", "EUR", 0, lines, n, 100 * n, amount * n)
        for (lines, amount), n in sums.items()
    ]
    return history


def refund_of(history, payout, reason):
    body = history.rejections[1].body | {"reason": reason}
    names = ("bet_id", "player_id", "source")
    return payout._replace(body=body | {name: payout.body[name] for name in names})


def pay_the_message_at(history, offset):
    bet = json.loads(history.messages[0, 0, offset])
    payout = deepcopy(history.payouts[0])
    source = {"partition": 0, "offset": offset}
    payout.body.update(bet, stake_minor=str(bet["stake_minor"]), source=source)
    history.payouts.append(payout)


def control(history, action, after, at=EARLIER, returned=EARLIER, **subject):
    times = {"at": datetime.fromisoformat(at), "returned": datetime.fromisoformat(returned)}
    history.controls.append({"action": action, "subject": subject, "after": after} | times)


def limit(**bounds):
    return {f"{name}_minor": bounds.get(name) for name in ("min_stake", "max_stake", "max_win")}


AGAINST = "settled against a control"
SPOILERS = [
    (AGAINST, lambda h: control(h, "games close", {"closed": True}, game="bingo75.v1")),
    (AGAINST, lambda h: control(h, "limits set", limit(max_stake="99"), currency="EUR")),
    (AGAINST, lambda h: control(h, "limits set", limit(max_win="49999"), currency="EUR")),
    (AGAINST, lambda h: control(h, "limits currencies", {"currencies": ["JPY"]}, wallet_id=None)),
    (
        "refused without cause",
        lambda h: h.rejections.append(refund_of(h, h.payouts.pop(5), "game_disabled")),
    ),
    ("lost", lambda h: h.payouts.pop(3)),
    ("lost", lambda h: h.rejections.pop()),
    ("lost", lambda h: h.rejections.pop(0)),
    ("twice", lambda h: h.payouts.append(h.payouts[-1])),
    ("twice", lambda h: h.rejections.append(h.rejections[-1])),
    ("twice", lambda h: pay_the_message_at(h, 12)),
    ("nonce settled twice", lambda h: pay_the_message_at(h, 14)),
    ("settled without right", lambda h: pay_the_message_at(h, 15)),
    ("settled without right", lambda h: h.payouts[0].body.update(currency="JPY")),
    (
        "paid and refunded",
        lambda h: h.rejections.append(refund_of(h, h.payouts[0], "nonce_reused")),
    ),
    (
        "refused without cause",
        lambda h: h.rejections.append(refund_of(h, h.payouts.pop(5), "unknown_seed")),
    ),
    ("settled without right", lambda h: h.payouts[7].body.update(settled_at="2027-01-01T00:00Z")),
    ("paid and refunded", lambda h: pay_the_message_at(h, 17)),
    ("paid and refunded", lambda h: h.rejections.append(refund_of(h, h.payouts[0], "cancelled"))),
    ("refused without cause", lambda h: h.rejections[-2].body.update(rejected_at=EARLIER)),
    ("refused without cause", lambda h: h.rejections[1].body.update(reason="cancelled")),
    ("not echoed", lambda h: h.payouts[7].body.pop("metadata")),
    ("not echoed", lambda h: h.payouts[6].body.update(funding="free")),
    ("answer without a bet", lambda h: h.messages.pop((0, 0, 4))),
    ("wrong", lambda h: h.payouts[0].body.update(amount_minor="1")),
    ("wrong", lambda h: h.payouts[0].body["outcome"]["balls"].reverse()),
    ("wrong", lambda h: h.rejections[0].body.update(refund=True)),
    (
        "settled on a revealed seed",
        lambda h: h.revealed.update(dict.fromkeys(h.seeds, "2026-01-01T00:00:00Z")),
    ),
    ("out of order", lambda h: h.payouts.reverse()),
    ("out of order", lambda h: h.payouts[0].body["source"].update(offset=12)),
    ("misrouted", lambda h: h.payouts.append(h.payouts.pop()._replace(partition=1))),
    ("misrouted", lambda h: h.payouts.append(h.payouts.pop()._replace(key=None))),
    ("rows differ", lambda h: h.settlement_rows.pop()),
    ("rows differ", lambda h: h.rejection_rows.append(h.rejection_rows[0])),
    ("lines differ", lambda h: h.line_rows.pop()),
    ("totals differ", lambda h: h.total_rows.append((*h.total_rows.pop()[:-1], 1))),
    ("totals differ", lambda h: h.rejection_total_rows.pop()),
]


@pytest.mark.parametrize(("kind", "spoil"), SPOILERS, ids=[kind for kind, _ in SPOILERS])
def test_a_spoiled_history_is_caught(history, kind, spoil):
    assert check(history) == {}
    spoil(history)
    assert kind in check(history)


def test_a_control_need_not_bind_until_its_command_has_returned(history):
    control(history, "games close", {"closed": True}, returned=LATER, game="bingo75.v1")
    control(history, "games close", {"closed": True}, LATER, LATER, game="bingo75.v1")
    assert check(history) == {}


@pytest.fixture
def mended(history):
    """The first bet was paid 5 too much, and the second was announced last, by a replay."""
    payout = history.payouts[0]
    right = deepcopy(payout.body)
    payout.body["amount_minor"] = str(int(right["amount_minor"]) + 5)
    history.settlement_rows[0] = (0, 0, 0, *map(payout.body.get, PAYOUT_COLUMNS))
    body = right | {"type": "adjustment", "event_id": "a-1", "corrects": right["event_id"]}
    body |= {"sequence": 1, "reason": "overpaid", "amount_minor": "-5"}
    history.adjustments.append(payout._replace(body=body, late=True))
    history.adjustment_rows.append((0, 0, 0, *map(body.get, ADJUSTMENT_COLUMNS)))
    history.payouts.append(history.payouts.pop(1)._replace(late=True))
    return history


def adjust_again(history, **changes):
    first = history.adjustments[0]
    history.adjustments.append(first._replace(body=first.body | changes))


def alter_last(events, **changes):
    events.append(events.pop()._replace(**changes))


MENDED_SPOILERS = [
    ("wrong", lambda h: h.adjustments.pop()),
    ("wrong", lambda h: h.adjustments[0].body.update(amount_minor="5")),
    ("wrong", lambda h: h.adjustments[0].body["outcome"]["balls"].reverse()),
    ("wrong", lambda h: adjust_again(h, event_id="a-2", sequence=2)),
    ("wrong", lambda h: adjust_again(h, event_id="a-2", sequence=2, reason="voided")),
    ("twice", adjust_again),
    ("twice", lambda h: h.adjustments[0].body.update(event_id=h.payouts[0].body["event_id"])),
    ("twice", lambda h: h.payouts.append(h.payouts[0]._replace(late=True))),
    (
        "adjusted without cause",
        lambda h: adjust_again(h, event_id="a-2", sequence=2, amount_minor="0"),
    ),
    (
        "adjusted without a payout",
        lambda h: adjust_again(h, event_id="a-2", corrects=h.rejections[1].body["event_id"]),
    ),
    ("adjusted without a payout", lambda h: h.adjustments[0].body.update(currency="JPY")),
    ("out of order", lambda h: h.adjustments[0].body.update(sequence=2)),
    ("out of order", lambda h: alter_last(h.payouts, late=False)),
    ("unmarked", lambda h: alter_last(h.adjustments, late=False)),
    ("misrouted", lambda h: alter_last(h.adjustments, partition=1)),
    ("misrouted", lambda h: alter_last(h.payouts, key=None)),
    ("rows differ", lambda h: h.adjustment_rows.pop()),
    ("totals differ", lambda h: h.adjustments.pop()),
]


@pytest.mark.parametrize(("kind", "spoil"), MENDED_SPOILERS, ids=[k for k, _ in MENDED_SPOILERS])
def test_a_spoiled_mend_is_caught(mended, kind, spoil):
    assert check(mended) == {}
    spoil(mended)
    assert kind in check(mended)


def test_a_conflict_is_owed(history):
    """The message at offset 13 conflicts with the bet at offset 1."""
    assert check(history) == {}
    for answers in (history.rejections, history.rejection_rows, history.rejection_total_rows):
        answers.pop(0)
    assert check(history).keys() == {"lost"}


def test_the_checkers_derivation_gives_the_reference_rounds():
    for line in (Path(__file__).parents[1] / "data/bingo-rounds.jsonl").read_text().splitlines():
        known = json.loads(line)
        outcome = {part: known[part] for part in ("card", "balls", "lines")}
        assert derive(known["server_seed"], known) == (outcome, known["pay100"])
