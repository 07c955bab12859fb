"""What the worker says about a bet. Amounts are digit strings, so JavaScript keeps them whole."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from worker.core.events.bet import Funding
from worker.core.games.outcome import Outcome

Digits = Annotated[str, Meta(pattern="^[0-9]+$", description="Whole minor units.")]
EventId = Annotated[str, Meta(description="The same whenever this event is sent or derived.")]
RoundId = Annotated[str, Meta(description="The wallet's own, from a contract 2 bet.")]
DrawId = Annotated[str, Meta(description="The shared draw, if the bet is a ticket for one.")]
Metadata = Annotated[
    Raw, Meta(description="From a contract 2 bet.", extra_json_schema={"type": "object"})
]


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
    EXPIRED = "expired"
    CANCELLED = "cancelled"
    DRAW_CLOSED = "draw_closed"
    DRAW_CANCELLED = "draw_cancelled"

    @property
    def refunds(self) -> bool:
        """Whether a rejection for this reason returns the stake.

        Only a bet's first verdict moves money. A malformed message names no bet, and a conflicting
        one names a bet that came earlier.
        """
        return self not in (Reason.MALFORMED, Reason.BET_ID_CONFLICT)


class Source(Struct, frozen=True, gc=False, omit_defaults=True):
    """Where the message stood on the bets topic."""

    partition: int
    offset: int
    epoch: Annotated[int, Meta(description="How often the topic had been recreated by then.")] = 0


Position = tuple[int, int]
"""An epoch and an offset on one partition. Positions sort in the order that bets were read."""

FIRST_POSITION: Position = 0, 0


def position_of(source: Source) -> Position:
    return source.epoch, source.offset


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
    round_id: RoundId | None = None
    funding: Funding | None = None
    metadata: Metadata | UnsetType = UNSET
    traceparent: str | None = None
    """On Kafka this is a header, and not part of the event's JSON."""
    draw_id: DrawId | None = None

    @property
    def spots(self) -> int | None:
        return len(self.picks) if self.picks else None


def _null() -> Any:
    """A default of None that is written as null. msgspec omits only the defaults it can see."""
    return msgspec.field(default_factory=lambda: None)


class Rejection(Struct, frozen=True, gc=False, kw_only=True, omit_defaults=True, tag="rejection"):
    """A refused bet or an unreadable message. If `refund` is true the wallet returns the stake."""

    event_id: EventId
    reason: Reason
    detail: str
    refund: bool
    wallet_id: str | None = _null()
    bet_id: str | None = _null()
    player_id: str | None = _null()
    game: str | None = _null()
    currency: str | None = _null()
    stake_minor: Digits | None = _null()
    server_seed_hash: str | None = _null()
    nonce: int | None = _null()
    fingerprint: Annotated[str, Meta(description="Tells a repeat from other content.")] | None = (
        _null()
    )
    source: Source
    rejected_at: datetime
    raw: Annotated[bytes, Meta(description="The message's first 64 KiB, unless turned off.")] = (
        msgspec.field(name="raw_base64")
    )
    round_id: RoundId | None = None
    funding: Funding | None = None
    metadata: Metadata | UnsetType = UNSET
    traceparent: str | None = None
    """On Kafka this is a header, and not part of the event's JSON."""
    draw_id: DrawId | None = None


class Acceptance(Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True, tag="accepted"):
    """A ticket that is in its draw. It moves no money: a payout or a refund follows later."""

    event_id: EventId
    wallet_id: str
    bet_id: str
    player_id: str
    game: str
    currency: str
    stake_minor: Digits
    draw_id: DrawId
    server_seed_hash: Annotated[str, Meta(description="The draw's commitment.")]
    client_seed: str
    nonce: Annotated[int, Meta(description="The ticket's number, which is its first card's.")]
    cards: Annotated[list[list[list[int]]], Meta(description="A hall's, each in rows.")] | None = (
        None
    )
    picks: Annotated[tuple[int, ...], Meta(description="Keno's, ascending.")] | None = None
    source: Source
    accepted_at: datetime
    placed_at: datetime | None = None
    round_id: RoundId | None = None
    funding: Funding | None = None
    metadata: Metadata | UnsetType = UNSET
    traceparent: str | None = None
    """On Kafka this is a header, and not part of the event's JSON."""


VOIDED = "voided"
"""The reason of an adjustment that undoes a bet. It is the bet's last, and RTP leaves it out."""


class Adjustment(Struct, frozen=True, gc=False, omit_defaults=True, tag="adjustment"):
    """Corrects or voids a payout. The wallet credits `amount_minor`, even if zero or negative."""

    event_id: EventId
    corrects: Annotated[str, Meta(description="The payout's event_id.")]
    sequence: Annotated[int, Meta(description="1 for a bet's first adjustment.")]
    reason: Annotated[str, Meta(description="underpaid, overpaid, wrong_outcome or voided.")]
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
    round_id: RoundId | None = None
    funding: Funding | None = None
    metadata: Metadata | UnsetType = UNSET


Verdict = Payout | Rejection
Event = Verdict | Adjustment

encode_event = msgspec.json.Encoder().encode
decode_event = msgspec.json.Decoder(Event).decode
decode_acceptance = msgspec.json.Decoder(Acceptance).decode


def metadata_from_text(text: str | None) -> Raw | UnsetType:
    """Wraps JSON text as an event's metadata. It is not parsed, so numbers stay as written."""
    return UNSET if text is None else Raw(text.encode())


def metadata_as_text(metadata: Raw | UnsetType) -> str | None:
    return None if metadata is UNSET else bytes(metadata).decode()


def event_fields(event: Event | Acceptance) -> dict[str, Any]:
    """The event's JSON as a dict, for a reply that adds to it. msgspec can encode the result."""
    fields: dict[str, Any] = msgspec.to_builtins(event, builtin_types=[Raw])
    fields.pop("traceparent", None)
    return fields
