"""Event ids and content fingerprints. Wallets and the ledger store these: never change them."""

import json
from collections.abc import Mapping
from hashlib import sha256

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
_OPTIONAL_CONTENT = {"picks": None, "round_id": None, "funding": "cash", "draw_id": None}
ALL_CONTENT_FIELDS = (*CONTENT_FIELDS, *_OPTIONAL_CONTENT)
_GIVEN_BY_A_DRAW = ("server_seed_hash", "nonce")

CANCEL_FINGERPRINT = "cancel"
"""Matches any content, so every bet under a cancelled id is a repeat and gets no answer."""
ERASED_FINGERPRINT = "erased"
"""Matches any content too: with the player's id and client seed gone, none can be compared."""


def _digest(*parts: str) -> str:
    # No part can hold a NUL, so different parts never join into the same text.
    return sha256("\0".join(parts).encode()).hexdigest()[:32]


def verdict_id(wallet_id: str, bet_id: str) -> str:
    """The event id of a bet's verdict.

    A payout and a refund share it, so a wallet's unique key on it admits only one.
    """
    # The same as `_digest`, but inlined and using the kernel's hash, because it runs for every bet.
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


def fingerprint(bet: Wager | PayOrder | Payout | Acceptance) -> str:
    if isinstance(bet, FlawedBet | Ticket | PayOrder):
        return bet.fingerprint
    return fingerprint_content({name: getattr(bet, name, None) for name in ALL_CONTENT_FIELDS})


def fingerprint_content(content: Mapping[str, object]) -> str:
    """Hashes the ALL_CONTENT_FIELDS of a sound bet or ticket."""
    if content["draw_id"]:  # the ticket's message had no seed hash or nonce
        content = {name: value for name, value in content.items() if name not in _GIVEN_BY_A_DRAW}
    return fingerprint_fields(content, {})


def fingerprint_fields(valid: Mapping[str, object], invalid: Mapping[str, str]) -> str:
    """Hashes a bet's content: valid fields by their canonical value, invalid ones as written."""

    def content_of(name: str) -> object:
        return str(valid[name]) if name in valid else [invalid.get(name)]

    content = [content_of(name) for name in CONTENT_FIELDS]
    for name, default in _OPTIONAL_CONTENT.items():
        if name in invalid or valid.get(name) not in (None, (), default):
            content.append(content_of(name) if name == "picks" else {name: content_of(name)})
    return _digest("content", json.dumps(content))
