"""Event ids and content fingerprints. Wallets and the ledger store these: never change them."""

import json
from collections.abc import Mapping, Sequence
from hashlib import sha256
from json.encoder import encode_basestring_ascii
from operator import attrgetter

from worker.core.events.answers import Acceptance, Payout, Source
from worker.core.events.bet import FlawedBet, PayOrder, Ticket, Wager
from worker.core.fair.hashing import sha256_hex

# What makes two messages with one id the same bet. The times and `metadata` are left out, since a
# retry may write them afresh.
CONTENT_FIELDS = (
    "player_id",
    "game",
    "currency",
    "stake_minor",
    "server_seed_hash",
    "client_seed",
    "nonce",
)
# These count only where they are set, so that the bets without them keep their fingerprints.
_OPTIONAL_CONTENT = ("picks", "round_id", "funding", "draw_id")
ALL_CONTENT_FIELDS = (*CONTENT_FIELDS, *_OPTIONAL_CONTENT)
_SEED_HASH, _NONCE = map(CONTENT_FIELDS.index, ("server_seed_hash", "nonce"))
_solo_content = attrgetter(*ALL_CONTENT_FIELDS[:-1])

CANCEL_FINGERPRINT = "cancel"
"""Matches any content, so every bet under a cancelled id is a repeat and gets no answer."""
ERASED_FINGERPRINT = "erased"
"""Matches any content too: with the player's id and client seed gone, none can be compared."""


def _digest(*parts: str) -> str:
    # No part can hold a NUL, so different parts never join into the same text.
    return sha256_hex("\0".join(parts))[:32]


def verdict_id(wallet_id: str, bet_id: str) -> str:
    """The event id of a bet's verdict.

    A payout and a refund share it, so a wallet's unique key on it admits only one.
    """
    # The same as `_digest`, but inlined, because it runs for every bet.
    return sha256_hex(f"verdict\0{wallet_id}\0{bet_id}")[:32]


def conflict_id(bet: Wager) -> str:
    return _digest("conflict", bet.wallet_id, bet.bet_id, fingerprint(bet))


def acceptance_id(wallet_id: str, bet_id: str) -> str:
    return _digest("accepted", wallet_id, bet_id)


def adjustment_id(wallet_id: str, bet_id: str, sequence: int) -> str:
    return _digest("adjustment", wallet_id, bet_id, str(sequence))


def malformed_id(source: Source, raw: bytes) -> str:
    place = f"{source.epoch}/{source.partition}/{source.offset}"
    return _digest("malformed", place, sha256(raw).hexdigest())


class _Json(str):
    """A field's part of the hashed text, where that is not just its value in quotes."""


_MISSING = _Json("[null]")


def fingerprint(bet: Wager | PayOrder | Payout | Acceptance) -> str:
    if isinstance(bet, (FlawedBet, Ticket, PayOrder)):
        return bet.fingerprint
    return _fingerprint_sound([*_solo_content(bet), getattr(bet, "draw_id", None)])


def fingerprint_content(content: Mapping[str, object]) -> str:
    """Hashes the ALL_CONTENT_FIELDS of a sound bet or ticket."""
    return _fingerprint_sound([content[name] for name in ALL_CONTENT_FIELDS])


def fingerprint_fields(valid: Mapping[str, object], invalid: Mapping[str, str]) -> str:
    """Hashes a bet's content: valid fields by their canonical value, invalid ones as written."""
    content = {name: _Json(json.dumps([text])) for name, text in invalid.items()} | dict(valid)
    required = [content.get(name, _MISSING) for name in CONTENT_FIELDS]
    return _fingerprint([*required, *map(content.get, _OPTIONAL_CONTENT)])


def _fingerprint_sound(content: list[object]) -> str:
    if content[-1]:  # a draw's id: the ticket's message had no seed hash or nonce
        content[_SEED_HASH] = content[_NONCE] = _MISSING
    return _fingerprint(content)


def _fingerprint(content: Sequence[object]) -> str:
    """Hashes the values of ALL_CONTENT_FIELDS as a JSON array, spelled as `json.dumps` would.

    It is written out here, since `json.dumps` would take longer than the rest of a ticket's check.
    """
    *required, picks, round_id, funding, draw_id = content
    text = ", ".join(map(_as_json, required))
    if picks:
        text += f", {_as_json(picks)}"
    if round_id is not None:
        text += f', {{"round_id": {_as_json(round_id)}}}'
    if funding not in (None, "cash"):
        text += f', {{"funding": {_as_json(funding)}}}'
    if draw_id is not None:
        text += f', {{"draw_id": {_as_json(draw_id)}}}'
    return _digest("content", f"[{text}]")


def _as_json(value: object) -> str:
    return value if type(value) is _Json else encode_basestring_ascii(str(value))
