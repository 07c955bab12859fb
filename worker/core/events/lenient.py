"""Reads a bet in any spelling that the contracts allow, and names what is wrong with the rest."""

import re
from collections.abc import Mapping
from typing import Any

from worker.core.events import fields
from worker.core.events.answers import Reason
from worker.core.events.bet import (
    MAX_KEPT_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_READ_BYTES,
    Bet,
    FlawedBet,
    Malformed,
    Reading,
    Remarks,
    Ticket,
    Wager,
)
from worker.core.events.document import DocumentError, Number
from worker.core.events.envelopes import open_message
from worker.core.events.identity import CANCEL_FINGERPRINT, fingerprint_fields
from worker.core.events.keys import GAME_ID, Given, Keys
from worker.core.events.search import search
from worker.core.events.table import BET_1, BET_2, CANCEL, TICKET, TIME, Field, Form

# Any other value of `contract` is a wallet's own field of that name, and is ignored.
_CONTRACT_NUMBER = re.compile(r"([2-9])(\.0+)?")
_ZERO_TIME = re.compile(r"0001-01-01T00:00:00(\.0+)?(Z|\+00:00)?")  # Go's and .NET's "not set"
_MOST_KEYS_NAMED = 5
_MOST_KEY_CHARACTERS = 30
_CANCELLED = "the wallet cancelled this bet before it was decided"
_WRAPPED = "the bet is inside another object; send the bet alone, as one JSON object"

_RELEASED_TIME = TIME._replace(read=fields.time_as_released)
_AS_RELEASED = BET_1._replace(
    fields=tuple(f._replace(kind=_RELEASED_TIME) if f.kind is TIME else f for f in BET_1.fields)
)


def read_and_remark(message: bytes | None) -> tuple[Reading, Remarks | None]:
    opened = _open(message)
    if isinstance(opened, Malformed):
        return _refund_found(message, opened.detail) or opened, None
    keys, flaws, was_opened_before = opened
    form, contract_flaws = _choose_form(keys)
    given = {field.name: _values(keys, field, form) for field in form.fields}
    reading = _read(given, form, flaws + contract_flaws)
    if not given["bet_id"]:
        return _refund_found(message, _WRAPPED) or reading, None

    game_id = None
    if form is BET_1 and not given["game"]:
        game_id = next((value for value in keys.values(GAME_ID) if isinstance(value, str)), None)
    former = None
    is_read_anew = form is not BET_1 or any(v != keys.exact.get(n, []) for n, v in given.items())
    if is_read_anew and was_opened_before and "bet_id" in keys.exact:
        released = _read(keys.exact, _AS_RELEASED, flaws)
        former = None if isinstance(released, Malformed) else released
    return reading, Remarks(game_id, former) if game_id or former else None


def read_as_released(message: bytes | None) -> Reading:
    """Reads a message as release 0.1.0 did.

    That release's verdicts stand, so they are checked against this reading. A flaw's wording may
    differ.
    """
    opened = _open(message)
    if isinstance(opened, Malformed):
        return opened
    keys, flaws, was_opened_before = opened
    if not was_opened_before:
        return Malformed("the message is in an envelope that was not known")
    return _read(keys.exact, _AS_RELEASED, flaws)


def _open(message: bytes | None) -> tuple[Keys, list[str], bool] | Malformed:
    if message is None:
        return Malformed("the message is a tombstone; send the bet as a JSON object")
    if len(message) > MAX_READ_BYTES:
        return Malformed(_too_large(f"{MAX_KEPT_BYTES} bytes or more"))
    if not message.strip():
        return Malformed("the message is empty; send the bet as a JSON object")
    flaws = [_too_large(f"{len(message)} bytes")] if len(message) > MAX_MESSAGE_BYTES else []
    try:
        document, was_opened_before = open_message(message, flaws)
    except DocumentError as error:
        return Malformed("; ".join([*flaws, str(error)]))
    return Keys(document), flaws, was_opened_before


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
    forms = (_choose_form(keys)[0] for keys in bets)
    form = next((each for each in forms if each is not BET_1), BET_1)
    given = {f.name: [v for keys in bets for v in _values(keys, f, form)] for f in form.fields}
    reading = _read(given | {"wallet_id": wallets}, form, [flaw])
    return None if isinstance(reading, Malformed) else reading


