"""A draw and its list of tickets. Nothing here names a player."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from itertools import pairwise
from typing import Annotated

from msgspec import Meta, Struct

from worker.core.draws.beacon import Beacon
from worker.core.events.answers import Digits
from worker.core.fair.hashing import sha256_hex

MOST_CARDS = 250_000
"""The most cards in one draw. At this many, the draw is sold out."""

OPEN, CLOSED, DECIDED, FINISHED = range(4)
"""A draw's steps. One that is cancelled goes straight from OPEN to DECIDED."""
WAITING_FOR = {OPEN: "close", CLOSED: "beacon", DECIDED: "payouts"}


Moment = Annotated[datetime, Meta(tz=True)]


class State(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    SETTLED = "settled"
    CANCELLED = "cancelled"


class Entry(Struct, frozen=True, gc=False, omit_defaults=True):
    """A ticket as the public list has it."""

    number: Annotated[int, Meta(description="Its first card's. Cards count from 0, as sold.")]
    cards: int
    key: Annotated[str, Meta(description="The first 16 hex digits of the client seed's SHA-256.")]
    stake_minor: Digits
    picks: tuple[int, ...] = ()

    @property
    def card_numbers(self) -> range:
        return range(self.number, self.number + self.cards)


class StageResult(Struct, frozen=True):
    name: str
    call: Annotated[int, Meta(description="How many balls had been called when it ended.")]
    prize_minor: Digits
    winners: Annotated[list[int], Meta(description="The numbers of the cards that share it.")]
    """Empty if nobody won it within its calls. Its prize is then 0."""

    def shares(self) -> dict[int, int]:
        return equal_shares(int(self.prize_minor), self.winners)


class Pot(Struct, frozen=True):
    """A jackpot's pot, before and after one draw. The house's seed is part of what was added."""

    before_minor: Digits
    added_minor: Digits
    paid_minor: Digits
    after_minor: Digits

    @classmethod
    def at(cls, amount_minor: int) -> "Pot":
        """The pot as a draw shows it that has not played."""
        return cls(str(amount_minor), "0", "0", str(amount_minor))


class Witnessing(Struct, frozen=True):
    """Who must cosign a draw's list before its beacon round. They are named when it opens."""

    log_key: Annotated[str, Meta(description="The public log's verifier key.")]
    witnesses: Annotated[list[str], Meta(description="Their keys. More than half must cosign.")]
    proof: Annotated[str, Meta(description="Once it has closed: tlog-proof text.")] | None = None


class Draw(Struct, frozen=True, kw_only=True):
    """Each step of a draw adds to this, and changes only `state` and `jackpot`."""

    draw_id: str
    state: State
    game: str
    fingerprint: Annotated[str, Meta(description="Of the game's rules.")]
    currency: str
    price_minor: Annotated[Digits, Meta(description="Of a card. Keno may have none.")] | None
    commitment: str
    beacon: Annotated[Beacon | None, Meta(description="If null, an insider could foresee it.")]
    schedule: str | None = None
    prize_cap_minor: (
        Annotated[Digits, Meta(description="The most that keno pays in all.")] | None
    ) = None
    wallets: Annotated[list[str], Meta(description="Only their tickets are taken.")] | None = None
    witnessing: Witnessing | None = None
    opened_at: Moment
    closes_at: Moment

    closed_at: Moment | None = None
    ticket_count: int = 0
    sales_minor: Digits = "0"
    tickets_digest: str | None = None
    server_seed: str | None = None

    decided_at: Moment | None = None
    cancelled_because: str | None = None
    balls: list[int] | None = None
    stages: list[StageResult] = []
    prizes_minor: Digits | None = None
    house_minor: (
        Annotated[
            str, Meta(description="Sales less prizes and the pot's growth. It may be negative.")
        ]
        | None
    ) = None
    expected_minor: Annotated[float, Meta(description="The prizes' mean.")] | None = None
    guarantees_minor: Annotated[Digits, Meta(description="What guarantees added.")] | None = None
    jackpot: Pot | None = None
    jackpot_follows: Annotated[str, Meta(description="The draw that had the pot last.")] | None = (
        None
    )
    cut_minor: Annotated[Digits, Meta(description="What the cap kept back.")] | None = None
    expected_cut_minor: Annotated[float, Meta(description="Its mean.")] | None = None

    finished_at: (
        Annotated[datetime, Meta(description="When every ticket had its answer.")] | None
    ) = None

    @property
    def step(self) -> int:
        if self.finished_at:
            return FINISHED
        if self.decided_at:
            return DECIDED
        return CLOSED if self.closed_at else OPEN

    @property
    def jackpot_paid_minor(self) -> int:
        return int(self.jackpot.paid_minor) if self.jackpot else 0

    @property
    def next_step_at(self) -> datetime:
        """When its next step is due."""
        if self.state is State.CLOSED and self.beacon:
            return self.beacon.due_at
        return self.decided_at or self.closed_at or self.closes_at


def equal_shares(prize_minor: int, cards: Sequence[int]) -> dict[int, int]:
    """Each card's equal part. Odd units go one each to the cards that were sold first."""
    share, odd = divmod(prize_minor, len(cards) or 1)
    return {card: share + 1 if n < odd else share for n, card in enumerate(cards)}


def are_in_order(entries: Iterable[Entry]) -> bool:
    """Whether no two tickets share a card's number. A restore may leave numbers unused."""
    return all(a.number + a.cards <= b.number for a, b in pairwise(entries))


def key_of(client_seed: str) -> str:
    """A short hash that stands for a client seed in public, since the seed may contain a name."""
    return sha256_hex(client_seed)[:16]


def digest_of(entries: Iterable[Entry]) -> str:
    """The SHA-256 of a line for each ticket: its number, cards, key, stake and any picks."""
    digest = sha256()
    for e in entries:
        picks = "".join([f" {pick}" for pick in e.picks]) if e.picks else ""
        digest.update(f"{e.number} {e.cards} {e.key} {e.stake_minor}{picks}\n".encode())
    return digest.hexdigest()
