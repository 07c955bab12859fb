"""Every form of message, and the answer that it must get.

Unless a form says otherwise it is a stake of 250 EUR on a round that wins x1.5.
"""

import base64
import json
from collections.abc import Callable
from typing import NamedTuple

from tests.harness.wallet import sha256
from tests.inputs.spelling import (
    bet,
    camel_case,
    cancel,
    connect,
    envelope,
    exactly,
    nested,
    padded_to,
    pascal_case,
    then,
    two,
)

SERVER_SEED = "0" * 63 + "1"
OTHERS_SEED = "another player's".ljust(32, ".")
# fmt: off
ONE_LINE_NONCES = [
    102, 103, 111, 112, 115, 117, 120, 124, 126, 131, 132, 133, 134, 138, 142, 143, 146, 151,
    155, 159, 165, 166, 174, 175, 176, 177, 183, 184, 186, 187, 188, 190, 194, 198, 207, 209,
    220, 222, 225, 226, 229, 232, 234, 238, 240, 241, 242, 246, 248, 249, 253, 254, 258, 259,
    261, 265, 266, 268, 269, 270, 286, 288, 291, 294, 300, 304, 307, 327, 332, 337, 346, 348,
    349, 351, 352, 355, 362, 363, 364, 366, 367, 369, 372, 379, 388, 389, 391, 396, 402, 421,
]
# fmt: on
TOP_PRIZE_NONCE = 58735


class Form(NamedTuple):
    name: str
    write: Callable
    answer: dict | None
    """Fields that its event must have, or None if it must get no event."""
    detail: str = ""
    """What a rejection's detail must say."""
    after: Callable | None = None
    """A message with the same fields to send first."""


def paid(name, write, amount="375", **fields):
    return Form(name, write, {"type": "payout", "amount_minor": amount, **fields})


def refunded(name, write, detail, reason="invalid_field"):
    return Form(name, write, {"reason": reason, "refund": True}, detail)


def malformed(name, write, detail):
    return Form(name, write, {"reason": "malformed", "refund": False, "bet_id": None}, detail)


def invalid(field, values, reason="invalid_field"):
    """Each value in the field. Without these two fields there is no telling whom to refund."""
    for label, value in values.items():
        if (field, label) in _READ_ALL_THE_SAME:
            continue
        name, write = f"{field} {label}", bet(**{field: value})
        if field in ("bet_id", "wallet_id"):
            yield malformed(name, write, field)
        else:
            yield refunded(name, write, field, reason)


NOON = "2026-01-31T12:00:00Z"
_READ_ALL_THE_SAME = {
    *((field, "empty") for field in ("wallet_id", "game", "placed_at")),
    ("placed_at", "a fraction"),
}
BOM = b"\xef\xbb\xbf"
HUGE = b"9" * 5000

