"""What the tests of shared draws do to a site, and ask of it."""

import json
from collections import Counter

from tests.core.draws import plain
from worker.local.process import holds_within

PRICE = 25


def open_draw(site, game="hall90.v1", closes_in="10m", *, options=(), **settings):
    terms = ("--game", game, "--currency", "EUR", "--price", PRICE, "--closes-in", closes_in)
    return site.ask("draws", "open", *terms, *options, **settings)


def ticket(draw, number, **changes):
    own = {"cards": 1 + number % 3} if not draw["game"].startswith("keno") else {}
    return {
        **{"contract": 2, "wallet_id": "other" if number % 2 else "main"},
        **{"bet_id": f"{draw['draw_id']}/{number}", "player_id": f"p-{number}"},
        **{"game": draw["game"], "currency": "EUR", "draw_id": draw["draw_id"]},
        **{"client_seed": f"chosen-{number}", "stake_minor": PRICE * own.get("cards", 1)},
        **(own or {"picks": [1 + (number * 7 + n * 11) % 80 for n in range(1 + number % 3)]}),
    } | changes


def buy(site, draw, count=6, first=0):
    tickets = site.place([ticket(draw, number) for number in range(first, first + count)])
    site.drain()
    return tickets


def show(site, draw):
    return site.ask("draws", "show", draw["draw_id"])


def await_step(site, draw, step):
    query = "SELECT FROM draws WHERE draw_id = $1 AND step >= $2"
    assert holds_within(120, lambda: site.sql(query, draw["draw_id"], step))
    return show(site, draw)


def await_finish(site, draw):
    return await_step(site, draw, 3)


def keep_unfinished(site):
    """From now on a draw's tickets are paid, and it never says so."""
    site.script(
        "CREATE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';"
        "CREATE TRIGGER no BEFORE INSERT ON draw_records FOR EACH ROW "
        'WHEN (NEW.value LIKE \'%"finished_at":"%\') EXECUTE FUNCTION no()'
    )


def play(site, game="hall90.v1", count=6):
    """Returns a finished draw's record, and its tickets. A worker must be running."""
    tickets = buy(site, draw := open_draw(site, game), count)
    site.ask("draws", "close", draw["draw_id"])
    return await_finish(site, draw), tickets


def of_draw(events, draw):
    return [event for event in events if event.get("draw_id") == draw["draw_id"]]


def accepted(site, draw):
    return sorted(of_draw(site.events(site.topics.accepted), draw), key=lambda t: t["nonce"])


def assert_paid_rightly(site, record, tickets, hall=None):
    """Each ticket has one answer, and the accepted ones have what the plain draw gives them."""
    sold, payouts = accepted(site, record), of_draw(site.payouts(), record)
    refunds = [r for r in of_draw(site.rejections(), record) if r["refund"]]
    answers = Counter(event["bet_id"] for event in payouts + refunds)
    assert answers == Counter({each["bet_id"] for each in tickets})

    signature = record["beacon"]["signature"] if record["beacon"] else ""
    seeds, pot, cap = (
        (record["server_seed"], signature),
        record["jackpot"],
        record["prize_cap_minor"],
    )
    before = after = int(pot["before_minor"]) if pot else 0
    if hall:
        balls, amounts, after = plain.play_hall(hall, *seeds, sold, before)
    else:
        balls, amounts = plain.play(record["game"], *seeds, sold, cap and int(cap))
    assert after == (int(pot["after_minor"]) if pot else 0)
    paid = {p["bet_id"]: (int(p["amount_minor"]), p["outcome"]["balls"]) for p in payouts}
    assert paid == {t["bet_id"]: (amount, balls) for t, amount in zip(sold, amounts, strict=True)}
    sales = sum(int(t["stake_minor"]) for t in sold)
    assert (
        sum(amounts) + int(record["house_minor"]) + after - before
        == int(record["sales_minor"])
        == sales
    )
    assert plain.sha256(record["server_seed"]) == record["commitment"]


def verify(site, record, *options, expect=0):
    path = site.directory / "draw.json"
    path.write_text(json.dumps(record))
    return site.ask("verify", "--draw", path, *options, expect=expect)
