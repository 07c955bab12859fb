"""Reading back what has been announced."""

from collections.abc import AsyncGenerator

import msgspec

from worker.broker.cluster import Cluster
from worker.events.answers import Verdict, decode_event


async def outputs_id(cluster: Cluster) -> str:
    """Changes when either output topic is recreated."""
    topics = cluster.settings.topics
    return "+".join([(await cluster.topic(name)).id for name in (topics.payouts, topics.rejected)])


async def read_events(
    cluster: Cluster, topic: str, partition: int, start: int, end: int
) -> AsyncGenerator[Verdict]:
    async for batch in cluster.read(topic, partition, start, end):
        for message in batch.messages:
            try:
                yield decode_event(message.value or b"")
            except (msgspec.DecodeError, UnicodeError):
                continue  # not one of ours, so it answers no bet
