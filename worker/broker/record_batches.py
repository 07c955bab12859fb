"""Kafka's record batch format, as much of it as reading needs.

Brokers accept more than aiokafka's reader does: header names that are not UTF-8, records that
share an offset, and a record of a gigabyte. Each would stop its partition for good.
"""

import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from aiokafka.record.util import calc_crc32c, decode_varint

from worker.broker.compression import expand
from worker.events.bet import MAX_KEPT_BYTES

_FRAME = struct.Struct(">qi4xb")  # first offset, length, format version
_HEADER = struct.Struct(">17xIhiqqq6xi")
_UNCOUNTED_BYTES = 12  # the length leaves out itself and the offset before it
_CHECKED_FROM = 21
_FORMAT_VERSION = 2
_CODEC_MASK, _BROKER_TIME, _TRANSACTIONAL, _CONTROL = 0x07, 0x08, 0x10, 0x20
_SKIP_BYTES = 2**20

Record = tuple[int, int, bytes | None, bytes | None, bytes]
"""Offset, timestamp, key, value and undecoded headers."""


class UnreadableBatchError(Exception):
    def __init__(self, offset: int, cause: str) -> None:
        super().__init__(cause)
        self.offset = offset


class RecordBatch(NamedTuple):
    first_offset: int
    attributes: int
    last_offset_delta: int
    first_timestamp_ms: int
    max_timestamp_ms: int
    producer_id: int
    record_count: int
    body: bytes

    @property
    def next_offset(self) -> int:
        return self.first_offset + self.last_offset_delta + 1

    @property
    def is_transactional(self) -> bool:
        return bool(self.attributes & _TRANSACTIONAL)

    @property
    def is_control(self) -> bool:
        return bool(self.attributes & _CONTROL)

    def records(self) -> Iterator[Record]:
        """A value is cut to MAX_KEPT_BYTES. A record of that size loses its key and headers."""
        broker_time = self.attributes & _BROKER_TIME
        # A broker does not check each record's own offset, only that the batch has room for all.
        # So they are counted, unless compaction has left gaps.
        has_gaps = self.record_count <= self.last_offset_delta
        try:
            stream = expand(self.attributes & _CODEC_MASK, self.body)
            for index in range(self.record_count):
                size = _read_varint(stream)
                read = _read_record if size < MAX_KEPT_BYTES else _read_large_record
                offset_delta, time_delta, key, value, headers = read(stream, size)
                offset = self.first_offset + (offset_delta if has_gaps else index)
                time_ms = self.first_timestamp_ms + time_delta
                yield offset, self.max_timestamp_ms if broker_time else time_ms, key, value, headers
            if stream.read(1):
                raise ValueError("there are more records than the header says")
        except MemoryError:
            raise
        except Exception as error:
            cause = f"its records cannot be decoded ({type(error).__name__})"
            raise UnreadableBatchError(self.first_offset, cause) from None


def whole_batches(data: bytes) -> Iterator[RecordBatch]:
    """A fetch may end part of the way through a batch. That part is left for the next fetch."""
    start = 0
    while start + _FRAME.size <= len(data):
        offset, length, version = _FRAME.unpack_from(data, start)
        end = start + _UNCOUNTED_BYTES + length
        if end > len(data):
            return
        if version != _FORMAT_VERSION:
            raise UnreadableBatchError(offset, "its format is older than Kafka 0.11")
        if end < start + _HEADER.size:
            raise UnreadableBatchError(offset, "its size is wrong")
        checksum, *header = _HEADER.unpack_from(data, start)
        if checksum != calc_crc32c(data[start + _CHECKED_FROM : end]):
            raise UnreadableBatchError(offset, "its checksum is wrong")
        yield RecordBatch._make((offset, *header, data[start + _HEADER.size : end]))
        start = end


def _read_record(stream: IO[bytes], size: int) -> Record:
    """Its offset and timestamp are relative to the batch's."""
    data = stream.read(max(0, size))
    time_delta, at = decode_varint(data, 1)  # past a byte of unused attributes
    offset_delta, at = decode_varint(data, at)
    key, at = _sized(data, at)
    value, at = _sized(data, at)
    if not at < size == len(data):
        raise ValueError("a record's size is wrong")
    return offset_delta, time_delta, key, value, data[at:]


def _read_large_record(stream: IO[bytes], size: int) -> Record:
    """As `_read_record`, but it keeps only the start of the value."""
    end = stream.tell() + size
    stream.read(1)
    time_delta, offset_delta, key_size = (_read_varint(stream) for _ in range(3))
    _skip(stream, key_size)
    value_size = _read_varint(stream)
    value = None if value_size < 0 else stream.read(min(value_size, MAX_KEPT_BYTES))
    _skip(stream, end - stream.tell())
    if stream.tell() != end:
        raise ValueError("a record's size is wrong")
    return offset_delta, time_delta, None, value, b""


def _skip(stream: IO[bytes], size: int) -> None:
    while size > 0 and (skipped := len(stream.read(min(size, _SKIP_BYTES)))):
        size -= skipped


def _read_varint(stream: IO[bytes]) -> int:
    data = stream.read(1)
    while data[-1] & 0x80 and len(data) < 10:
        data += stream.read(1) or b"\0"
    number: int = decode_varint(data, 0)[0]
    return number


def _sized(data: bytes, at: int) -> tuple[bytes | None, int]:
    size, at = decode_varint(data, at)
    return (None, at) if size < 0 else (data[at : at + size], at + size)
