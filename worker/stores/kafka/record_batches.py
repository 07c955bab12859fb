"""Kafka's record batch format, as much of it as reading needs.

Brokers accept more than aiokafka's reader does: header names that are not UTF-8, records that share
an offset, and a record of a gigabyte. Each would stop its partition permanently.
"""

import struct
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

from aiokafka.record.util import calc_crc32c, encode_varint

from worker.core.events.bet import MAX_KEPT_BYTES
from worker.stores.kafka.compression import expand
from worker.stores.kafka.record_format import read_record, read_varint

_FRAME = struct.Struct(">qi4xb")  # first offset, length, format version
_HEADER = struct.Struct(">17xIhiqqq6xi")
_UNCOUNTED_BYTES = 12  # the length leaves out itself and the offset before it
_CHECKED_FROM = 21
_FORMAT_VERSION = 2
_CODEC_MASK, _BROKER_TIME, _TRANSACTIONAL, _CONTROL = 0x07, 0x08, 0x10, 0x20
_SKIP_BYTES = 2**20
_NO_KEY, _NO_HEADERS = -1, b"\0"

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
        """Yields the batch's records.

        A record of MAX_KEPT_BYTES or more loses its key and headers, and its value is cut to that.
        """
        first_offset, attributes, last_delta, first_time_ms, max_time_ms, _, count, body = self
        # A broker does not check each record's own offset, only that the batch has room for all. So
        # offsets are taken from the records' order, unless compaction has left gaps.
        has_gaps = count <= last_delta
        broker_time = attributes & _BROKER_TIME
        index = 0
        try:
            for data in _whole_records(attributes & _CODEC_MASK, body):
                at, end = 0, len(data)
                while at < end:
                    if index >= count:
                        raise ValueError("there are more records than the header says")
                    at, offset_delta, time_delta, key, value, headers = read_record(data, at)
                    offset = first_offset + (offset_delta if has_gaps else index)
                    time_ms = max_time_ms if broker_time else first_time_ms + time_delta
                    yield offset, time_ms, key, value, headers
                    index += 1
            if index < count:
                raise ValueError("there are fewer records than the header says")
        except MemoryError:
            raise
        except Exception as error:
            cause = f"its records cannot be decoded ({type(error).__name__})"
            raise UnreadableBatchError(first_offset, cause) from None


def whole_batches(data: bytes) -> Iterator[RecordBatch]:
    """Yields the complete record batches in a fetch. A partial last one is left for the next."""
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


def _whole_records(codec: int, body: bytes) -> Iterable[bytes]:
    """The body expanded, in pieces that end where a record ends. A small body is one piece."""
    data = expand(codec, body).read(MAX_KEPT_BYTES) if codec else body
    return (data,) if len(data) < MAX_KEPT_BYTES else _one_by_one(expand(codec, body))


def _one_by_one(stream: IO[bytes]) -> Iterator[bytes]:
    while first_byte := stream.read(1):
        size = read_varint(stream, first_byte)
        if size < MAX_KEPT_BYTES:
            yield _varint(size) + stream.read(max(0, size))
        else:
            yield _cut_down(stream, size)


def _cut_down(stream: IO[bytes], size: int) -> bytes:
    """Reads a large record, and writes it again with only the start of its value."""
    end = stream.tell() + size
    attributes = stream.read(1)
    time_delta, offset_delta, key_size = (read_varint(stream) for _ in range(3))
    _skip(stream, key_size)
    value_size = min(read_varint(stream), MAX_KEPT_BYTES)
    value = stream.read(max(0, value_size))
    _skip(stream, end - stream.tell())
    if stream.tell() != end:
        raise ValueError("a record's size is wrong")
    numbers = b"".join(map(_varint, (time_delta, offset_delta, _NO_KEY, value_size)))
    record = attributes + numbers + value + _NO_HEADERS
    return _varint(len(record)) + record


def _skip(stream: IO[bytes], size: int) -> None:
    while size > 0 and (skipped := len(stream.read(min(size, _SKIP_BYTES)))):
        size -= skipped


def _varint(number: int) -> bytes:
    written = bytearray()
    encode_varint(number, written.append)
    return bytes(written)
