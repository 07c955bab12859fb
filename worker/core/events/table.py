"""Every field of a message on the bets topic. The reader and the schemas are built from this."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta

from worker.core.events import fields
from worker.core.events.bet import (
    DEFAULT_WALLET,
    MAX_CARDS,
    MAX_ID_BYTES,
    MAX_METADATA_BYTES,
    MAX_PICKS,
    Funding,
)
from worker.core.fair.draw import MAX_CLIENT_SEED_BYTES, MAX_NONCE
from worker.core.games.catalog import DEFAULT_GAME
from worker.core.money import MAX_STAKE_MINOR


class Kind(NamedTuple):
    """What a field holds."""

    read: Callable[[object], object]
    """Reads a value in any spelling."""
    schema: Any
    """What wallets are told to send, as a type."""
    blanks: tuple[object, ...] = (None, "")
    """The usual ways to say "not set", which are passed over with no attempt to read them."""


class Field(NamedTuple):
    name: str
    kind: Kind
    meaning: str
    contract: int = 1
    """The first contract that has it."""
    default: object = None


def _digits_up_to(highest: int) -> str:
    """A pattern for the numbers from 1 to `highest`, with no leading zero."""
    digits = str(highest)
    choices = [f"[1-9][0-9]{{0,{len(digits) - 2}}}", digits]
    for place, digit in enumerate(map(int, digits)):
        lowest = 0 if place else 1
        if digit > lowest:
            rest = len(digits) - place - 1
            choices.append(f"{digits[:place]}[{lowest}-{digit - 1}][0-9]{{{rest}}}")
    return "|".join(choices)


def _text(read: Callable[[object], str], max_bytes: int) -> Kind:
    sized = Annotated[str, Meta(min_length=1, max_length=max_bytes)]
    return Kind(read, Annotated[sized, Meta(pattern=r"^[^\u0000]*$")])


def _choice(choices: Any) -> Kind:
    return Kind(fields.one_of(*get_args(choices)), choices)


_ID = _text(fields.identifier, MAX_ID_BYTES)
_CLIENT_SEED = _text(fields.client_seed, MAX_CLIENT_SEED_BYTES)
_STAKE = Kind(
    fields.stake,
    Annotated[int, Meta(ge=1, extra_json_schema={"maximum": MAX_STAKE_MINOR})]
    | Annotated[str, Meta(pattern=f"^({_digits_up_to(MAX_STAKE_MINOR)})$")],
)
_CURRENCY = Kind(fields.currency, Annotated[str, Meta(pattern="^[A-Z0-9]{2,12}$")])
_HASH = Kind(fields.seed_hash, Annotated[str, Meta(pattern="^[0-9a-f]{64}$")])
_Nonce = Annotated[int, Meta(ge=0, le=MAX_NONCE)]
_NONCE = Kind(
    fields.nonce, _Nonce | Annotated[str, Meta(pattern=f"^(0|{_digits_up_to(MAX_NONCE)})$")]
)
TIME = Kind(fields.time, Annotated[datetime, Meta(tz=True)], (None, "", "0001-01-01T00:00:00Z"))
_Picks = Annotated[
    list[Annotated[int, Meta(ge=1, le=255)]],
    Meta(min_length=1, max_length=MAX_PICKS, extra_json_schema={"uniqueItems": True}),
]
_PICKS = Kind(fields.picks, _Picks)
_METADATA = Kind(fields.metadata, dict[str, Any])
_CONTRACT = Kind(fields.contract, Literal[2])

FIELDS = (
    Field("bet_id", _ID, "Unique within the wallet."),
    Field("wallet_id", _ID, "Whose bet it is.", default=DEFAULT_WALLET),
    Field("player_id", _ID, "Must own the seed."),
    Field("game", _ID, "The id of a game file.", default=DEFAULT_GAME),
    Field("stake_minor", _STAKE, "Whole minor units. From JavaScript, send 2^53 and up as text."),
    Field("currency", _CURRENCY, "Any code of 2 to 12 letters or digits."),
    Field("server_seed_hash", _HASH, "The commitment of the player's seed."),
    Field("client_seed", _CLIENT_SEED, "Hashed exactly as given."),
    Field("nonce", _NONCE, "Settles once per seed."),
    Field("placed_at", TIME, "By the wallet's clock."),
    Field("picks", _PICKS, "Keno alone, in any order."),
    Field("contract", _CONTRACT, "Opts in to contract 2.", 2),
    Field("type", _choice(Literal["bet", "cancel"]), "Which message this is.", 2, "bet"),
    Field("expires_at", TIME, "A bet that is decided later than this is refunded.", 2),
    Field("round_id", _ID, "The wallet's own. Comes back in every answer.", 2),
    Field("funding", _choice(Funding), "Comes back, and is reported apart.", 2, "cash"),
    Field("metadata", _METADATA, f"Up to {MAX_METADATA_BYTES} bytes. Comes back too.", 2),
)


_Cards = Annotated[int, Meta(ge=1, le=MAX_CARDS)]
TICKET_FIELDS = (
    Field("draw_id", _ID, "The shared draw that the ticket is for.", 2),
    Field("cards", Kind(fields.cards, _Cards), "How many, in a hall.", 2, 1),
)

SLOTS = {field.name: slot for slot, field in enumerate((*FIELDS, *TICKET_FIELDS))}
"""Where each field is in a row of values."""


@dataclass(frozen=True, eq=False)
class Form:
    """A kind of message: the fields that it has, and which of them it must give."""

    noun: str
    fields: tuple[Field, ...]
    required: frozenset[str]
    is_lenient: bool = True
    """Whether keys may be in any letter case, and a blank means "not set"."""

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @cached_property
    def defaults(self) -> list[Any]:
        """The row of a message that gives nothing."""
        return [self.by_name[name].default if name in self.by_name else None for name in SLOTS]


_PLAY = frozenset(
    ["bet_id", "player_id", "stake_minor", "currency", "server_seed_hash", "client_seed", "nonce"]
)
BET_1 = Form("bet", tuple(field for field in FIELDS if field.contract == 1), _PLAY)
BET_2 = Form("contract 2 bet", FIELDS, _PLAY | {"contract", "wallet_id", "game"})
_SOLO = frozenset(["server_seed_hash", "nonce"])
TICKET = Form(
    "ticket",
    (*(field for field in FIELDS if field.name not in _SOLO), *TICKET_FIELDS),
    BET_2.required - _SOLO | {"draw_id"},
)
CANCEL = Form(
    "cancel",
    tuple(field._replace(default=None) for field in (*FIELDS, *TICKET_FIELDS)),
    frozenset(["contract", "type", "wallet_id", "bet_id", "player_id"]),
)
