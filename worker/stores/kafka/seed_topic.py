"""The compacted topic of sealed seeds, from which the vault can be rebuilt."""

from collections.abc import AsyncGenerator

import msgspec

from worker.core.events.seeds import SealedSeed
from worker.stores.kafka.cluster import Cluster

_decode = msgspec.json.Decoder(SealedSeed).decode


def seed_record(seed: SealedSeed) -> tuple[str, bytes]:
    return seed.commitment, msgspec.json.encode(seed)


async def read_seeds(
    cluster: Cluster, partition: int, start: int
) -> AsyncGenerator[tuple[list[SealedSeed], int]]:
    """Seeds from `start` to the present end, a batch at a time, each with the next offset."""
    topic = cluster.settings.topics.seeds
    bounds = await cluster.bounds(topic, partition)
    start = max(start, bounds.start) if start <= bounds.end else bounds.start
    async for batch in cluster.read(topic, partition, start, bounds.stable):
        seeds = []
        for message in batch.messages:
            try:
                seeds.append(_decode(message.value or b""))
            except (msgspec.DecodeError, UnicodeError):
                continue  # a tombstone, or not one of ours
        yield seeds, batch.end
