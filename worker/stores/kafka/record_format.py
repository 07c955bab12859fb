"""Reads one Kafka record: in C if that was built, and otherwise in Python.

aiokafka's reader is as fast, but fails on batches that brokers accept (see `record_batches`). Its
`decode_varint` checks no bounds, so a wrong size could crash the process.
"""

import io
from collections.abc import Callable
from typing import IO

Parsed = tuple[int, int, int, bytes | None, bytes | None, bytes]
"""Where the record ends; its offset and time, relative to the batch's; key, value and headers."""

_WRONG_SIZE = "a record's size is wrong"


def by_reference(data: bytes, start: int, /) -> Parsed:
    """The record at `start`, with its headers undecoded. Raises ValueError if it is damaged."""
    rest = io.BytesIO(data)
    rest.seek(start)
    record = io.BytesIO(read_sized(rest) or b"")
    record.read(1)  # unused attributes
    time_delta, offset_delta = read_varint(record), read_varint(record)
    key, value, headers = read_sized(record), read_sized(record), record.read()
    if not headers:  # there is always their count
        raise ValueError(_WRONG_SIZE)
    return rest.tell(), offset_delta, time_delta, key, value, headers


def read_varint(stream: IO[bytes], first_byte: bytes = b"") -> int:
    """A signed 64-bit number. `first_byte` is for a caller that has already read it."""
    zigzag = 0
    for shift in range(0, 64, 7):
        byte = first_byte if first_byte and not shift else stream.read(1)
        if not byte:
            break
        zigzag |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return (zigzag % 2**64 >> 1) ^ -(zigzag & 1)
    raise ValueError(_WRONG_SIZE)


def read_sized(stream: IO[bytes]) -> bytes | None:
    size = read_varint(stream)
    if size < 0:
        return None
    data = stream.read(size)
    if len(data) < size:
        raise ValueError(_WRONG_SIZE)
    return data


def _fastest() -> Callable[[bytes, int], Parsed]:
    try:
        from worker.stores.kafka._record_format import read_record
    except ImportError:
        return by_reference
    return read_record


read_record = _fastest()
