"""Seeded messages that mix every spelling with every kind of flaw."""

import base64
import json
import random

_BET = {
    "bet_id": '"b-1"',
    "player_id": '"p-7"',
    "stake_minor": "250",
    "currency": '"EUR"',
    "server_seed_hash": json.dumps("ab" * 32),
    "client_seed": '"luck"',
    "nonce": "1",
}
_TWO = {"contract": "2", "wallet_id": '"w"', "game": '"bingo75.v1"'}
_TICKET = {key: _BET[key] for key in _BET if key not in ("server_seed_hash", "nonce")}
_BASES = [
    _BET,
    _BET | {"wallet_id": '"w"', "placed_at": '"2026-01-31T12:00:00Z"'},
    _BET | _TWO,
    _BET | _TWO | {"round_id": '"r"', "funding": '"bonus"', "metadata": '{"é": [1.50, -1]}'},
    _TICKET | _TWO | {"draw_id": '"d-1"'},
    _TWO | {"type": '"cancel"', "bet_id": '"b-1"', "player_id": '"p-7"'},
]
# fmt: off
_NUMBERS = [
    "0", "-0", "-0.0", "1", "2", "2.0", "2.00", "2e0", "3", "-1", "2.5", "250.0", "1E2", "1e999",
    "9007199254740991", "9007199254740992.0", "18446744073709551616", "19999999999999999999",
    "-9223372036854775809", "1" + "0" * 30, "9" * 45, "9" * 4400, "1769860800", "1769860800123",
    "1769860800.25", "007",
]
_TEXTS = [
    "", " ", "é", "七" * 43, "😀", "\0", "\udc59", "\ud800", "a\n\x7f\x1f\u2028\"\\/", ":", "-",
    "{[", "a" * 128, "a" * 129, "a" * 257, "eur", "É1", "AB" * 32, "ab " * 20 + "abab", "٢", "BET",
    "Cancel", "FREE", "keno80.v1", "0001-01-01T00:00:00Z", "0001-01-01T00:00:00.0+00:00", "12[x]",
]
_OTHERS = [
    "null", "null", '""', "true", "false", "NaN", "[]", "{}", "[7, 3]", '[3, "3"]', "[0, 2.0, 256]",
    r'"\u003a"', r'"\u002D"', '"\t"', '{"a": 1, "a": 2}', r'{"a": 1, "a": "\u003A"}',
    r'[-0, "\u002d"]', json.dumps({"a": "x" * 2040}), json.dumps({"a": "x" * 2041}),
    *("[" * depth + "]" * depth for depth in (29, 30, 31, 32)), "[" + "[]," * 40 + "[]]",
]
_TIME = [
    ["2026-01-31", "2026-01-31", "1969-12-31", "9998-12-31", "2026-02-30"], "TTt _",
    ["12:00", "23:59", "24:00", "1200"], ["", ":00", ":00", ":60", ":6", "0"],
    ["", "", ".5", ".25", ".1234567891"],
    ["Z", "Z", "z", "", "+00", "-05", "+01:00", "+0100", " UTC", "GMT", "  GMT", "+01 UTC"],
    ["", "", "", "[Europe/Malta]", "[a][b]", "]"],
]
_NAMES = [
    *_BET, *_TWO, "placed_at", "picks", "type", "expires_at", "round_id", "funding", "metadata",
    "draw_id", "cards", "game_id", "other", "schema", "payload", "specversion", "data",
]
# fmt: on
_BYTES = [b"\0", b"\xff", b"\xed\xb1\x99", b"\xc0\xaf", b"\\", b'"', b"\x0c", b",", b"}", b"-", b""]


def messages(seed, count):
    source = random.Random(seed)
    return [_message(source) for _ in range(count)]


def _message(source):
    pairs = list(source.choice(_BASES).items())
    for _ in range(source.choice([0, 1, 1, 1, 2, 2, 4])):
        name, value = source.choice(pairs)
        change = source.randrange(8)
        if change < 5:
            name = source.choice(_NAMES)
            value = _time(source) if name.endswith("_at") and change else _value(source)
        if change in (1, 2, 3, 4, 5):
            pairs = [pair for pair in pairs if pair[0] != name]
        if change != 5:
            pairs.insert(source.randint(0, len(pairs)), (name, value))
    odd = source.choice([0, 0, 0.2, 1])
    text = _object(source, [(_key(source, k) if source.random() < odd else k, v) for k, v in pairs])
    while source.random() < 0.25:
        text = _wrapped(source, text)
    message = source.choice([b""] * 10 + [b"\xef\xbb\xbf", b"\0\0\0\0\n"]) + _encode(text)
    if source.random() < 0.1:
        at = source.randint(0, len(message))
        message = message[:at] + source.choice(_BYTES) + message[at + source.choice([0, 1, 999]) :]
    return message + b" " * 65_536 * (source.random() < 0.002)


def _encode(text):
    return text.encode("utf-8", "surrogatepass")


def _key(source, name):
    pascal = name.title().replace("_", "")
    return source.choice([pascal, name[0] + pascal[1:], name.upper()])


def _time(source):
    return json.dumps("".join(map(source.choice, _TIME)))


def _value(source):
    match source.randrange(6):
        case 0:
            return source.choice(_NUMBERS)
        case 1:
            return json.dumps(source.choice(_NUMBERS))
        case 2:
            return json.dumps(source.choice(_TEXTS), ensure_ascii=source.random() < 0.5)
        case 3:
            return _object(source, [(source.choice(_TEXTS), _value(source))])
    return source.choice(_OTHERS)


def _object(source, pairs):
    comma, colon = source.choice([(",", ":"), (", ", ": "), (",\n\t", " : ")])
    return "{" + comma.join(json.dumps(key) + colon + value for key, value in pairs) + "}"


def _wrapped(source, text):
    inner = source.choice([text, text, json.dumps(text)])
    encoded = json.dumps(base64.b64encode(_encode(text)).decode())
    pairs = source.choice(
        [
            [("specversion", '"1.0"'), ("data", inner)],
            [("specversion", '"1.0"'), ("data_base64", encoded)],
            [("schema", "null"), ("payload", inner)],
            [("bet", inner), ("wallet_id", '"w"')],
            [],
        ]
    )
    if pairs and source.random() < 0.3:
        pairs.append((source.choice(_NAMES), _value(source)))
    return _object(source, pairs) if pairs else json.dumps(text)
