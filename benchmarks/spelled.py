"""One bet in each spelling that docs/messages.md documents."""

import base64
import json

_LATER = "2099-01-31T12:00:30Z"
_OPTIONAL = ("picks", "placed_at", "expires_at", "round_id", "funding", "metadata", "type")
_OF_A_TICKET = ("wallet_id", "bet_id", "player_id", "stake_minor", "currency", "client_seed")


def _compact(value, **options):
    return json.dumps(value, separators=(",", ":"), **{"ensure_ascii": False} | options).encode()


def _with(**changes):
    return lambda bet: _compact(bet | changes)


def _as(convert, *names):
    return lambda bet: _compact(bet | {name: convert(bet[name]) for name in names})


def _only(bet, *names):
    return {name: bet[name] for name in names}


def _keys(spell):
    return lambda bet: _compact({spell(key): value for key, value in bet.items()})


def _pascal(key):
    return key.title().replace("_", "")


def _two(bet, **changes):
    return {"contract": 2, "game": "bingo75.v1"} | bet | changes


def _manuals(bet):
    own = {"round_id": "r-41", "funding": "bonus", "metadata": {"session": "s-9", "city": "Málaga"}}
    return _two(bet, stake_minor=str(bet["stake_minor"]), expires_at=_LATER, **own)


def _cloud_event(**data):
    return _compact({"specversion": "1.0", "id": "e-1", "source": "/wallet", "type": "bet"} | data)


def _connect(bet):
    kinds = {str: "string", int: "int64"}
    fields = [{"field": key, "type": kinds[type(value)]} for key, value in bet.items()]
    return _compact({"schema": {"type": "struct", "fields": fields}, "payload": bet})


PLAINEST = "the plainest"
SPELLINGS = {
    PLAINEST: _compact,
    "the manual's contract 2 bet": lambda bet: _compact(_manuals(bet)),
    "the same, with escapes": lambda bet: _compact(_manuals(bet), ensure_ascii=True),
    "indented": lambda bet: json.dumps(bet, indent="\t").replace("\n", " ").encode(),
    "numbers as text": _as(str, "stake_minor", "nonce"),
    "numbers as floats": _as(float, "stake_minor", "nonce"),
    "an integer for text": _with(client_seed=20260131),
    "non-ASCII text": _with(client_seed="glück-七"),
    "other letter cases": _as(str.swapcase, "server_seed_hash", "currency"),
    "nulls": lambda bet: _compact(_two(bet, **dict.fromkeys(_OPTIONAL))),
    "blanks": _with(game="", picks=[], placed_at="0001-01-01T00:00:00Z"),
    "camelCase": _keys(lambda key: key[0] + _pascal(key)[1:]),
    "PascalCase": _keys(_pascal),
    "a key in two spellings": lambda bet: _compact(bet | {"BetID": bet["bet_id"]}),
    "unknown fields": _with(channel="web", device={"os": "iOS", "version": 17.4}),
    "an epoch time": _with(placed_at=1769860800.25),
    "Postgres's time": _with(placed_at="2026-01-31 12:00:00+00"),
    "Java's time": _with(placed_at="2026-01-31T13:00+01:00[Europe/Malta]"),
    "keno picks": _with(game="keno80.v1", picks=[41, 7, 23, 64, 12]),
    "a byte order mark": lambda bet: b"\xef\xbb\xbf" + _compact(bet),
    "a registry's prefix": lambda bet: b"\0\0\0\0\x07" + _compact(bet),
    "CloudEvents": lambda bet: _cloud_event(data=bet),
    "CloudEvents in base64": lambda bet: _cloud_event(
        data_base64=base64.b64encode(_compact(bet)).decode()
    ),
    "Kafka Connect": _connect,
    "JSON twice": lambda bet: _compact(_compact(bet).decode()),
}
"""Each writes a bet that is given as a dict."""

REFUSED = {
    "a cancel": lambda bet: _compact(
        {"contract": 2, "type": "cancel"} | _only(bet, "wallet_id", "bet_id", "player_id")
    ),
    "a ticket, for no open draw": lambda bet: _compact(
        _two(_only(bet, *_OF_A_TICKET), game="hall90.v1", draw_id="d-1", cards=2)
    ),
}
"""The other kinds of message, written from a bet. Each is answered with a rejection."""
