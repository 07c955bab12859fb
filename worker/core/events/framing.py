"""Confluent's framing, by which a binary message names the schema that it was written with.

The name is a zero byte and a four-byte id, or a one and a 16-byte GUID. It stands in the record's
header `__value_schema_id`, or, if it is an id, before the payload. Protobuf's message indexes
follow the name in either place.
"""

import re
from codecs import BOM_UTF8
from functools import lru_cache
from uuid import UUID

from msgspec import Struct

ID_BYTES = 5
_GUID_BYTES = 17
_LONGEST_VARINT = 10
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_JSON_START = re.compile(rb'\{|(?:%s)?[\s\["]*+\{\s*+\\?"' % BOM_UTF8)


class Frame(Struct, frozen=True, gc=False):
    schema_id: str
    """The id's digits, or the GUID with its hyphens."""
    payload: bytes
    """With any message indexes before it."""
    size: int
    """Of the record's value."""


def is_binary(payload: bytes) -> bool:
    """Tells Avro and Protobuf, whose lengths and tags include control bytes, from JSON.

    JSON is framed in the same way, and must be read without the registry.
    """
    return bool(_CONTROL_BYTE.search(payload)) and not _JSON_START.match(payload)


def frame_of(message: bytes | None, header: bytes | None) -> Frame | None:
    """Takes a binary message apart. None for any other. The header wins over a prefix."""
    if not message:
        return None
    if header and header[0] < 2 and len(header) >= (end := _GUID_BYTES if header[0] else ID_BYTES):
        if is_binary(message):
            return Frame(_schema_id(header[:end]), header[end:] + message, len(message))
    elif message[0] == 0 and is_binary(payload := message[ID_BYTES:]):
        return Frame(_schema_id(message[:ID_BYTES]), payload, len(message))
    return None


@lru_cache(maxsize=256)
def _schema_id(name: bytes) -> str:
    return str(UUID(bytes=name[1:]) if name[0] else int.from_bytes(name[1:]))


def varint_at(data: bytes, start: int) -> tuple[int, int]:
    """Reads an unsigned varint, and returns it with its end. Raises ValueError if there is none."""
    number = 0
    for place, byte in enumerate(data[start : start + _LONGEST_VARINT]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, start + place + 1
    raise ValueError("a varint has no end")


def from_zigzag(number: int) -> int:
    return (number >> 1) ^ -(number & 1)
