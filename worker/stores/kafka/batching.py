"""Cuts what one fetch brought from several partitions into batches of bounded size."""

from collections.abc import Iterator, Mapping

from worker.core.errors import HoldError
from worker.stores.kafka.records import MAX_BATCH_BYTES, Batch


def cut(
    parts: Mapping[int, Iterator[Batch]], size: int, unreadable: dict[int, Exception]
) -> Iterator[dict[int, Batch]]:
    """Yields batches of at most `size` messages, keeping each partition's messages in order.

    No single part may have more than `size`. A partition whose data is damaged stops at the damage,
    and its error is put in `unreadable`.
    """
    batch: dict[int, Batch] = {}
    count = batch_bytes = 0
    for partition, of_partition in parts.items():
        try:
            for part in of_partition:
                part_bytes = sum([len(m.value or b"") + len(m.headers) for m in part.messages])
                count, batch_bytes = count + len(part.messages), batch_bytes + part_bytes
                if batch and (partition in batch or count > size or batch_bytes > MAX_BATCH_BYTES):
                    yield batch
                    batch, count, batch_bytes = {}, len(part.messages), part_bytes
                batch[partition] = part
        except HoldError as error:
            unreadable[partition] = error
    if batch:
        yield batch
