"""Reads Avro with fastavro, by a writer's schema that has been checked and simplified.

fastavro would follow a schema anywhere: round a recursive type, or through an array of 2^60 nulls.
It would also fail a whole bet for one bad UUID or time. So it gets a copy of the schema that has
bounds, and logical types of our own, which never raise.
"""

import json
from collections.abc import Callable, Sequence
from io import BytesIO
from typing import Any
from uuid import UUID

import fastavro
from fastavro.schema import SchemaParseException

from worker.core.events import binary
from worker.core.events.binary import EPOCH, SchemaError, from_microseconds
from worker.core.events.document import MAX_DEPTH, DocumentError, parse

MAX_TYPES = 2000
"""A named type counts each time that it is used."""

_PRIMITIVES = {"null", "boolean", "int", "long", "float", "double", "bytes", "string"}
_DAMAGE = EOFError, ValueError, IndexError, OverflowError, MemoryError
_NO_ZONE = EPOCH.replace(tzinfo=None)
_DAY_MICROSECONDS = 86_400 * 10**6

_LOGICAL: dict[tuple[str, str | None], Callable[..., object]] = {
    ("float", None): lambda number, *_: binary.from_float32(number),
    ("double", None): lambda number, *_: binary.from_float(number),
    ("bytes", "decimal"): lambda data, schema, _: binary.from_decimal(data, schema["scale"]),
    ("fixed", "decimal"): lambda data, schema, _: binary.from_decimal(data, schema["scale"]),
    ("fixed", "uuid"): lambda data, *_: str(UUID(bytes=data)) if len(data) == 16 else data,
    ("int", "date"): lambda days, *_: from_microseconds(days * _DAY_MICROSECONDS, _NO_ZONE),
    ("long", "timestamp-millis"): lambda count, *_: from_microseconds(count * 1000),
    ("long", "timestamp-micros"): lambda count, *_: from_microseconds(count),
    ("long", "timestamp-nanos"): lambda count, *_: from_microseconds(count // 1000),
    ("long", "local-timestamp-millis"): lambda count, *_: from_microseconds(count * 1000, _NO_ZONE),
    ("long", "local-timestamp-micros"): lambda count, *_: from_microseconds(count, _NO_ZONE),
    ("long", "local-timestamp-nanos"): lambda count, *_: from_microseconds(count // 1000, _NO_ZONE),
}
fastavro.read.LOGICAL_READERS.update(
    {f"{kind}-fairsettle-{logical}": read for (kind, logical), read in _LOGICAL.items()}
)


class AvroReader:
    def __init__(self, parts: Sequence[str]) -> None:
        copier = _Copier()
        try:
            *_, plain = [copier.copy(_load(text), "", 0, False) for text in parts]
            self._schema = fastavro.parse_schema(plain)
        except SchemaError:
            raise
        except (*_DAMAGE, KeyError, TypeError, AttributeError, SchemaParseException):
            raise SchemaError("is not valid Avro") from None
        fields = plain.get("fields", ()) if isinstance(plain, dict) else ()
        self._fields = {field["name"]: fastavro.parse_schema(field["type"]) for field in fields}

    def read(self, payload: bytes, flaws: list[str]) -> object:
        stream = BytesIO(payload)
        try:
            value = _read(stream, self._schema)
        except _DAMAGE:
            return binary.salvaged(self._first_fields(payload), self._fields, flaws)
        if left := len(payload) - stream.tell():
            flaws.append(
                f"the message goes on for {left} bytes after the end that its schema gives"
            )
        return value

    def _first_fields(self, payload: bytes) -> dict[str, object]:
        stream, found = BytesIO(payload), {}
        for name, schema in self._fields.items():
            try:
                found[name] = _read(stream, schema)
            except _DAMAGE:
                break
        return found


def _read(stream: BytesIO, schema: Any) -> object:
    return fastavro.schemaless_reader(stream, schema, handle_unicode_errors="surrogateescape")


def _load(text: str) -> object:
    try:
        _, is_whole = parse(text)
    except DocumentError:
        raise SchemaError("is not valid Avro") from None
    if not is_whole:
        raise SchemaError(f"nests {MAX_DEPTH} levels deep or more")
    return json.loads(text)


class _Copier:
    """Copies schemas, with each named type written out wherever it is used."""

    def __init__(self) -> None:
        self._named: dict[str, tuple[object, str]] = {}
        self._count = 0

    def copy(self, schema: Any, namespace: str, depth: int, repeats: bool) -> Any:
        """`repeats` says that it is inside an array or a map, where it must take up a byte."""
        self._count += 1
        if depth >= MAX_DEPTH:
            raise SchemaError(f"contains itself, or nests {MAX_DEPTH} levels deep or more")
        if self._count > MAX_TYPES:
            raise SchemaError(f"has over {MAX_TYPES} types")
        if isinstance(schema, list):
            nulls = "null", {"type": "null"}  # the union's index takes up their byte
            return [self.copy(s, namespace, depth + 1, repeats and s not in nulls) for s in schema]
        if isinstance(schema, str):
            schema = {"type": schema}
        kind = schema["type"]
        if not isinstance(kind, str):
            return self.copy(kind, namespace, depth + 1, repeats)
        if kind in ("array", "map"):
            key = "items" if kind == "array" else "values"
            return {"type": kind, key: self.copy(schema[key], namespace, depth + 1, True)}
        if kind in ("record", "enum", "fixed"):
            plain = self._define(schema, namespace, depth, repeats)
        elif kind in _PRIMITIVES:
            plain = {"type": kind}
        elif found := self._named.get(f"{namespace}.{kind}") or self._named.get(kind):
            return self.copy(*found, depth, repeats)
        else:
            raise SchemaError("uses a type that neither it nor its references define")
        if repeats and (kind == "null" or plain.get("fields") == [] or plain.get("size") == 0):
            raise SchemaError("has an array or a map of something that takes up no bytes")
        for logical in (schema.get("logicalType"), None):
            if (kind, logical) in _LOGICAL:
                scale = int(schema.get("scale", 0))
                return plain | {"logicalType": f"fairsettle-{logical}", "scale": scale}
        return kind if kind in _PRIMITIVES else plain

    def _define(self, schema: Any, outer: str, depth: int, repeats: bool) -> dict[str, Any]:
        namespace, _, name = schema["name"].rpartition(".")
        namespace = namespace or schema.get("namespace", outer) or ""
        self._named[f"{namespace}.{name}".removeprefix(".")] = schema, outer
        plain = {"type": schema["type"], "name": f"t{self._count}"}
        if schema["type"] == "enum":
            return plain | {"symbols": list(map(str, schema["symbols"]))}
        if schema["type"] == "fixed":
            return plain | {"size": max(0, int(schema["size"]))}
        fields = [
            {"name": str(f["name"]), "type": self.copy(f["type"], namespace, depth + 1, repeats)}
            for f in schema["fields"]
        ]
        if len({field["name"] for field in fields}) < len(fields):
            raise SchemaError("has two fields of one name")
        return plain | {"fields": fields}
