"""From the bytes of a fetch to committed messages, in batches of bounded size."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from aiokafka.record.control_record import ABORT_MARKER, ControlRecord
from msgspec import Struct

from worker.core.events.framing import Frame, frame_of
from worker.stores.kafka.headers import schema_header
from worker.stores.kafka.record_batches import RecordBatch, UnreadableBatchError, whole_batches

# One fetch can expand without limit when it is decompressed, so batches are cut by size too. This
# also bounds how long decoding a batch blocks the event loop, and with it the group's heartbeat.
MAX_BATCH_BYTES = 2 * 1024 * 1024


class Message(Struct, frozen=True, gc=False):
    offset: int
    timestamp_ms: int
    value: bytes | None
    headers: bytes
    """As they are on the wire."""
    key: bytes | None = None


class Batch(NamedTuple):
    messages: list[Message]
    end: int
    """The next offset to read. Transaction markers and aborted records take up offsets too."""


class Fetched(NamedTuple):
    data: bytes
    aborted: list[tuple[int, int]]
    """(producer id, first offset) of each aborted transaction that reaches into the data."""


def frames_in(messages: Iterable[Message]) -> dict[int, Frame]:
    """Finds the messages that are Avro or Protobuf in a registry's framing, by offset."""
    return {
        m.offset: frame
        for m in messages
        if m.value
        and (m.value[0] == 0 or len(m.headers) > 1)  # spares plain JSON the calls
        and (frame := frame_of(m.value, schema_header(m.headers)))
    }


def unpack(fetched: Fetched, start: int, end: int, batch_size: int) -> Iterator[Batch]:
    """Yields the committed messages from `start` up to `end`, in batches of bounded size.

    If a record batch is damaged, it yields all that comes before, then raises UnreadableBatchError.
    """
    messages: list[Message] = []
    size, position = 0, start
    try:
        for record_batch, committed in _record_batches(fetched):
            for offset, time_ms, key, value, headers in record_batch.records() if committed else ():
                if start <= offset < end:
                    if len(messages) == batch_size or size > MAX_BATCH_BYTES:
                        yield Batch(messages, offset)
                        messages, size = [], 0
                    messages.append(Message(offset, time_ms, value, headers, key))
                    size += len(value or b"") + len(headers)
                    position = offset + 1
            position = min(record_batch.next_offset, end)
            if position == end:
                break
    except UnreadableBatchError:
        if position > start:
            yield Batch(messages, position)
        raise
    if position > start:
        yield Batch(messages, position)


def _record_batches(fetched: Fetched) -> Iterator[tuple[RecordBatch, bool]]:
    """Each whole record batch, and whether it holds committed data."""
    upcoming = sorted(fetched.aborted, key=lambda entry: entry[1], reverse=True)
    aborting: set[int] = set()
    for batch in whole_batches(fetched.data):
        while upcoming and upcoming[-1][1] < batch.next_offset:
            aborting.add(upcoming.pop()[0])
        if batch.is_control:
            if any(ControlRecord.parse(key) == ABORT_MARKER for _, _, key, *_ in batch.records()):
                aborting.discard(batch.producer_id)
            yield batch, False
        else:
            yield batch, not (batch.is_transactional and batch.producer_id in aborting)
