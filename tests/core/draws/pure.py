"""Sells, calls and pays a draw with the worker's pure rules, on a real beacon round."""

import json
from datetime import timedelta

from msgspec.structs import asdict, replace

from worker.core.draws.beacon import QUICKNET, Beacon
from worker.core.draws.decide import DrawFacts, OnSale, decide_all, entry_of
from worker.core.draws.public import PublicRecord
from worker.core.draws.record import Draw, State
from worker.core.draws.result import Result, close, settle
from worker.core.events.answers import Source
from worker.core.events.pay_orders import write_pay_order
from worker.core.events.seeds import Seed
from worker.core.fair.draw import commitment
from worker.core.games.catalog import builtin_games, builtin_rules
from worker.core.settlement.facts import Facts, receive
from worker.core.settlement.rules import Rules

ALL = builtin_rules()
RULES = Rules(builtin_games())
SEED = "5e" * 32
ROUND, SIGNATURE = (
    27798178,
    "b18fa6dc92304844fc4e868d708953e6b628b3f88d4381249d32264df1bfe5bc"
    "20aa0905e57fe54063010881767fd56d",
)
LATER_ROUND, LATER_SIGNATURE = (
    27800557,
    "918678a693b86bc04d7905ffa214894efa1c4537afe46d11d696878043189929"
    "7904f95d5207b1819ff958b26ea37781",
)
CLOSES = QUICKNET.due_at(ROUND) - timedelta(seconds=30)
NOW = CLOSES - timedelta(seconds=5)


def opened(game="hall90.v1", price="25", **changes):
    """`game` is a built-in game's id, or any rules."""
    rules = ALL.get(game, game)
    draw = Draw(
        **{"draw_id": "d", "state": State.OPEN, "game": rules.id, "fingerprint": rules.fingerprint},
        **{"currency": "EUR", "price_minor": price, "commitment": commitment(SEED)},
        **{"beacon": Beacon(QUICKNET, ROUND), "opened_at": NOW, "closes_at": CLOSES},
    )
    return OnSale(replace(draw, **changes), rules, 0)


def ticket(number=0, game="hall90.v1", **changes):
    return {
        **{"contract": 2, "wallet_id": "w", "bet_id": f"t{number}", "player_id": f"p{number}"},
        **{"game": game, "currency": "EUR", "draw_id": "d", "client_seed": f"c{number}"},
        "stake_minor": 25 * changes.get("cards", 1),
    } | changes


def batch_of(messages):
    encoded = [m if isinstance(m, bytes) else json.dumps(m).encode() for m in messages]
    return [receive(Source(0, offset), message) for offset, message in enumerate(encoded)]


def offer(on_sale, messages, rules=RULES, revealed=False):
    facts = Facts({commitment(SEED): Seed("", "draw", SEED, revealed)})
    verdicts, sold = decide_all(batch_of(messages), facts, DrawFacts({"d": on_sale}), rules, NOW)
    return sold, verdicts


def pay(batch, due, results, now):
    return decide_all(batch, Facts(), DrawFacts(due=due, results=results), RULES, now).verdicts


def called(on_sale, sold):
    entries = [entry_of(each.ticket) for each in sold]
    draw = close(on_sale.draw, on_sale.rules, entries, len(sold), SEED, CLOSES)
    signed = replace(draw, beacon=replace(draw.beacon, signature=SIGNATURE))
    draw = settle(signed, on_sale.rules, entries, CLOSES) if draw.closed_at else draw
    return Result(draw, on_sale.rules, entries)


def paid(sold, result, times=1):
    orders = [write_pay_order("w", s.ticket.bet_id, s.fingerprint) for s in sold] * times
    due = {("w", each.ticket.bet_id): each for each in sold}
    return pay(batch_of(orders), due, {"d": result}, CLOSES)


def record_of(result):
    tickets = list(result.by_number.values())
    return PublicRecord(**asdict(result.draw), rules=result.rules.definition, tickets=tickets)
