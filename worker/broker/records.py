"""From the bytes of a fetch to committed messages, in batches of bounded size."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from aiokafka.errors import CorruptRecordException
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from aiokafka.record.memory_records import MemoryRecords
from msgspec import Struct

# One fetch can expand without limit when it is decompressed, so batches are cut by size too.
MAX_BATCH_BYTES = 8 * 1024 * 1024


class Message(Struct, frozen=True, gc=False):
    offset: int
    timestamp_ms: int
    value: bytes | None


class Batch(NamedTuple):
    messages: list[Message]
    end: int
    """Where to read on. Transaction markers and aborted records take up offsets too."""


class Fetched(NamedTuple):
    data: bytes
    aborted: list[tuple[int, int]]
    """(producer id, first offset) of each aborted transaction that reaches into the data."""


def unpack(fetched: Fetched, start: int, end: int, batch_size: int) -> Iterator[Batch]:
    messages: list[Message] = []
    size, position = 0, start
    for record_batch, committed in _record_batches(fetched):
        for record in record_batch if committed else ():
            offset, value = record.offset, record.value
            if start <= offset < end:
                if len(messages) == batch_size or size > MAX_BATCH_BYTES:
                    yield Batch(messages, offset)
                    messages, size = [], 0
                messages.append(Message(offset, record.timestamp, value))
                size += len(value or b"")
        position = min(record_batch.next_offset, end)
        if position == end:
            break
    if position > start:
        yield Batch(messages, position)


def _record_batches(fetched: Fetched) -> Iterator[tuple[Any, bool]]:
    """Each whole record batch, and whether it holds committed data."""
    upcoming = sorted(fetched.aborted, key=lambda entry: entry[1], reverse=True)
    aborting: set[int] = set()
    records = MemoryRecords(fetched.data)
    while records.has_next():
        batch = records.next_batch()
        if not batch.validate_crc():
            raise CorruptRecordException(f"bad checksum at offset {batch.base_offset}")
        while upcoming and upcoming[-1][1] < batch.next_offset:
            aborting.add(upcoming.pop()[0])
        if batch.is_control_batch:
            if any(ControlRecord.parse(marker.key) == ABORT_MARKER for marker in batch):
                aborting.discard(batch.producer_id)
            yield batch, False
        else:
            yield batch, not (batch.is_transactional and batch.producer_id in aborting)