ACCEPTED = [
    paid("canonical", bet(), wallet_id="main", game="bingo75.v1", stake_minor="250", pay100=150),
    paid("optional fields given", bet(wallet_id="main", game="bingo75.v1", placed_at=NOON)),
    paid("optional fields null", bet(wallet_id=None, game=None, placed_at=None)),
    paid("unknown fields", bet(campaign={"id": [3]}, data="x")),
    paid("numbers as strings", bet(stake_minor="250", nonce=str)),
    paid("numbers as floats", bet(stake_minor=250.0, nonce=float)),
    paid("an exponent", bet(stake_minor=b"2.5e2")),
    paid("the largest float", bet(stake_minor=b"9007199254740991.0"), "13510798882111486"),
    paid("integer ids", bet(bet_id=17, player_id=7), bet_id="17", player_id="7"),
    paid("an id of 128 bytes", bet(bet_id="é" * 64), bet_id="é" * 64),
    paid("an id like SQL", bet(bet_id="';--\t\\N\n\u2028"), bet_id="';--\t\\N\n\u2028"),
    paid("an integer client seed", bet(client_seed=42, nonce=20), "1000", client_seed="42"),
    paid("a client seed with spaces", bet(client_seed=" a-1 ", nonce=2), client_seed=" a-1 "),
    paid("a composed accent, nonce 0", bet(client_seed="caf\xe9", nonce=0), "3000"),
    paid("a combining accent", bet(client_seed="cafe\u0301", nonce=11), "1000"),
    paid("a surrogate pair", bet(client_seed="\U0001f3b1", nonce=16), "1000"),
    paid("256 bytes of UTF-8", bet(client_seed=f'"{"é" * 128}"'.encode(), nonce=38), "1000"),
    paid("a loss on the last nonce", bet(client_seed="x" * 256, nonce=2**53 - 1), "0"),
    paid("camelCase", camel_case),
    paid("two spellings that agree", bet(stakeMinor="250")),
    paid("a key twice, agreeing", bet(("stake_minor", 250.0))),
    paid("either letter case", bet(currency="eur", server_seed_hash=str.upper), currency="EUR"),
    paid("a currency of 12", bet(currency="USDT0ERC20xx"), currency="USDT0ERC20XX"),
    paid("a time with an offset", bet(placed_at="2026-01-31T13:00:00+01:00"), placed_at=NOON),
    paid("epoch milliseconds", bet(placed_at=1769860800000), placed_at=NOON),
    paid("nanoseconds", bet(placed_at="2026-01-31T12:00:00.000000001Z"), placed_at=NOON),
    paid("a leap second", bet(placed_at="2016-12-31T23:59:60Z"), placed_at="2016-12-31T23:59:59Z"),
    paid("a byte order mark", then(lambda message: BOM + message)),
    paid("a registry prefix", then(lambda message: b"\0\0\0\0\x01" + message)),
    paid("a registry prefix with a newline", then(lambda message: b"\0\0\0\0\n" + message)),
    paid("a registry prefix, not UTF-8", then(lambda message: b"\0\0\x01\x86\xff" + message)),
    paid("CloudEvents data", envelope("data")),
    paid("CloudEvents data as text", envelope("data", bytes.decode)),
    paid("CloudEvents base64", envelope("data_base64", lambda m: base64.b64encode(m).decode())),
    paid("NUL and a surrogate where ignored", bet(("\0", "\udc59"), ("\udc59", "\0"))),
    paid("5,000 digits where ignored", bet(extra=HUGE)),
    paid("31 levels", bet(extra=nested(30), more=[[]] * 40)),
    paid("brackets in a string", bet(extra='"[{' * 100)),
    paid("exactly 64 KiB", padded_to(65536)),
    paid("a stake of 1", bet(stake_minor=1), "1"),
    paid("a stake past 64 bits", bet(stake_minor=2**64 + 1), "27670116110564327425"),
    paid("a stake of 10^21", bet(stake_minor=10**21), "1500000000000000000000"),
    paid("a stake of 10^21 as text", bet(stake_minor=str(10**21)), "1500000000000000000000"),
    paid("10^30 at the top prize", bet(stake_minor=10**30, nonce=TOP_PRIZE_NONCE), "5" + "0" * 32),
    paid("the operator's lowest", bet(currency="GBP", stake_minor=10), "15"),
    paid("the operator's highest", bet(currency="gbp", stake_minor=500), "750"),
    paid("the game's own limit", bet(currency="CHF", stake_minor=1000), "1500"),
]

