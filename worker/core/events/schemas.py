"""JSON Schemas of the messages, from their types. `make schemas` writes them to `schemas/`."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from worker.core.events.answers import Acceptance, Adjustment, Payout, Rejection
from worker.core.events.log_entry import LogEntry
from worker.core.events.pay_orders import SentPayOrder
from worker.core.events.seeds import SealedSeed
from worker.core.events.table import BET_1, BET_2, CANCEL, TICKET, Form

DIALECT = "https://json-schema.org/draft/2020-12/schema"

_LIMITS = "64 KiB at most. Limits on length count bytes of UTF-8"


def _sent(name: str, form: Form, message_type: Any, doc: str) -> type[Struct]:
    """Builds the Struct from which a message's schema is generated."""
    required: list[tuple[str, Any]] = []
    optional: list[tuple[str, Any, Any]] = []
    for field in form.fields:
        kind = message_type if field.name == "type" else field.kind.schema
        described: Any = Annotated[kind, Meta(description=field.meaning)]
        if field.name in form.required:
            required.append((field.name, described))
        else:
            or_null = described | None if field.default is None else described
            optional.append((field.name, or_null, field.default))
    return msgspec.defstruct(
        name,
        [*required, *optional],
        module=__name__,
        namespace={"__doc__": doc},
        forbid_unknown_fields=form is not BET_1,
    )


SentBet = _sent("SentBet", BET_1, None, f"A bet, {_LIMITS}. Unknown fields are ignored.")
SentBet2 = _sent("SentBet2", BET_2, Literal["bet"], f"A contract 2 bet, {_LIMITS}.")
SentTicket = _sent("SentTicket", TICKET, Literal["bet"], f"A ticket for a shared draw, {_LIMITS}.")
SentCancel = _sent(
    "SentCancel", CANCEL, Literal["cancel"], f"Refunds a bet that has no verdict yet, {_LIMITS}."
)

_MESSAGES: dict[str, type[Struct]] = {
    "bet": SentBet,
    "bet-2": SentBet2,
    "cancel": SentCancel,
    "ticket": SentTicket,
    "pay-order": SentPayOrder,
    "accepted": Acceptance,
    "payout": Payout,
    "adjustment": Adjustment,
    "rejection": Rejection,
    "sealed-seed": SealedSeed,
    "log-entry": LogEntry,
}


def message_schemas() -> dict[str, dict[str, Any]]:
    return {name: _schema(name, kind) for name, kind in _MESSAGES.items()}


def _schema(name: str, kind: type[Struct]) -> dict[str, Any]:
    # The message's own fields go at the top, where a reader looks first.
    parts = msgspec.json.schema(kind)["$defs"]
    schema = {"$schema": DIALECT, **parts.pop(kind.__name__), "title": f"fairsettle {name}"}
    schema["properties"].pop("traceparent", None)  # it travels as a header
    for part in (schema, *parts.values()):
        for field in part.get("properties", {}).values():
            _suit_generators(field)
    return {**schema, "$defs": parts} if parts else schema


def _suit_generators(field: dict[str, Any]) -> None:
    """Rewrites a field's schema, with the same meaning, so that types generated from it are useful.

    Generators miss a description inside `anyOf`, and may take a bare object for an empty one.
    """
    for choice in field.get("anyOf", [field]):
        if "description" in choice:
            field["description"] = choice.pop("description")
        if choice.get("type") == "object":
            choice.setdefault("additionalProperties", True)
