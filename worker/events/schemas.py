"""JSON Schemas of the messages, from their types. `make schemas` writes them to `schemas/`."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from worker.events.answers import Adjustment, Payout, Rejection
from worker.events.bet import DEFAULT_WALLET, MAX_ID_BYTES, MAX_PICKS
from worker.events.seeds import SealedSeed
from worker.fair.draw import MAX_CLIENT_SEED_BYTES, MAX_NONCE
from worker.games.catalog import DEFAULT_GAME
from worker.money import MAX_STAKE_MINOR

DIALECT = "https://json-schema.org/draft/2020-12/schema"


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


_NO_NUL = r"^[^\u0000]*$"
_IN_BYTES = "The limit on length counts bytes of UTF-8."
_Id = Annotated[
    str, Meta(min_length=1, max_length=MAX_ID_BYTES, pattern=_NO_NUL, description=_IN_BYTES)
]
_ClientSeed = Annotated[
    str,
    Meta(
        min_length=1,
        max_length=MAX_CLIENT_SEED_BYTES,
        pattern=_NO_NUL,
        description=f"Hashed exactly as given. {_IN_BYTES}",
    ),
]
# msgspec's own bounds stop at 64 bits.
_StakeNumber = Annotated[int, Meta(ge=1, extra_json_schema={"maximum": MAX_STAKE_MINOR})]
_StakeDigits = Annotated[str, Meta(pattern=f"^({_digits_up_to(MAX_STAKE_MINOR)})$")]
_NonceNumber = Annotated[int, Meta(ge=0, le=MAX_NONCE)]
_NonceDigits = Annotated[str, Meta(pattern=f"^(0|{_digits_up_to(MAX_NONCE)})$")]
_Picks = Annotated[
    list[Annotated[int, Meta(ge=1, le=255)]],
    Meta(
        min_length=1,
        max_length=MAX_PICKS,
        description="Keno alone, in any order.",
        extra_json_schema={"uniqueItems": True},
    ),
]


class SentBet(Struct):
    """A bet in its canonical spelling, 64 KiB at most. Unknown fields are ignored."""

    bet_id: _Id
    player_id: _Id
    stake_minor: Annotated[
        _StakeNumber | _StakeDigits,
        Meta(description="Whole minor units. From JavaScript, send 2^53 and above as a string."),
    ]
    currency: Annotated[str, Meta(pattern="^[A-Z0-9]{2,12}$")]
    server_seed_hash: Annotated[
        str, Meta(pattern="^[0-9a-f]{64}$", description="The commitment of the player's seed.")
    ]
    client_seed: _ClientSeed
    nonce: Annotated[_NonceNumber | _NonceDigits, Meta(description="Settles once per seed.")]
    wallet_id: _Id = DEFAULT_WALLET
    game: _Id = DEFAULT_GAME
    placed_at: Annotated[datetime, Meta(tz=True)] | None = None
    picks: _Picks | None = None


_MESSAGES: dict[str, type[Struct]] = {
    "bet": SentBet,
    "payout": Payout,
    "adjustment": Adjustment,
    "rejection": Rejection,
    "sealed-seed": SealedSeed,
}


def message_schemas() -> dict[str, dict[str, Any]]:
    return {name: _schema(name, kind) for name, kind in _MESSAGES.items()}


def _schema(name: str, kind: type[Struct]) -> dict[str, Any]:
    # The message's own fields go at the top, where a reader looks first.
    parts = msgspec.json.schema(kind)["$defs"]
    schema = {"$schema": DIALECT, **parts.pop(kind.__name__), "title": f"fairsettle {name}"}
    schema["properties"].pop("traceparent", None)  # it travels as a header
    return {**schema, "$defs": parts} if parts else schema
