"""Holds a history's tickets against the promise: one payout or one refund, of the right amount.

The traffic's tickets have ids of their own, and never change when they are sent again.
"""

from collections import Counter, defaultdict

from tests.faults import prizes
from tests.faults.controls import refusals

TICKET_PREFIX = "ticket-"
_ECHOED = ("wallet_id", "player_id", "game", "currency", "draw_id")


def is_about_a_ticket(message):
    """Takes a parsed message or an event. A pay order is one too."""
    return bool(message) and ("fairsettle" in message or _is_tickets_id(message["bet_id"]))


def _is_tickets_id(bet_id):
    return (bet_id or "").startswith(TICKET_PREFIX)


def check_draws(history, messages):
    """Yields each anomaly's kind and an example. `messages` are parsed, by their places."""
    sent = defaultdict(list)
    for message in messages.values():
        if "fairsettle" not in message:
            sent[message["bet_id"]].append(message)
    answers = [e for e in history.payouts + history.rejections if is_about_a_ticket(e.body)]
    for kind, events in (("answers", [e.body for e in answers]), ("accepted", history.accepted)):
        counts = Counter(event["bet_id"] for event in events)
        yield from (("twice", (kind, name)) for name, count in counts.items() if count > 1)
        yield from (("answer without a bet", name) for name in counts.keys() - sent.keys())
    verdicts = {event.body["bet_id"]: event.body for event in answers}
    yield from (("lost", name) for name in sent.keys() - verdicts.keys())

    values = Counter(key for key, _ in set(history.draw_records))
    yield from (("draw changed", key) for key, count in values.items() if count > 1)
    yield from (("pot broken", fault) for fault in prizes.check_pots(history.draw_records))
    draws, sold = prizes.latest_draws(history.draw_records), defaultdict(list)
    for ticket in sorted(history.accepted, key=lambda ticket: ticket["nonce"]):
        sold[ticket["draw_id"]].append(ticket)
        if not any(_is_its_message(ticket, message) for message in sent[ticket["bet_id"]]):
            yield "settled without right", ticket["bet_id"]
    for draw_id in draws.keys() | sold.keys():
        yield from _draw(history, draws.get(draw_id, {}), sold[draw_id], verdicts)

    accepted = {ticket["bet_id"] for ticket in history.accepted}
    for event in answers:
        if (name := event.body["bet_id"]) not in accepted:
            message = messages.get(_place(event.body), {})
            if not _is_justified(history, event, message, draws, sold):
                yield "refused without cause", name
    yield from _totals(history, draws.values())


def _place(event):
    source = event["source"]
    return source["partition"], source.get("epoch", 0), source["offset"]


def _is_its_message(ticket, message):
    return (
        message.get("type") != "cancel"
        and all(ticket[name] == message[name] for name in (*_ECHOED, "client_seed"))
        and int(ticket["stake_minor"]) == message["stake_minor"]
        and ticket.get("picks") == message.get("picks")
        and len(ticket.get("cards", [0])) == message.get("cards", 1)
    )


def _draw(history, draw, tickets, verdicts):
    """Every accepted ticket is paid by the plain draw, or refunded if the draw was cancelled."""
    if not draw.get("finished_at"):
        yield "draw unfinished", draw.get("draw_id")
        return
    if draw["state"] == "cancelled":
        right = [{"reason": "draw_cancelled", "refund": True}] * len(tickets)
    else:
        signature = history.signature(draw["beacon"]["round"])
        played = prizes.play(draw, signature, tickets)
        right = [{"type": "payout", "amount_minor": str(amount)} for amount in played.amounts]
        paid = sum(int(verdicts.get(t["bet_id"], {}).get("amount_minor", 0)) for t in tickets)
        yield from (("wrong", fault) for fault in prizes.check_books(draw, played, tickets, paid))
    for ticket, fields in zip(tickets, right, strict=True):
        echoed = {name: ticket[name] for name in (*_ECHOED, "stake_minor", "nonce")}
        if not verdicts.get(ticket["bet_id"], {}).items() >= (echoed | fields).items():
            yield "wrong", ticket["bet_id"]


def _is_justified(history, event, message, draws, sold):
    """Whether a ticket that was never accepted had its refund for a true reason."""
    reason = event.body.get("reason")
    if not event.body.get("refund") or message.get("bet_id") != event.body["bet_id"]:
        return False
    if message.get("type") == "cancel":
        return reason == "cancelled"
    if reason == "draw_cancelled":
        return draws.get(message["draw_id"], {}).get("state") == "cancelled"
    if reason != "draw_closed":
        return reason in refusals(history, message, event.body["rejected_at"])[0]
    # A sale has one beginning and one end. A replay refunds whatever the workers skipped.
    place = _place(event.body)
    beside = [other for other in map(_place, sold[message["draw_id"]]) if other[0] == place[0]]
    return event.late or not beside or not min(beside) < place < max(beside)


def _totals(history, draws):
    totals = defaultdict(lambda: (0, 0, 0))
    for draw in draws:
        if draw["state"] == "settled" and (sales := int(draw["sales_minor"])):
            own = draw["ticket_count"], sales, int(draw["prizes_minor"])
            totals[draw["game"]] = tuple(map(sum, zip(totals[draw["game"]], own, strict=True)))
    stored = {game.removesuffix("@draws"): tuple(sums) for game, *sums in history.draw_total_rows}
    if stored != totals:
        yield "totals differ", (stored, dict(totals))