_LATER = "2026-01-31T12:00:00.123456Z"
SERIALIZERS = [
    paid("PascalCase", pascal_case),
    paid("Go's initialisms", bet(bet_id=..., betID="go", player_id=..., playerID="7"), bet_id="go"),
    paid("a released spelling wins", bet(Stake_Minor=1, GAME="dice", game="bingo75.v1")),
    paid("Connect, an object", connect()),
    paid("Connect, text", connect(bytes.decode)),
    paid("encoded twice", then(lambda message: json.dumps(message.decode()).encode())),
    paid("blank optionals", bet(wallet_id="", game="", placed_at=""), wallet_id="main"),
    paid("Go's zero time", bet(placed_at="0001-01-01T00:00:00Z"), placed_at=None),
    paid("epoch seconds", bet(placed_at=1769860800), placed_at=NOON),
    paid("epoch seconds, a fraction", bet(placed_at=b"1769860800.123456"), placed_at=_LATER),
    paid("epoch microseconds", bet(placed_at=1769860800123456), placed_at=_LATER),
    paid("epoch nanoseconds", bet(placed_at=1769860800123456789), placed_at=_LATER),
    paid("Postgres's time", bet(placed_at="2026-01-31 12:00:00.123456+00"), placed_at=_LATER),
    paid("a time without seconds", bet(placed_at="2026-01-31T13:00+01:00"), placed_at=NOON),
    paid("a game_id of the wallet's own", bet(game_id="slot-17")),
    paid("a game_id beside game", bet(game="bingo75.v1", game_id="keno80.v1")),
    refunded("a game_id of another game", bet(game_id="keno80.v1"), "send it as game"),
    refunded("two loose spellings", bet(stake_minor=..., StakeMinor=1, STAKE_MINOR=2), "once"),
    malformed("Avro", exactly(b"\0\0\0\0\x07\x06b-1\x027\xf4\x03"), "Avro or Protobuf"),
    malformed("an Avro file", exactly(b"Obj\x01\x04\x14avro.codec"), "binary Avro"),
    malformed("Protobuf", exactly(b"\x12\x03b-1\x18\xfa\x01"), "Protobuf"),
]

_METADATA = {"session": "s-1", "tab": "\t\\N", "nested": [{"é": None}], "NUL": "\0"}
_ECHOED = {"round_id": "r-1", "funding": "bonus", "metadata": _METADATA}
_LARGEST = {"k": "x" * 2040}
CONTRACT_2 = [
    paid("contract 2", two(), funding="cash", round_id=None, metadata=None),
    paid(
        "contract 2, every field",
        two(type="bet", expires_at="2999-01-01T00:00:00Z", **_ECHOED),
        **_ECHOED,
    ),
    paid("metadata of 2 KiB", two(metadata=_LARGEST), metadata=_LARGEST),
    paid(
        "its fields, with no contract",
        bet(type="cancel", expires_at=NOON, **_ECHOED),
        funding=None,
        metadata=None,
    ),
    paid("a contract of the wallet's own", bet(contract="gold")),
    Form(
        "expired", two(expires_at=NOON, **_ECHOED), {"reason": "expired", "refund": True} | _ECHOED
    ),
    Form("a cancel", cancel(**_ECHOED), {"reason": "cancelled", "refund": True} | _ECHOED),
    Form("a flaw keeps the metadata", two(nonce=-1, **_ECHOED), {"refund": True} | _ECHOED),
    refunded("a later contract", bet(contract=3), "contract must be 2"),
    refunded("contract 2, an unknown field", two(campaign=1), "no field 'campaign'"),
    refunded("contract 2, no game", two(game=...), "game is missing"),
    malformed("contract 2, no wallet", two(wallet_id=...), "wallet_id is missing"),
    refunded("metadata past 2 KiB", two(metadata={"k": "x" * 2041}), "2048 bytes"),
    refunded("metadata as text", two(metadata="{}"), "metadata must be a JSON object"),
    refunded("metadata with a surrogate", two(metadata={"k": "\udc59"}), "metadata"),
    refunded("another funding", two(funding="credit"), "cash, bonus, free"),
    refunded("another type", two(type="refund"), "bet, cancel"),
    refunded("an expiry with no zone", two(expires_at=NOON[:-1]), "expires_at has no time zone"),
    refunded("a round id of 129 bytes", two(round_id="x" * 129), "round_id"),
    refunded("a cancel with no player", cancel(player_id=...), "every cancel needs it"),
]

