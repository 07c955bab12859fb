"""From a message's bytes to a bet. This never raises: a bad message is a value."""

from datetime import UTC, datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from worker.events.bet import (
    DEFAULT_WALLET,
    MAX_ID_BYTES,
    MAX_MESSAGE_BYTES,
    MAX_PICKS,
    Bet,
    Reading,
)
from worker.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.events.lenient import read_leniently
from worker.fair.draw import MAX_CLIENT_SEED_BYTES, MAX_NONCE
from worker.games.catalog import DEFAULT_GAME

_Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID_BYTES)]
_Pick = Annotated[int, Meta(ge=1, le=255)]


class _PlainBet(Struct, gc=False, forbid_unknown_fields=True):
    bet_id: _Id
    player_id: _Id
    stake_minor: Annotated[int, Meta(ge=1, le=2**63 - 1)]
    currency: Annotated[str, Meta(min_length=2, max_length=12)]
    server_seed_hash: Annotated[str, Meta(min_length=64, max_length=64)]
    client_seed: Annotated[str, Meta(min_length=1, max_length=MAX_CLIENT_SEED_BYTES)]
    nonce: Annotated[int, Meta(ge=0, le=MAX_NONCE)]
    wallet_id: _Id = ""
    game: _Id = ""
    placed_at: Annotated[datetime, Meta(tz=True)] | None = None
    picks: Annotated[list[_Pick], Meta(min_length=1, max_length=MAX_PICKS)] | None = None


_decode_plain = msgspec.json.Decoder(_PlainBet).decode
_BACKSLASH = ord("\\")  # `in` finds a number ten times as fast as it finds bytes
_REQUIRED_QUOTES = 24  # seven keys and five string values


def read_bet(message: bytes | None) -> Reading:
    return (message and _read_plain(message)) or read_leniently(message)


def _read_plain(message: bytes) -> Bet | None:
    """A shortcut for the canonical spelling. Where it answers, `read_leniently` says the same."""
    # In ASCII with no escapes, a string's length is its size in bytes and it holds no NUL.
    if len(message) > MAX_MESSAGE_BYTES or not message.isascii() or _BACKSLASH in message:
        return None
    try:
        plain = _decode_plain(message)
    except msgspec.DecodeError:
        return None
    placed_at, picks = plain.placed_at, plain.picks
    # msgspec lets the last of two equal keys win. Their extra quotes give them away.
    quotes = _REQUIRED_QUOTES + (4 if plain.wallet_id else 0) + (4 if plain.game else 0)
    quotes += (4 if placed_at else 0) + (2 if picks else 0)
    if (
        message.count(b'"') != quotes
        or (picks and len(set(picks)) < len(picks))
        or not plain.currency.isalnum()
        or plain.server_seed_hash.encode().translate(None, b"0123456789abcdef")
        or (placed_at is not None and not EARLIEST_TIME <= placed_at < LATEST_TIME)
    ):
        return None
    return Bet(
        plain.wallet_id or DEFAULT_WALLET,
        plain.bet_id,
        plain.player_id,
        plain.game or DEFAULT_GAME,
        plain.currency.upper(),
        plain.stake_minor,
        plain.server_seed_hash,
        plain.client_seed,
        plain.nonce,
        placed_at and placed_at.astimezone(UTC),
        tuple(sorted(picks)) if picks else None,
    )
