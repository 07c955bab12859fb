"""Reads Protobuf by its file's descriptors.

proto3 writes nothing for a field that holds its type's zero, so such a field counts as not set. The
exceptions are the zeros that mean something: an enum's first value, and the nonce of a solo bet.
"""

import base64
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.unknown_fields import UnknownFieldSet

from worker.core.events import binary
from worker.core.events.binary import NO_JSON, SchemaError
from worker.core.events.document import MAX_DEPTH, DocumentError
from worker.core.events.framing import from_zigzag, varint_at
from worker.core.events.keys import keys_in

_NOT_SET = re.compile(r"UNSPECIFIED|UNKNOWN|UNSET")
_WRAPPER = re.compile(r"google\.protobuf\.(Double|Float|U?Int32|U?Int64|Bool|String|Bytes)Value")
_VARINT, _SIZED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}  # wire types
_MOST_FIELDS_SALVAGED = 1000

_Convert = Callable[[Any, int], object]
"""Takes a value and its depth."""


class _Plan(NamedTuple):
    """How to read messages of one type."""

    fields: dict[object, tuple[str, _Convert | None]]
    defaults: dict[str, object]
    zero_nonce: tuple[str, str] | None
    """The names of the nonce and the seed's hash, if a nonce of 0 is not written."""