_NO_FIELD_TAKES = {
    "with NUL": "a\0",
    "with a bare NUL": b'"a\0"',
    "with a low surrogate": "\udc59",
    "with a high surrogate": "a\ud800",
    "with invalid UTF-8": b'"a\xff"',
    "with an encoded surrogate": b'"\xed\xb1\x99"',
    "empty": "",
    "true": True,
    "a fraction": 2.5,
    "NaN": b"NaN",
    "a list": [1],
    "an object": {"\0": "\udc59"},
    "5,000 decimals": b"1." + HUGE,
    "an exponent of 5,000 digits": b"1e" + HUGE,
    "10,000 brackets": nested(10_000),
}
_TOO_MANY_DIGITS = {"5,000 digits": HUGE, "5,000 as text": HUGE.decode(), "-5,000": b"-" + HUGE}
_NOT_WHOLE = {"2,50": "2,50", "250.00": "250.00", "Arabic": "٢٥٠", "2^53 as a float": 2.0**53}
_IDS = ("bet_id", "wallet_id", "player_id", "game")
_REQUIRED = ("bet_id", "player_id", "currency", "server_seed_hash", "client_seed", "nonce")
_ALL_BUT_STAKE = sorted({*_IDS, *_REQUIRED, "placed_at"})
_OUT_OF_RANGE = "stake_out_of_range"

REFUSED = [
    *(form for f in (*_ALL_BUT_STAKE, "stake_minor") for form in invalid(f, _NO_FIELD_TAKES)),
    *(form for f in _ALL_BUT_STAKE for form in invalid(f, _TOO_MANY_DIGITS)),
    *(form for f in ("stake_minor", "nonce") for form in invalid(f, _NOT_WHOLE)),
    *(form for f in _IDS for form in invalid(f, {"of 129 bytes": "é" * 64 + "x"})),
    *(form for f in (*_REQUIRED, "stake_minor") for form in invalid(f, {"out": ..., "null": None})),
    *invalid("stake_minor", _TOO_MANY_DIGITS, _OUT_OF_RANGE),
    *invalid("stake_minor", {"0": 0, "-1": -1, "10^30 + 1": 10**30 + 1}, _OUT_OF_RANGE),
    *invalid("nonce", {"-1": -1, "2^53": 2**53}),
    *invalid("client_seed", {"of 257 bytes": "x" * 257}),
    *invalid("currency", {"of 1": "E", "of 13": "E" * 13, "a sign": "€€", "and LF": "EUR\n"}),
    *invalid("server_seed_hash", {"short": "a" * 63, "not hex": "g" * 64}),
    *invalid("placed_at", {"with no zone": NOON[:-1], "in year 1": "0001-01-01T00:00:00+01:00"}),
    refunded("two spellings that disagree", bet(stakeMinor=251), "stake_minor"),
    refunded("a key twice, disagreeing", bet(("stake_minor", 251)), "stake_minor"),
    malformed("two bet ids", bet(betId="another"), "bet_id"),
    refunded("a key with NUL", bet(("nonce\0", 1), nonce=...), "nonce is missing"),
    refunded("a key with a surrogate", bet(("nonce\udc59", 1), nonce=...), "nonce is missing"),
    refunded("a key with invalid UTF-8", bet((b'"\xff"', 1)), "not UTF-8"),
    refunded("32 levels", bet(extra=nested(31), more=[]), "32 levels"),
    refunded("32 levels and no other brackets", bet(extra=nested(31)), "32 levels"),
    refunded("32 levels, the last empty", bet(extra=b"[" * 31 + b"]" * 31), "32 levels"),
    refunded("10,000 objects in a field", bet(extra=nested(10_000, b'{"a":', b"}")), "32 levels"),
    refunded("64 KiB and a byte", padded_to(65537), "65537 bytes"),
    refunded("1 MB with an id", padded_to(10**6), "1000000 bytes"),
    refunded("1 MB of numbers with an id", bet(extra=[0] * 333_333), "keep it within 65536"),
    malformed("1 MB with no id", exactly(b"x" * 10**6), "1000000 bytes"),
    malformed("past 2 MiB", padded_to(2**21 + 1), "2097153 bytes"),
    malformed("invalid UTF-8", exactly(b"\xff\xfe\xfd"), "not UTF-8"),
    malformed("UTF-16", then(lambda message: message.decode().encode("utf-16")), "not UTF-8"),
    malformed("one zero byte", exactly(b"\0"), "not JSON"),
    malformed("a registry prefix alone", exactly(b"\0\0\0\0\x01"), "not JSON"),
    malformed("cut short", then(lambda message: message[:-1]), "not JSON"),
    refunded("one bet twice", then(lambda message: message * 2), "not JSON"),
    refunded("a bet in a list", then(lambda message: b"[%s]" % message), "one JSON object"),
    refunded(
        "in an outbox", then(lambda m: json.dumps({"payload": m.decode()}).encode()), "inside"
    ),
    malformed("[]", exactly(b"[]"), "one JSON object"),
    malformed("{}", exactly(b"{}"), "bet_id is missing"),
    malformed("null", exactly(b"null"), "one JSON object"),
    malformed("5,000 digits", exactly(HUGE), "one JSON object"),
    malformed("10,000 brackets", exactly(nested(10_000)), "32 levels"),
    malformed("10,000 open brackets", exactly(b"[" * 10_000), "32 levels"),
    malformed("CloudEvents, bad base64", envelope("data_base64", lambda _: "\udc59"), "base64"),
    malformed("CloudEvents, a list", envelope("data", lambda _: [1]), "CloudEvents data"),
    refunded("an unknown game", bet(game="roulette.v1"), "game", "unknown_game"),
    refunded("an unknown seed", bet(server_seed_hash="0" * 64), "server_seed", "unknown_seed"),
    refunded("their seed", bet(server_seed_hash=sha256(OTHERS_SEED)), "player", "seed_not_owned"),
    refunded("another wallet", bet(wallet_id="other"), "wallet", "seed_not_owned"),
    refunded("a played nonce", bet(nonce=str(TOP_PRIZE_NONCE)), "nonce", "nonce_reused"),
    refunded("under the limit", bet(currency="GBP", stake_minor=9), "10 to 500", _OUT_OF_RANGE),
    refunded("over the limit", bet(currency="gbp", stake_minor=501), "10 to 500", _OUT_OF_RANGE),
    refunded("under the game's limit", bet(currency="CHF"), "from 1000", _OUT_OF_RANGE),
]

