"""Reads a bet in any spelling that the contracts allow, and names what is wrong with the rest."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

from worker.core.events import fields
from worker.core.events.answers import Reason
from worker.core.events.bet import Bet, FlawedBet, Malformed, Reading, Ticket, Wager
from worker.core.events.document import DocumentError, as_parsed, number_text
from worker.core.events.envelopes import open_message
from worker.core.events.identity import CANCEL_FINGERPRINT, fingerprint_fields
from worker.core.events.keys import Keys
from worker.core.events.table import BET_1, BET_2, CANCEL, SLOTS, TICKET, TIME, Form

# Any other value of `contract` is a wallet's own field of that name, and is ignored.
_CONTRACT_NUMBER = re.compile(r"([2-9])(\.0+)?")
_ZERO_TIME = re.compile(r"0001-01-01T00:00:00(\.0+)?(Z|\+00:00)?")  # Go's and .NET's "not set"
_MOST_KEYS_NAMED = 5
_MOST_KEY_CHARACTERS = 30
_CANCELLED = "the wallet cancelled this bet before it was decided"
_NAMES = list(SLOTS)
_of_a_bet = itemgetter(*(SLOTS[name] for name in Bet.__struct_fields__))

_RELEASED_TIME = TIME._replace(read=fields.time_as_released)
_AS_RELEASED = replace(
    BET_1,
    fields=tuple(f._replace(kind=_RELEASED_TIME) if f.kind is TIME else f for f in BET_1.fields),
    is_lenient=False,
)


def choose_form(keys: Keys, flaws: list[str]) -> Form:
    """Says which kind of message this is. What is wrong with it as a whole is added to `flaws`."""
    shape = keys.shape
    if "contract" not in shape.names:
        return BET_1
    if (given := keys.values("contract")) != [2]:
        written = (each if isinstance(each, str) else number_text(each) for each in given)
        numbers = {found[1] for w in written if w and (found := _CONTRACT_NUMBER.fullmatch(w))}
        if "2" not in numbers:
            if numbers:
                flaws.append(
                    "contract must be 2, or left out; this release knows no later contract"
                )
            return BET_1
    if "type" in shape.names and any(map(_is_cancel, keys.values("type"))):
        form = CANCEL
    elif "draw_id" in shape.names and any(value != "" for value in keys.values("draw_id")):
        form = TICKET
    else:
        form = BET_2
    for name in shape.plan(form).foreign:
        if values_for(keys, name, form):
            flaws.append(f"a {form.noun} has no field {name}; leave it out")
    if unknown := shape.unknown:
        named = ", ".join(ascii(key[:_MOST_KEY_CHARACTERS]) for key in unknown[:_MOST_KEYS_NAMED])
        flaws.append(f"contract 2 has no field {named}; put your own fields in metadata")
    return form


def _is_cancel(value: object) -> bool:
    return isinstance(value, str) and value.lower() == "cancel"


def values_for(keys: Keys, name: str, form: Form) -> list[object]:
    """Finds the values given for a field.

    Blanks in an optional field are dropped, since serializers write them for "not set".
    """
    if not form.is_lenient:
        return keys.at(keys.shape.exact.get(name))
    values = keys.values(name)
    if not values or name in form.required:
        return values
    exact = [value for value in values if not _is_blank(value, name)]
    return exact or [v for v in keys.at(keys.shape.loose.get(name)) if not _is_blank(v, name)]


def _is_blank(value: object, name: str) -> bool:
    if CANCEL.by_name[name].kind is TIME and isinstance(value, str) and _ZERO_TIME.fullmatch(value):
        return True
    return value == ""


def read_form(keys: Keys, form: Form, flaws: list[str]) -> Wager | Malformed:
    """Reads an object as this kind of message. With any `flaws`, it cannot be played."""
    steps, others, _ = keys.shape.plan(form)
    given, row = keys.in_order, form.defaults.copy()
    for place, blanks, slot, read in steps:
        if (value := given[place]) not in blanks:
            try:
                row[slot] = read(value)
            except fields.FieldError:
                others += (slot,)
    errors = _read_others(keys, form, others, row) if others else {}
    if not (errors or flaws or form is TICKET or form is CANCEL):
        return Bet(*_of_a_bet(row))

    valid = {name: row[SLOTS[name]] for name in form.by_name if name not in errors}
    if errors or flaws:
        return _refusal(keys, form, valid, flaws, errors)
    if form is CANCEL:
        return _unplayable(valid, Reason.CANCELLED, _CANCELLED, CANCEL_FINGERPRINT)
    fingerprint = fingerprint_fields(valid, {})
    del valid["contract"], valid["type"]
    return Ticket(fingerprint=fingerprint, **valid)


class _Error(NamedTuple):
    """Not the exception itself, whose traceback would keep the whole document alive."""

    text: str
    is_out_of_range: bool


def _read_others(keys: Keys, form: Form, slots: Iterable[int], row: list[Any]) -> dict[str, _Error]:
    """Reads into `row` the fields that do not have just one valid value. Returns their errors."""
    errors = {}
    for slot in sorted(slots):
        name = _NAMES[slot]
        try:
            value = fields.read_values(values_for(keys, name, form), form.by_name[name].kind.read)
            if value is not None:
                row[slot] = value
            elif name in form.required:
                raise fields.FieldError(f"is missing; every {form.noun} needs it")
        except fields.FieldError as error:
            errors[name] = _Error(str(error), isinstance(error, fields.RangeError))
    return errors


def _refusal(
    keys: Keys, form: Form, valid: dict[str, Any], flaws: list[str], errors: dict[str, _Error]
) -> FlawedBet | Malformed:
    detail = "; ".join([*flaws, *(f"{name} {error.text}" for name, error in errors.items())])
    if "bet_id" in errors or "wallet_id" in errors:
        return Malformed(detail, valid.get("wallet_id"), valid.get("player_id"))
    only_range = not flaws and all(error.is_out_of_range for error in errors.values())
    reason = Reason.STAKE_OUT_OF_RANGE if only_range else Reason.INVALID_FIELD
    written = {name: ascii(as_parsed(values_for(keys, name, form))) for name in errors}
    return _unplayable(valid, reason, detail, fingerprint_fields(valid, written))


def _unplayable(
    valid: Mapping[str, Any], reason: Reason, detail: str, fingerprint: str
) -> FlawedBet:
    kept = {name: valid[name] for name in FlawedBet.__struct_fields__ if name in valid}
    return FlawedBet(reason=reason, detail=detail, fingerprint=fingerprint, **kept)


def read_as_released(message: bytes | None) -> Reading:
    """Reads a message as release 0.1.0 did.

    That release's verdicts stand, so they are checked against this reading. A flaw's wording may
    differ.
    """
    flaws: list[str] = []
    try:
        keys, was_opened_before = open_message(message, flaws)
    except DocumentError as error:
        return Malformed("; ".join([*flaws, str(error)]))
    if not was_opened_before:
        return Malformed("the message is in an envelope that was not known")
    return read_form(keys, _AS_RELEASED, flaws)


def read_former(message: bytes) -> Wager | None:
    """Reads a message as release 0.1.0 did, if that release took other values from it for a bet."""
    flaws: list[str] = []
    try:
        keys, was_opened_before = open_message(message, flaws)
    except DocumentError:
        return None
    is_read_anew = choose_form(keys, []) is not BET_1 or any(
        values_for(keys, name, BET_1) != values_for(keys, name, _AS_RELEASED)
        for name in keys.shape.names & BET_1.by_name.keys()
    )
    if not (is_read_anew and was_opened_before):
        return None
    released = read_form(keys, _AS_RELEASED, flaws)
    return None if isinstance(released, Malformed) else released