class ProtobufReader:
    def __init__(self, parts: Sequence[str]) -> None:
        pool = DescriptorPool()
        try:
            *_, self._file = [pool.AddSerializedFile(base64.b64decode(part)) for part in parts]
        except (TypeError, ValueError, DecodeError):
            raise SchemaError("is not valid Protobuf") from None
        self._classes: dict[tuple[int, ...], Any] = {}
        self._plans: dict[object, _Plan] = {}

    def read(self, payload: bytes, flaws: list[str]) -> object:
        indexes, end = ((0,), 1) if payload[0] == 0 else _indexes(payload)
        if (kind := self._classes.get(indexes)) is None:
            kind = self._classes[indexes] = GetMessageClass(self._type_at(indexes))
        try:
            message = kind.FromString(payload[end:])
        except DecodeError:
            message = kind()
            for field in _written_fields(payload[end:]):
                with suppress(DecodeError):
                    message.MergeFrom(kind.FromString(field))
            return binary.salvaged(self._object(message, 1), kind.DESCRIPTOR.fields_by_name, flaws)
        if len(UnknownFieldSet(message)):
            flaws.append("the message has fields that the schema which it names does not have")
        return self._object(message, 1)

    def _type_at(self, indexes: Sequence[int]) -> Any:
        found, types = None, list(self._file.message_types_by_name.values())
        for index in indexes:
            if not 0 <= index < len(types):
                raise DocumentError("the message's indexes name no message of its schema")
            found, types = types[index], list(types[index].nested_types)
        return found

    def _object(self, message: Any, depth: int) -> dict[str, object]:
        kind = message.DESCRIPTOR
        if (plan := self._plans.get(kind)) is None:
            plan = self._plans[kind] = self._plan(kind)
        found, fields = plan.defaults.copy(), plan.fields
        for field, value in message.ListFields():
            if step := fields.get(field):  # an extension has none
                name, convert = step
                found[name] = convert(value, depth) if convert else value
        if plan.zero_nonce and plan.zero_nonce[1] in found:
            found.setdefault(plan.zero_nonce[0], 0)
        return found

    def _plan(self, kind: Any) -> _Plan:
        defaults = {}
        for field in kind.fields:
            is_bare_enum = field.enum_type and not (field.has_presence or field.is_repeated)
            if is_bare_enum or field.has_default_value:
                convert, value = self._of_one(field), field.default_value
                defaults[field.name] = convert(value, 1) if convert else value
        keys = keys_in({field.name: field for field in kind.fields})
        nonces: list[Any] = keys.values("nonce")
        hashes: list[Any] = keys.values("server_seed_hash")
        is_bare = nonces and hashes and nonces[0].default_value == 0 and not nonces[0].has_presence
        return _Plan(
            {field: (field.name, self._of_field(field)) for field in kind.fields},
            {name: value for name, value in defaults.items() if value is not None},
            (nonces[0].name, hashes[0].name) if is_bare else None,
        )

    def _of_field(self, field: Any) -> _Convert | None:
        """How to convert a field's value. None if it needs no converting."""
        if not field.is_repeated:
            return self._of_one(field)
        if field.message_type and field.message_type.GetOptions().map_entry:
            each = self._of_one(field.message_type.fields_by_name["value"])
            # Sorted, since a map's order differs from one process to the next.
            return lambda found, depth: {
                str(key): each(found[key], depth + 1) if each else found[key]
                for key in sorted(found, key=str)
            }
        if each := self._of_one(field):
            return lambda found, depth: [each(value, depth + 1) for value in found]
        return lambda found, _: list(found)

    def _of_one(self, field: Any) -> _Convert | None:
        if field.message_type:
            return self._nested
        if field.enum_type:
            symbols = _symbols(field.enum_type)
            return lambda number, _: symbols.get(number, NO_JSON)
        if field.type == FieldDescriptor.TYPE_DOUBLE:
            return lambda number, _: binary.from_float(number)
        if field.type == FieldDescriptor.TYPE_FLOAT:
            return lambda number, _: binary.from_float32(number)
        return None

    def _nested(self, message: Any, depth: int) -> object:
        """Reads a message inside another. The well-known types stand for plain values."""
        name = message.DESCRIPTOR.full_name
        with suppress(AttributeError, TypeError, ValueError):  # a schema's own type of such a name
            if name == "google.protobuf.Timestamp":
                seconds, nanos = operator.index(message.seconds), operator.index(message.nanos)
                return binary.from_microseconds(seconds * 10**6 + nanos // 1000)
            if name == "confluent.type.Decimal":
                return binary.from_decimal(message.value, operator.index(message.scale))
        if depth + 1 >= MAX_DEPTH:
            return NO_JSON
        found = self._object(message, depth + 1)
        if name == "google.protobuf.Struct":
            return found.get("fields", {})
        if name == "google.protobuf.ListValue":
            return found.get("values", [])
        if name == "google.protobuf.Value":
            return None if "null_value" in found else next(iter(found.values()), None)
        if _WRAPPER.fullmatch(name):
            return found.get("value", getattr(message, "value", None))
        return found


def _symbols(enum: Any) -> dict[int, str | None]:
    """Names an enum's values without the prefix that is customary: FUNDING_BONUS is BONUS."""
    prefix = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", enum.name).upper() + "_"
    names = {value.number: value.name.removeprefix(prefix) for value in reversed(enum.values)}
    return {n: None if n == 0 and _NOT_SET.fullmatch(name) else name for n, name in names.items()}


def _indexes(payload: bytes) -> tuple[tuple[int, ...], int]:
    """Reads the path from the file down to the message's type, and returns it with its end."""
    indexes = []
    with suppress(ValueError):
        count, end = varint_at(payload, 0)
        if 0 < from_zigzag(count) < MAX_DEPTH:
            for _ in range(from_zigzag(count)):
                index, end = varint_at(payload, end)
                indexes.append(from_zigzag(index))
            return tuple(indexes), end
    raise DocumentError("the message has no message indexes after its schema id")


def _written_fields(data: bytes) -> Iterator[bytes]:
    """Cuts a damaged message into its fields, as far as their ends can be told."""
    end = 0
    with suppress(ValueError, KeyError):
        for _ in range(_MOST_FIELDS_SALVAGED):
            start = end
            tag, end = varint_at(data, start)
            if (wire_type := tag & 7) in (_VARINT, _SIZED):
                number, end = varint_at(data, end)
                end += number if wire_type == _SIZED else 0
            else:
                end += _FIXED_BYTES[wire_type]
            yield data[start:end]