_CONFLICT = {"reason": "bet_id_conflict", "refund": False}
SENT_AGAIN = [
    Form("a repeat", bet(), None, after=bet()),
    Form("a repeat, spelled otherwise", camel_case, None, after=bet(stake_minor="250")),
    Form("a repeat, restamped", bet(placed_at=NOON), None, after=bet(placed_at=0)),
    Form("a refused repeat", bet(client_seed="\udc59"), None, after=bet(client_seed="\udc59")),
    Form("a refused bet, time mended", bet(placed_at=NOON), None, after=bet(placed_at="noon")),
    Form("a refused bet, stake mended", bet(), _CONFLICT, "bet_id", after=bet(stake_minor=2.5)),
    Form("a paid bet, restaked", bet(stake_minor=251), _CONFLICT, "bet_id", after=bet()),
    Form("a paid bet, spoiled", bet(client_seed="a\0"), _CONFLICT, "bet_id", after=bet()),
    Form("a repeat, other metadata", two(metadata={}, expires_at=NOON), None, after=two()),
    Form("a repeat, on contract 2", two(), None, after=bet()),
    Form("a repeat, other funding", two(funding="free"), _CONFLICT, "bet_id", after=two()),
    Form(
        "a repeat, another round", two(round_id="b"), _CONFLICT, "bet_id", after=two(round_id="a")
    ),
    Form("a cancel, too late", cancel(), None, after=bet()),
    Form("a cancel, twice", cancel(), None, after=cancel()),
    Form("a bet after its cancel", two(), None, after=cancel()),
    Form("an expired bet, extended", two(), None, after=two(expires_at=NOON)),
]

# No line of a file can hold these.
KAFKA_ONLY = [
    paid("on several lines", then(lambda message: message.replace(b", ", b",\r\n\t"))),
    malformed("a tombstone", exactly(None), "tombstone"),
    malformed("an empty value", exactly(b""), "empty"),
    malformed("white space", exactly(b" \n"), "empty"),
]

FILE_FORMS = [*ACCEPTED, *SERIALIZERS, *CONTRACT_2, *REFUSED, *SENT_AGAIN]
FORMS = [*FILE_FORMS, *KAFKA_ONLY]
