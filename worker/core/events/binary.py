"""What Avro and Protobuf share: a writer's schema, and the values that its reader gives.

A reader turns a payload into the values that JSON would have given, so `table` has the only rules.
Besides those it may give a `datetime`, `bytes` or `NO_JSON`, for the fields' readers to judge.
"""

import math
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Literal

from msgspec import Raw, Struct

from worker.core.errors import HoldError, HoldReason
from worker.core.events.document import DocumentError
from worker.core.events.framing import Frame
from worker.core.events.keys import keys_in

MAX_SCHEMA_BYTES = 128 * 1024
"""With all that it refers to."""
MAX_REFERENCES = 32

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_NOT_SET = datetime.min.replace(tzinfo=UTC)  # Go's and .NET's
_MOST_DECIMAL_BYTES = 64
_MOST_SCALE = 100
_NO_REGISTRY = "which only a worker with a FAIRSETTLE_SCHEMA_REGISTRY_URL can read"

Reader = Callable[[bytes, list[str]], object]
"""Decodes a payload, and appends what is wrong with it to the list. Raises DocumentError."""


class SchemaError(ValueError):
    """No bet can be read with this schema. The message completes a sentence that names it."""


class WriterSchema(Struct, frozen=True):
    """A registry's schema, with all that is needed to use it. The ledger stores this."""

    format: Literal["avro", "protobuf"]
    parts: tuple[str, ...]
    """Avro's JSON texts, or Protobuf's file descriptors in base64. Each uses only earlier ones."""


class Binary(Struct, frozen=True, gc=False):
    """A framed message, and the reader for its schema."""

    frame: Frame
    read: Reader


def reader_for(schema: WriterSchema) -> Reader:
    """Raises SchemaError, or a hold if the format's library is not installed."""
    try:
        if schema.format == "avro":
            from worker.core.events.avro import AvroReader

            return AvroReader(schema.parts).read
        from worker.core.events.protobuf import ProtobufReader

        return ProtobufReader(schema.parts).read
    except ModuleNotFoundError:
        raise extra_missing(schema.format) from None


def extra_missing(extra: str) -> HoldError:
    return HoldError(
        HoldReason.EXTRA_MISSING,
        f"a bet is in {extra.title()}, which this process cannot read; install fairsettle with "
        f"its `{extra}` extra, and restart",
    )


def refusing(schema_id: str, why: str = _NO_REGISTRY) -> Reader:
    """The reader for an id that gives no schema. It makes every message malformed."""
    detail = f"the message is binary Avro or Protobuf, with registry schema id {schema_id}, {why}"

    def refuse(payload: bytes, flaws: list[str]) -> object:
        raise DocumentError(detail)

    return refuse


def salvaged(found: dict[str, object], names: Iterable[str], flaws: list[str]) -> object:
    """Returns the fields that a damaged payload still gave, of those `names` that its schema has.

    They can only get the stake refunded, and only if they leave no doubt about the wallet.
    """
    damage = "the message is cut short, or does not fit the schema that it names"
    has_a_wallet = "wallet_id" in keys_in(dict.fromkeys(names)).shape.names
    if has_a_wallet and not any(keys_in(found).values("wallet_id")):
        raise DocumentError(damage)
    flaws.append(damage)
    return found


class _NoJson:
    def __repr__(self) -> str:  # part of stored fingerprints
        return "NO_JSON"


NO_JSON = _NoJson()
"""Stands for a value that JSON cannot hold, such as NaN. No field takes it."""


def from_float(number: float, exact_below: int = 2**53) -> object:
    """One that may have been rounded is given as text, which is no whole number to any field."""
    if not math.isfinite(number):
        return NO_JSON
    return Raw(repr(number).encode()) if abs(number) < exact_below else repr(number)


def from_float32(number: float) -> object:
    return from_float(number, 2**24)


def from_decimal(unscaled: bytes, scale: int) -> object:
    """One with decimal places is given as text, so that neither 2.50 nor 250.00 is a stake."""
    if len(unscaled) > _MOST_DECIMAL_BYTES or abs(scale) > _MOST_SCALE:
        return NO_JSON
    number = int.from_bytes(unscaled, signed=True)
    return number * 10**-scale if scale <= 0 else format(Decimal(f"{number}e-{scale}"), "f")


def from_microseconds(count: int, epoch: datetime = EPOCH) -> object:
    try:
        moment = epoch + timedelta(0, 0, count)
    except OverflowError:
        return NO_JSON
    return None if moment == _NOT_SET else moment
