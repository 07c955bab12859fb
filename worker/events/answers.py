"""What the worker says about a bet. Amounts are digit strings, so JavaScript keeps them whole."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from worker.games.outcome import Outcome

Digits = Annotated[str, Meta(pattern="^[0-9]+$", description="Whole minor units.")]
EventId = Annotated[str, Meta(description="The same whenever this event is sent or derived.")]


class Reason(StrEnum):
    """Why a message was refused."""

    MALFORMED = "malformed"
    INVALID_FIELD = "invalid_field"
    UNKNOWN_GAME = "unknown_game"
    GAME_DISABLED = "game_disabled"
    STAKE_OUT_OF_RANGE = "stake_out_of_range"
    UNKNOWN_SEED = "unknown_seed"
    SEED_NOT_OWNED = "seed_not_owned"
    SEED_REVEALED = "seed_revealed"
    NONCE_REUSED = "nonce_reused"
    BET_ID_CONFLICT = "bet_id_conflict"

    @property
    def refunds(self) -> bool:
        """Only a bet's first verdict moves money, and these two are nobody's first verdict."""
        return self not in (Reason.MALFORMED, Reason.BET_ID_CONFLICT)


class Source(Struct, frozen=True, gc=False, omit_defaults=True):
    """Where the message stood on the bets topic."""

    partition: int
    offset: int
    epoch: Annotated[int, Meta(description="How often the topic had been recreated by then.")] = 0


class Payout(Struct, frozen=True, gc=False, omit_defaults=True, tag="payout"):
    """A settled bet, won or lost. The wallet credits `amount_minor`."""

    event_id: EventId
    wallet_id: str
    bet_id: str
    player_id: str
    game: str
    currency: str
    stake_minor: Digits
    amount_minor: Digits
    pay100: Annotated[int, Meta(description="The multiplier in hundredths, stake included.")]
    outcome: Outcome
    server_seed_hash: str
    client_seed: str
    nonce: int
    source: Source
    settled_at: datetime
    placed_at: datetime | None = None
    picks: Annotated[tuple[int, ...], Meta(description="Keno's, ascending.")] | None = None

    @property
    def spots(self) -> int | None:
        return len(self.picks) if self.picks else None


class Rejection(Struct, frozen=True, gc=False, kw_only=True, tag="rejection"):
    """A refused bet or an unreadable message. If `refund` is true the wallet returns the stake."""

    event_id: EventId
    reason: Reason
    detail: str
    refund: bool
    wallet_id: str | None = None
    bet_id: str | None = None
    player_id: str | None = None
    game: str | None = None
    currency: str | None = None
    stake_minor: Digits | None = None
    server_seed_hash: str | None = None
    nonce: int | None = None
    fingerprint: Annotated[str, Meta(description="Tells a repeat from other content.")] | None = (
        None
    )
    source: Source
    rejected_at: datetime
    raw: Annotated[bytes, Meta(description="The message's first 64 KiB.")] = msgspec.field(
        name="raw_base64"
    )


class Adjustment(Struct, frozen=True, gc=False, tag="adjustment"):
    """Corrects a payout. The wallet credits `amount_minor`, which may be negative or zero."""

    event_id: EventId
    corrects: Annotated[str, Meta(description="The payout's event_id.")]
    sequence: Annotated[int, Meta(description="1 for a bet's first adjustment.")]
    reason: str
    wallet_id: str
    bet_id: str
    player_id: str
    game: str
    currency: str
    amount_minor: Annotated[str, Meta(pattern="^-?[0-9]+$", description="Whole minor units.")]
    pay100: Annotated[int, Meta(description="The right multiplier.")]
    outcome: Annotated[Outcome, Meta(description="The right outcome.")]
    source: Source
    adjusted_at: datetime


Verdict = Payout | Rejection
Event = Verdict | Adjustment

encode_event = msgspec.json.Encoder().encode
decode_event = msgspec.json.Decoder(Event).decode
