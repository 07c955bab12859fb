"""The checker of tickets, on a made-up hall that is spoiled in one way at a time."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from tests.core.draws.pure import CLOSES, SIGNATURE, called, offer, opened, paid, ticket
from tests.faults.draw_checker import check_draws
from tests.faults.history import Event, History
from worker.core.events.answers import encode_event

MESSAGES = {(0, 0, n): ticket(n, bet_id=f"ticket-{n}", cards=2) for n in range(6)}


@pytest.fixture
def history():
    on_sale = opened()
    sold, _ = offer(on_sale, MESSAGES.values())
    result = called(on_sale, sold)
    draw = replace(result.draw, finished_at=CLOSES)
    history = History({}, {}, signature=lambda _: SIGNATURE)
    history.accepted = [json.loads(encode_event(each.ticket)) for each in sold]
    history.payouts = [Event(0, b"", json.loads(encode_event(v))) for v in paid(sold, result)]
    history.draw_records = [("draw/d/3", msgspec.json.encode(draw).decode())]
    history.draw_total_rows = [("hall90.v1", 6, 300, int(draw.prizes_minor))]
    return history


def change_draw(history, **changes):
    key, value = history.draw_records.pop()
    history.draw_records.append((key, json.dumps(json.loads(value) | changes)))


def refund_a_ticket_in_mid_sale(history):
    accepted = history.accepted.pop(2)
    refund = {"reason": "draw_closed", "refund": True, "source": accepted["source"]}
    history.payouts[2].body.update(refund)


SPOILERS = [
    ("lost", lambda h: h.payouts.pop()),
    ("twice", lambda h: h.payouts.append(h.payouts[0])),
    ("twice", lambda h: h.accepted.append(h.accepted[0])),
    ("wrong", lambda h: h.payouts[0].body.update(amount_minor="1")),
    ("wrong", lambda h: h.payouts[0].body.update(player_id="another")),
    ("wrong", lambda h: change_draw(h, house_minor="0")),
    ("wrong", lambda h: change_draw(h, balls=[1, 2, 3])),
    ("wrong", lambda h: change_draw(h, state="cancelled")),
    ("answer without a bet", lambda h: h.payouts[0].body.update(bet_id="ticket-99")),
    ("settled without right", lambda h: h.accepted[0].update(client_seed="another")),
    ("refused without cause", refund_a_ticket_in_mid_sale),
    ("draw unfinished", lambda h: change_draw(h, finished_at=None)),
    ("draw changed", lambda h: h.draw_records.append(("draw/d/3", h.draw_records[0][1] + " "))),
    ("totals differ", lambda h: h.draw_total_rows.clear()),
]


def test_an_honest_hall_passes(history):
    assert list(check_draws(history, MESSAGES)) == []


@pytest.mark.parametrize(("kind", "spoil"), SPOILERS)
def test_a_spoiled_hall_is_caught(history, kind, spoil):
    spoil(history)
    assert kind in dict(check_draws(history, MESSAGES))
