"""The output topics as wallets' feeds read them: in stretches, sorted by wallet."""

import asyncio
from collections import defaultdict
from typing import NamedTuple

import msgspec

from worker.core.events.cursors import Extent
from worker.settings import Topics
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.records import Batch


class Entry(msgspec.Struct, gc=False):
    offset: int
    bet_id: str | None
    event: bytes


class Stretch(NamedTuple):
    """Every event from `start` up to `end` of one partition, by wallet."""

    start: int
    end: int
    entries: dict[str, list[Entry]]
    size_bytes: int


class _Owner(msgspec.Struct, gc=False):
    wallet_id: str
    bet_id: str | None = None


_decode_owner = msgspec.json.Decoder(_Owner).decode
_OVERHEAD_BYTES = 300  # of Python's objects, for an entry or a stretch


def feed_topics(topics: Topics) -> tuple[str, ...]:
    """The topics in the order that cursors have them. Wallets store those: never change it."""
    return topics.accepted, topics.payouts, topics.rejected


async def read_extents(cluster: Cluster) -> list[Extent]:
    """Asks Kafka what has been announced. An open transaction's events are beyond the ends."""

    async def extent(topic: str) -> Extent:
        info = await cluster.topic(topic)
        bounds = list((await cluster.all_bounds(topic, info.partitions)).values())
        return Extent(info.id, [each.start for each in bounds], [each.stable for each in bounds])

    return list(await asyncio.gather(*map(extent, feed_topics(cluster.settings.topics))))


def stretch_of(start: int, batch: Batch) -> Stretch:
    entries: defaultdict[str, list[Entry]] = defaultdict(list)
    size = _OVERHEAD_BYTES
    for message in batch.messages:
        try:
            owner = _decode_owner(event := message.value or b"")
        except (msgspec.DecodeError, UnicodeError):  # it is no wallet's
            continue
        entries[owner.wallet_id].append(Entry(message.offset, owner.bet_id, event))
        size += len(event) + _OVERHEAD_BYTES
    return Stretch(start, batch.end, dict(entries), size)