def _too_large(size: str) -> str:
    return f"the message is {size}; keep it within {MAX_MESSAGE_BYTES}"


def _choose_form(keys: Keys) -> tuple[Form, list[str]]:
    """Which kind of message this is, and what is wrong with it as a whole."""
    written = (v.text if isinstance(v, Number) else v for v in keys.values("contract"))
    numbers = {m[1] for w in written if isinstance(w, str) and (m := _CONTRACT_NUMBER.fullmatch(w))}
    if "2" not in numbers:
        later = "contract must be 2, or left out; this release knows no later contract"
        return BET_1, [later] if numbers else []
    is_cancel = any(isinstance(v, str) and v.lower() == "cancel" for v in keys.values("type"))
    is_ticket = any(value != "" for value in keys.values("draw_id"))
    if is_cancel:
        form = CANCEL
    elif is_ticket:
        form = TICKET
    else:
        form = BET_2
    flaws = [
        f"a {form.noun} has no field {field.name}; leave it out"
        for field in CANCEL.fields
        if not any(own.name == field.name for own in form.fields) and _values(keys, field, form)
    ]
    if keys.unknown:
        named = ", ".join(ascii(k[:_MOST_KEY_CHARACTERS]) for k in keys.unknown[:_MOST_KEYS_NAMED])
        flaws.append(f"contract 2 has no field {named}; put your own fields in metadata")
    return form, flaws


def _values(keys: Keys, field: Field, form: Form) -> list[object]:
    """Finds the values given for a field.

    Blanks in an optional field are dropped, since serializers write them for "not set".
    """
    values = keys.values(field.name)
    if not values or field.name in form.required:
        return values
    exact = [value for value in values if not _is_blank(value, field)]
    return exact or [v for v in keys.loose.get(field.name, ()) if not _is_blank(v, field)]


def _is_blank(value: object, field: Field) -> bool:
    if field.kind is TIME and isinstance(value, str) and _ZERO_TIME.fullmatch(value):
        return True
    return value == ""


def _read(given: Given, form: Form, flaws: list[str]) -> Wager | Malformed:
    valid: dict[str, Any] = {}
    # Text, not the exceptions: their tracebacks would keep the whole document alive.
    errors: dict[str, str] = {}
    only_range = not flaws
    for name, kind, _, _, default in form.fields:
        try:
            value = fields.read_values(given.get(name, []), kind.read)
            if value is None and name in form.required:
                raise fields.FieldError(f"is missing; every {form.noun} needs it")
            valid[name] = default if value is None else value
        except fields.FieldError as error:
            errors[name] = str(error)
            only_range &= isinstance(error, fields.RangeError)

    if not errors and not flaws:
        if form is CANCEL:
            return _unplayable(valid, Reason.CANCELLED, _CANCELLED, CANCEL_FINGERPRINT)
        if form is TICKET:
            kept = {name: valid[name] for name in Ticket.__struct_fields__ if name in valid}
            return Ticket(fingerprint=fingerprint_fields(valid, {}), **kept)
        return Bet(**{name: valid[name] for name in Bet.__struct_fields__ if name in valid})
    detail = "; ".join([*flaws, *(f"{name} {error}" for name, error in errors.items())])
    if "bet_id" in errors or "wallet_id" in errors:
        return Malformed(detail, valid.get("wallet_id"), valid.get("player_id"))
    reason = Reason.STAKE_OUT_OF_RANGE if only_range else Reason.INVALID_FIELD
    written = {name: ascii(given.get(name, [])) for name in errors}
    return _unplayable(valid, reason, detail, fingerprint_fields(valid, written))


def _unplayable(
    valid: Mapping[str, Any], reason: Reason, detail: str, fingerprint: str
) -> FlawedBet:
    kept = {name: value for name, value in valid.items() if name in FlawedBet.__struct_fields__}
    return FlawedBet(reason=reason, detail=detail, fingerprint=fingerprint, **kept)
