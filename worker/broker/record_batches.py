"""Kafka's record batch format, read for offsets, timestamps and values.

aiokafka's reader also decodes headers, and raises at a name that is not UTF-8. Brokers accept such
names, so one record would stop its partition for good. Here headers are stepped over.
"""

import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from aiokafka import codec
from aiokafka.errors import CorruptRecordException
from aiokafka.record.util import calc_crc32c, decode_varint

_FRAME = struct.Struct(">qi4xb")  # first offset, length, format version
_HEADER = struct.Struct(">17xIhiqqq6xi")
_UNCOUNTED_BYTES = 12  # the length leaves out itself and the offset before it
_CHECKED_FROM = 21
_FORMAT_VERSION = 2
_CODEC_MASK, _BROKER_TIME, _TRANSACTIONAL, _CONTROL = 0x07, 0x08, 0x10, 0x20
_DECOMPRESS: dict[int, Callable[[bytes], bytes]] = {
    0: bytes,
    1: codec.gzip_decode,
    2: codec.snappy_decode,
    3: codec.lz4_decode,
    4: codec.zstd_decode,
}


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

    def records(self) -> Iterator[tuple[int, int, bytes | None, bytes | None, bytes]]:
        """Each record's offset, timestamp, key, value and undecoded headers."""
        data = _DECOMPRESS[self.attributes & _CODEC_MASK](self.body)
        broker_time = self.attributes & _BROKER_TIME
        end = 0
        for _ in range(self.record_count):
            length, at = decode_varint(data, end)
            end = at + length
            time_delta, at = decode_varint(data, at + 1)  # past a byte of unused attributes
            offset_delta, at = decode_varint(data, at)
            key, at = _sized(data, at)
            value, at = _sized(data, at)
            if not at < end <= len(data):
                raise CorruptRecordException(f"bad record size at offset {self.first_offset}")
            time_ms = self.max_timestamp_ms if broker_time else self.first_timestamp_ms + time_delta
            yield self.first_offset + offset_delta, time_ms, key, value, data[at:end]
        if end != len(data):
            raise CorruptRecordException(f"bad record count at offset {self.first_offset}")


def whole_batches(data: bytes) -> Iterator[RecordBatch]:
    """A fetch may end part of the way through a batch. That part is left for the next fetch."""
    start = 0
    while start + _FRAME.size <= len(data):
        offset, length, version = _FRAME.unpack_from(data, start)
        end = start + _UNCOUNTED_BYTES + length
        if end > len(data):
            return
        if version != _FORMAT_VERSION:
            raise CorruptRecordException(f"offset {offset} is in a format older than Kafka 0.11")
        if end < start + _HEADER.size:
            raise CorruptRecordException(f"bad batch size at offset {offset}")
        checksum, *header = _HEADER.unpack_from(data, start)
        if checksum != calc_crc32c(data[start + _CHECKED_FROM : end]):
            raise CorruptRecordException(f"bad checksum at offset {offset}")
        yield RecordBatch._make((offset, *header, data[start + _HEADER.size : end]))
        start = end


def _sized(data: bytes, at: int) -> tuple[bytes | None, int]:
    size, at = decode_varint(data, at)
    return (None, at) if size < 0 else (data[at : at + size], at + size)
