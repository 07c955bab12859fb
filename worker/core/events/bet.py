"""What a message can be read as: a bet, a flawed bet, a ticket, a pay order, or malformed."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

DEFAULT_WALLET = "main"
MAX_ID_BYTES = 128
MAX_PICKS = 20
MAX_CARDS = 100
MAX_METADATA_BYTES = 2 * 1024
MAX_MESSAGE_BYTES = 64 * 1024
# An oversized bet is still read up to this size, only to learn whose stake to refund.
MAX_READ_BYTES = 2 * 1024 * 1024
# Readers cut a message to this size. The extra byte shows that it was too large to read.
MAX_KEPT_BYTES = MAX_READ_BYTES + 1

BetKey = tuple[str, str]
"""A bet's identity: (wallet_id, bet_id)."""
Funding = Literal["cash", "bonus", "free"]


class Bet(Struct, frozen=True, gc=False):
    """A well-formed bet in its one canonical spelling."""

    wallet_id: str
    bet_id: str
    player_id: str
    game: str
    currency: str
    stake_minor: int
    server_seed_hash: str
    client_seed: str
    nonce: int
    placed_at: datetime | None = None
    picks: tuple[int, ...] | None = None
    """Keno's chosen numbers, ascending."""
    # The rest are None unless the bet uses contract 2, which always has a `funding`.
    expires_at: datetime | None = None
    round_id: str | None = None
    funding: Funding | None = None
    metadata: str | None = None
    """A JSON object, as compact text."""


class FlawedBet(Struct, frozen=True, gc=False):
    """A message that says which bet it is but cannot be played. Unreadable fields are None.

    A cancel is one too, with the reason `cancelled`.
    """

    wallet_id: str
    bet_id: str
    reason: str
    detail: str
    fingerprint: str
    player_id: str | None = None
    game: str | None = None
    currency: str | None = None
    stake_minor: int | None = None
    server_seed_hash: str | None = None
    nonce: int | None = None
    round_id: str | None = None
    funding: Funding | None = None
    metadata: str | None = None
    draw_id: str | None = None


class Ticket(Struct, frozen=True, gc=False, kw_only=True):
    """A well-formed ticket for a shared draw."""

    wallet_id: str
    bet_id: str
    fingerprint: str
    player_id: str
    game: str
    currency: str
    stake_minor: int
    draw_id: str
    client_seed: str
    cards: int = 1
    picks: tuple[int, ...] | None = None
    placed_at: datetime | None = None
    expires_at: datetime | None = None
    round_id: str | None = None
    funding: Funding | None = None
    metadata: str | None = None


class PayOrder(Struct, frozen=True, gc=False):
    """A worker's own message, which asks for a ticket's verdict now that its draw is decided.

    The ledger alone says what is due, if anything.
    """

    wallet_id: str
    bet_id: str
    fingerprint: str


class Malformed(Struct, frozen=True, gc=False):
    """A message that does not say which bet it is."""

    detail: str
    wallet_id: str | None = None
    player_id: str | None = None


Wager = Bet | Ticket | FlawedBet
"""A wallet's message that names a bet. The first one under an id takes that id."""
Reading = Wager | PayOrder | Malformed
"""`settlement.decide` is where these are told apart."""


class Remarks(Struct, frozen=True, gc=False):
    """What else the reader noticed about a message. Most messages have none."""

    game_id: str | None = None
    """Its `game_id`, if it has no `game`. The wallet may have meant that game."""
    may_change_wallet: bool = False
    """Whether release 0.1.0 may have read it as another wallet's bet."""
