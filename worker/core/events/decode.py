"""Reads a message's bytes as a bet. It never raises: a bad message is returned as a value.

`envelopes` finds the bet's object, or a `binary` reader makes one. `keys` finds its fields, and
`lenient` reads them.
"""

from contextlib import suppress

from worker.core.events.bet import (
    MAX_MESSAGE_BYTES,
    MAX_READ_BYTES,
    Malformed,
    Reading,
    Remarks,
    Wager,
)
from worker.core.events.binary import Binary
from worker.core.events.document import DocumentError, Object, write_split
from worker.core.events.envelopes import open_message, too_large
from worker.core.events.keys import GAME_ID, Keys, keys_in
from worker.core.events.lenient import choose_form, read_form, values_for
from worker.core.events.pay_orders import read_pay_order
from worker.core.events.search import search
from worker.core.events.table import BET_1, Form

_WRAPPED = "the bet is inside another object; send the bet alone, as one JSON object"
_NESTED = "the bet is inside another record; send the bet alone, as the message itself"


def read_bet(message: bytes | None, binary: Binary | None = None) -> Reading:
    return (read_binary(binary) if binary else read_message(message))[0]


def read_message(message: bytes | None) -> tuple[Reading, Remarks | None]:
    if message and (order := read_pay_order(message)):
        return order, None
    flaws: list[str] = []
    try:
        keys, _ = open_message(message, flaws)
    except DocumentError as error:
        detail = "; ".join([*flaws, str(error)])
        return _refund_found(message, detail) or Malformed(detail), None
    form = choose_form(keys, flaws)
    reading = read_form(keys, form, flaws)
    if type(reading) is Malformed:
        if keys.values("bet_id"):
            return reading, Remarks(_game_id(keys, form), may_change_wallet=True)
        return _refund_found(message, _WRAPPED) or reading, None
    shape = keys.shape
    if shape.has_game_id or shape.may_change_wallet:
        return reading, Remarks(_game_id(keys, form), shape.may_change_wallet)
    return reading, None


def read_binary(binary: Binary) -> tuple[Reading, Remarks | None]:
    flaws: list[str] = []
    try:
        if binary.frame.size > MAX_MESSAGE_BYTES:
            flaws.append(too_large(binary.frame.size))
        value = binary.read(binary.frame.payload, flaws)
    except DocumentError as error:
        return Malformed("; ".join([*flaws, str(error)])), None
    keys = keys_in(value if type(value) is dict else {})
    form = choose_form(keys, flaws)
    reading = read_form(keys, form, flaws)
    if type(reading) is Malformed and not keys.values("bet_id"):
        with suppress(TypeError, UnicodeEncodeError):  # JSON cannot hold it
            return _refund_found(write_split(value), _NESTED) or reading, None
    return reading, Remarks(_game_id(keys, form)) if keys.shape.has_game_id else None


def _game_id(keys: Keys, form: Form) -> str | None:
    if form is not BET_1 or values_for(keys, "game", form):
        return None
    return next((value for value in keys.values(GAME_ID) if isinstance(value, str)), "") or None


def _refund_found(message: bytes | None, flaw: str) -> Wager | None:
    """Reads the one bet that an unreadable message names, as a bet with this flaw.

    Returns None if it names none or several, or if there is any doubt about the wallet.
    """
    if not message or len(message) > MAX_READ_BYTES:
        return None
    bets, wallets, may_hide_a_wallet = search(message)
    if not bets or (may_hide_a_wallet and not wallets):
        return None
    if len({any(keys.values("wallet_id")) for keys in bets if keys.values("stake_minor")}) > 1:
        return None  # one of them is the default wallet's
    forms = (choose_form(keys, []) for keys in bets)
    form = next((each for each in forms if each is not BET_1), BET_1)
    names = [field.name for field in form.fields if field.name != "wallet_id"]
    pairs = [(name, v) for name in names for keys in bets for v in values_for(keys, name, form)]
    pairs += [("wallet_id", wallet) for wallet in wallets]
    reading = read_form(keys_in(Object(pairs)), form, [flaw])
    return None if isinstance(reading, Malformed) else reading
