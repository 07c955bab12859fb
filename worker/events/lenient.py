"""Reads a bet in any spelling that the contract allows, and names what is wrong with the rest."""

import base64
from collections.abc import Callable
from typing import Any

from worker.events import fields
from worker.events.answers import Reason
from worker.events.bet import (
    DEFAULT_WALLET,
    MAX_KEPT_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_READ_BYTES,
    Bet,
    FlawedBet,
    Malformed,
    Reading,
)
from worker.events.document import MAX_DEPTH, DocumentError, Object, parse
from worker.events.identity import fingerprint_fields
from worker.games.catalog import DEFAULT_GAME

_REGISTRY_PREFIX_BYTES = 5
_READERS: dict[str, Callable[[object], object]] = {
    "bet_id": fields.identifier,
    "wallet_id": fields.identifier,
    "player_id": fields.identifier,
    "game": fields.identifier,
    "currency": fields.currency,
    "stake_minor": fields.stake,
    "server_seed_hash": fields.seed_hash,
    "client_seed": fields.client_seed,
    "nonce": fields.nonce,
    "placed_at": fields.time,
    "picks": fields.picks,
}
_DEFAULTS = {"wallet_id": DEFAULT_WALLET, "game": DEFAULT_GAME, "placed_at": None, "picks": None}


def read_leniently(message: bytes | None) -> Reading:
    if message is None:
        return Malformed("the message is a tombstone; send the bet as a JSON object")
    if len(message) > MAX_READ_BYTES:
        return Malformed(_too_large(f"{MAX_KEPT_BYTES} bytes or more"))
    if not message.strip():
        return Malformed("the message is empty; send the bet as a JSON object")
    flaws = [_too_large(f"{len(message)} bytes")] if len(message) > MAX_MESSAGE_BYTES else []
    try:
        document = _unwrap(_parse(_strip_prefix(message), flaws), flaws)
    except DocumentError as error:
        return Malformed("; ".join([*flaws, str(error)]))
    return _read_bet(document, flaws)


def _too_large(size: str) -> str:
    return f"the message is {size}; keep it within {MAX_MESSAGE_BYTES}"


def _strip_prefix(message: bytes) -> bytes:
    # A schema registry's framing: a zero byte, then a four-byte schema id.
    return message[_REGISTRY_PREFIX_BYTES:] if message[0] == 0 else message


def _parse(data: bytes, flaws: list[str]) -> Object:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        flaws.append(f"the message is not UTF-8 at byte {error.start}; encode it as UTF-8")
        text = data.decode("utf-8-sig", "surrogateescape")
    try:
        document, whole = parse(text)
    except DocumentError as error:
        raise DocumentError(f"the message is not JSON: {error}") from None
    if not whole:
        flaws.append(f"the message nests {MAX_DEPTH} levels deep or more; flatten it")
    if not isinstance(document, Object):
        raise DocumentError("the message must be one JSON object")
    return document


def _unwrap(document: Object, flaws: list[str]) -> Object:
    """The bet inside a structured CloudEvents envelope, or the document itself."""
    payloads = document.spellings("data", "data_base64")
    if not (payloads and document.spellings("specversion")):
        return document
    if len(payloads) > 1:
        raise DocumentError("the CloudEvents envelope has more than one data; send one")
    payload = payloads[0]
    if isinstance(payload, str) and document.spellings("data_base64"):
        try:
            return _parse(base64.b64decode(payload, validate=True), flaws)
        except DocumentError:
            raise
        except ValueError:
            raise DocumentError("the CloudEvents data_base64 is not base64") from None
    if isinstance(payload, str):
        return _parse(payload.encode("utf-8", "surrogatepass"), flaws)
    if not isinstance(payload, Object):
        raise DocumentError("the CloudEvents data must be the bet, as a JSON object")
    return payload


def _read_bet(document: Object, flaws: list[str]) -> Reading:
    valid: dict[str, Any] = {}
    # Text, not the exceptions: their tracebacks would keep the whole document alive.
    errors: dict[str, str] = {}
    only_range = not flaws
    for name, reader in _READERS.items():
        try:
            value = fields.read_field(document, name, reader)
            if value is None and name not in _DEFAULTS:
                raise fields.FieldError("is missing; every bet needs it")
            valid[name] = _DEFAULTS[name] if value is None else value
        except fields.FieldError as error:
            errors[name] = str(error)
            only_range &= isinstance(error, fields.RangeError)
    if not errors and not flaws:
        return Bet(**valid)

    detail = "; ".join([*flaws, *(f"{name} {error}" for name, error in errors.items())])
    if "bet_id" in errors or "wallet_id" in errors:
        return Malformed(detail, valid.get("wallet_id"), valid.get("player_id"))
    written = {name: ascii(fields.spellings(document, name)) for name in errors}
    return FlawedBet(
        reason=Reason.STAKE_OUT_OF_RANGE if only_range else Reason.INVALID_FIELD,
        detail=detail,
        fingerprint=fingerprint_fields(valid, written),
        **{name: value for name, value in valid.items() if name in FlawedBet.__struct_fields__},
    )
