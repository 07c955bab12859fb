"""Reads a message's bytes as a bet. It never raises: a bad message is returned as a value."""

from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from worker.core.events import fields
from worker.core.events.bet import (
    DEFAULT_WALLET,
    MAX_MESSAGE_BYTES,
    MAX_METADATA_BYTES,
    Bet,
    Reading,
    Remarks,
)
from worker.core.events.document import MAX_DEPTH
from worker.core.events.lenient import read_and_remark
from worker.core.events.pay_orders import read_pay_order
from worker.core.events.table import BET_1, FIELDS
from worker.core.games.catalog import DEFAULT_GAME

_PlainBet = msgspec.defstruct(
    "_PlainBet",
    [
        (field.name, field.kind.plain)
        if field.name in BET_1.required
        else (field.name, field.kind.plain | UnsetType, UNSET)
        for field in FIELDS
    ],
    kw_only=True,
    gc=False,
    forbid_unknown_fields=True,
)
_decode_plain = msgspec.json.Decoder(_PlainBet).decode
_encode = msgspec.json.Encoder().encode
_BACKSLASH, _SPACE = b"\\ "  # `in` finds a number ten times as fast as it finds bytes


def read_bet(message: bytes | None) -> Reading:
    return read_message(message)[0]


def read_message(message: bytes | None) -> tuple[Reading, Remarks | None]:
    if message and (plain := _read_plain(message)):
        return plain
    if message and (order := read_pay_order(message)):
        return order, None
    return read_and_remark(message)


def _read_plain(message: bytes) -> tuple[Bet, Remarks | None] | None:
    """Reads a bet quickly if it has the usual spelling, and otherwise returns None.

    Whenever it returns a bet, `read_and_remark` would return the same.
    """
    # In ASCII with no escapes, a string's length is its size in bytes and it holds no NUL.
    if len(message) > MAX_MESSAGE_BYTES or not message.isascii() or _BACKSLASH in message:
        return None
    try:
        compact = _compact(message) if _SPACE in message else message
        plain: Any = _decode_plain(compact)
        placed_at = None if plain.placed_at is UNSET else fields.time(plain.placed_at)
    except (ValueError, RecursionError):
        return None
    picks = plain.picks
    if (
        len(_encode(plain)) != len(compact)  # a key was given twice, and msgspec kept only one
        or (picks and len(set(picks)) < len(picks))
        or not plain.currency.isalnum()
        or plain.server_seed_hash.encode().translate(None, b"0123456789abcdef")
    ):
        return None
    bet = Bet(
        plain.wallet_id or DEFAULT_WALLET,
        plain.bet_id,
        plain.player_id,
        plain.game or DEFAULT_GAME,
        plain.currency.upper(),
        plain.stake_minor,
        plain.server_seed_hash,
        plain.client_seed,
        plain.nonce,
        placed_at,
        tuple(sorted(picks)) if picks else None,
    )
    if plain.contract:
        return _with_contract_2(bet, plain)
    # Under contract 1 the fields of contract 2 are unknown, and ignored. Metadata may nest too
    # deep, though, so a message that has it takes the slow path.
    return (bet, None) if plain.metadata is UNSET else None


def _with_contract_2(bet: Bet, plain: Any) -> tuple[Bet, Remarks] | None:
    if not (plain.wallet_id and plain.game) or plain.type == "cancel":
        return None
    metadata = None if plain.metadata is UNSET else _compact(plain.metadata).decode()
    if metadata is not None and not (
        metadata.startswith("{")
        and len(metadata) <= MAX_METADATA_BYTES
        and metadata.count("{") + metadata.count("[") < MAX_DEPTH - 1
    ):
        return None
    try:
        expires_at = None if plain.expires_at is UNSET else fields.time(plain.expires_at)
    except fields.FieldError:
        return None
    whole = msgspec.structs.replace(
        bet,
        expires_at=expires_at,
        round_id=plain.round_id or None,
        funding=plain.funding or "cash",
        metadata=metadata,
    )
    return whole, Remarks(former=bet)


def _compact(json: bytes) -> bytes:
    return msgspec.json.format(json, indent=-1)
