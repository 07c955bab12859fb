"""The headers of a Kafka record: those that are read on a bet, and those of an event."""

import io
import re
from functools import lru_cache

from worker.stores.kafka.record_format import read_sized, read_varint

LATE_HEADER = "fairsettle-replay"
"""Marks an event that a replay sent, out of its bet's order."""
TRACE_HEADER = "traceparent"

_NO_HEADERS = b"\0"
_SCHEMA_HEADER = b"__value_schema_id"
_MOST_BYTES_CACHED = 256
# W3C Trace Context. Nothing else is passed on, so a wallet can put no text of its own in a header.
_TRACEPARENT = re.compile(
    rb"(?!ff)[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}"
)
_MOST_HEADERS = 1000


def traceparent(headers: bytes) -> str | None:
    """The record's traceparent, if it is valid. Of several, the last counts, as usual in Kafka."""
    if headers == _NO_HEADERS or TRACE_HEADER.encode() not in headers:
        return None
    value = _decode(headers).get(TRACE_HEADER.encode())
    return value.decode() if value and _TRACEPARENT.fullmatch(value) else None


def schema_header(headers: bytes) -> bytes | None:
    """The header in which a registry's serializer may name the value's schema."""
    if headers == _NO_HEADERS or _SCHEMA_HEADER not in headers:
        return None
    decode = _decode_usual if len(headers) <= _MOST_BYTES_CACHED else _decode
    return decode(headers).get(_SCHEMA_HEADER)


def is_late(headers: bytes) -> bool:
    return headers != _NO_HEADERS and LATE_HEADER.encode() in _decode(headers)


def event_headers(trace: str | None, *, late: bool) -> list[tuple[str, bytes]]:
    headers = [(LATE_HEADER, b"")] if late else []
    if trace is not None:
        headers.append((TRACE_HEADER, trace.encode()))
    return headers


def _decode(headers: bytes) -> dict[bytes | None, bytes | None]:
    """Decodes the headers. Damaged ones count as none, so that the bet is still answered."""
    stream = io.BytesIO(headers)
    try:
        count = min(read_varint(stream), _MOST_HEADERS)
        return {read_sized(stream): read_sized(stream) for _ in range(count)}
    except (ValueError, OverflowError):
        return {}


_decode_usual = lru_cache(maxsize=256)(_decode)  # without a trace, a wallet's are all the same


def header(headers: bytes, name: str) -> bytes | None:
    return _decode(headers).get(name.encode())
