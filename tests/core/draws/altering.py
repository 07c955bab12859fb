"""Played draws as JSON has them, and every way to alter one field or row of such a document."""

import json

import msgspec
from msgspec.structs import replace

from tests.core.draws.pure import ALL, called, offer, opened, paid, record_of, ticket
from tests.core.draws.rooms import ROOMS
from worker.core.draws.decide import OnSale
from worker.core.draws.record import Pot
from worker.core.games.definition import parse_rules

REMOVED = object()


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def play(on_sale, tickets):
    """A draw's record, its `accepted` events and its answers."""
    sold, _ = offer(on_sale, tickets)
    result = called(on_sale, sold)
    return as_json([record_of(result), [each.ticket for each in sold], paid(sold, result)])


def hall(game="hall90.v1", count=3, cards=2):
    return play(opened(game), [ticket(n, game, cards=cards) for n in range(count)])


def keno(count=39):
    picks = [list(range(n, n + n % 9 + 1)) for n in range(1, count + 1)]
    return play(opened("keno80.v1"), [ticket(p[0], "keno80.v1", picks=p) for p in picks])


def room(name="quick.v1", count=8, pot=0, salt=0, **changes):
    """A draw of one of `ROOMS`, whose jackpot held `pot`."""
    if pot:
        changes = {"jackpot": Pot.at(pot), "jackpot_follows": "earlier"} | changes
    own = [{"cards": 1 + n * 5 % 8, "client_seed": f"{salt}/{n}"} for n in range(count)]
    return play(opened(ROOMS[name], **changes), [ticket(n, name, **own[n]) for n in range(count)])


def capped_keno(cap=333, count=39):
    own = [{"picks": list(range(n, n + n % 4 + 1)), "stake_minor": 7 * n} for n in range(1, count)]
    on_sale = opened("keno80.v1", None, prize_cap_minor=str(cap))
    return play(on_sale, [ticket(n, "keno80.v1", **each) for n, each in enumerate(own)])


def under(game, old, new):
    """A draw that is true to itself, under the game's rules with `old` changed to `new`."""
    assert old in ALL[game].definition
    rules = parse_rules(ALL[game].definition.replace(old, new), "rules")
    draw = replace(opened().draw, game=rules.id, fingerprint=rules.fingerprint)
    own = {"cards": 2} if rules.kind == "hall" else {"picks": [7]}
    return play(OnSale(draw, rules, 0), [ticket(n, rules.id, **own) for n in range(3)])


def alterations(value, rng, path=()):
    """Yields the path of each field or row, and the document with that one altered or removed."""
    if isinstance(value, dict):
        for key, child in value.items():
            for where, other in _with_removal(child, rng, (*path, key)):
                yield where, {k: v for k, v in (value | {key: other}).items() if v is not REMOVED}
    elif isinstance(value, list):
        is_numbers = all(isinstance(each, int) for each in value)
        for at in rng.sample(range(len(value)), min(len(value), 1 if is_numbers else 3)):
            yield (*path, at), [*value[: at + 1], *value[at:]]
            for where, other in _with_removal(value[at], rng, (*path, at)):
                yield where, [v for v in (*value[:at], other, *value[at + 1 :]) if v is not REMOVED]
    else:
        yield from ((path, other) for other in _others(value, rng) if repr(other) != repr(value))


def _with_removal(value, rng, path):
    yield path, REMOVED
    yield from alterations(value, rng, path)


def _others(value, rng):
    if isinstance(value, bool) or value is None:
        return [not value]
    if isinstance(value, int | float):
        return [value + 1, value - 1, 0]
    if value.isdigit() and len(value) < 16:
        return [str(int(value) + 1), str(int(value) * 2), "0"]
    at = rng.randrange(len(value))
    kin = {"settled": ["cancelled", "closed"], "payout": ["rejection", "accepted"], "EUR": ["GBP"]}
    return [value[:at] + "01"[value[at] == "0"] + value[at + 1 :], *kin.get(value, [])]
