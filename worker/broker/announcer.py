"""Sends events in Kafka transactions, as the one producer allowed to under its id."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import Any

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.producer import sender
from aiokafka.structs import OffsetAndMetadata

from worker.broker.clients import client_options, close_producer, kafka_call
from worker.broker.cluster import Committed
from worker.broker.fitness import OUTPUT_BATCH_BYTES
from worker.broker.outputs import LATE_HEADER
from worker.errors import UnavailableError
from worker.events.answers import Event, Rejection, encode_event
from worker.settings import KafkaSettings

# aiokafka wraps sequence numbers wrongly at 2^31. A new producer starts them again.
_RECORDS_PER_PRODUCER = 2**30
# A transaction that follows another at once is told to wait until the first one's markers are
# written, which takes a millisecond or two. aiokafka would sleep for twenty.
sender.BACKOFF_OVERRIDE = 0.002


def transactional_id(settings: KafkaSettings, role: int | str) -> str:
    # Named for the topic, not the group: a worker of a renamed group must fence the old group's.
    return f"fairsettle.{settings.topics.bets}.{role}"


class Announcer:
    """After any error it must be thrown away: starting the next one settles its transaction."""

    def __init__(self, settings: KafkaSettings, producer: AIOKafkaProducer, late: bool) -> None:
        self._headers = [(LATE_HEADER, b"")] if late else []
        self._settings = settings
        self._producer = producer
        self._sent = 0

    @classmethod
    @contextlib.asynccontextmanager
    async def start(cls, settings: KafkaSettings, role: int | str) -> AsyncIterator["Announcer"]:
        """Fences the last producer in this role and waits until its transaction has ended.

        A partition's number is the role of its lane. Events from any other role are marked late.
        """
        producer = AIOKafkaProducer(
            **client_options(settings),
            transactional_id=transactional_id(settings, role),
            transaction_timeout_ms=settings.timeout_seconds * 2000,
            max_batch_size=OUTPUT_BATCH_BYTES,
        )
        try:
            async with kafka_call(settings, "start a transactional producer"):
                await producer.start()
            yield cls(settings, producer, late=not isinstance(role, int))
        finally:
            await close_producer(producer)

    async def announce(
        self, partition: int, events: Sequence[Event], commit: Committed | None
    ) -> dict[str, int]:
        """Sends the events and commits the group's offset, both or neither.

        Returns, for each topic written to, an offset that no later announcement will be below.
        """
        if self._sent > _RECORDS_PER_PRODUCER:
            raise UnavailableError("the producer has run through its sequence numbers")
        self._sent += len(events)
        topics, producer = self._settings.topics, self._producer
        by_topic: dict[str, list[Event]] = {topics.payouts: [], topics.rejected: []}
        for event in events:
            topic = topics.rejected if isinstance(event, Rejection) else topics.payouts
            by_topic[topic].append(event)

        async with kafka_call(self._settings, f"announce partition {partition}"):
            await producer.begin_transaction()
            # One step at a time. A broker refuses a write that it must check while the transaction
            # is gaining a partition or a group, and the retry costs far more than overlap saves.
            positions = {
                topic: await self._send(topic, partition, events)
                for topic, events in by_topic.items()
                if events
            }
            if commit:
                offsets = {TopicPartition(topics.bets, partition): OffsetAndMetadata(*commit)}
                await producer.send_offsets_to_transaction(offsets, self._settings.group)
            await producer.commit_transaction()
        return positions

    async def _send(self, topic: str, partition: int, events: Sequence[Event]) -> int:
        if partition not in await self._producer.partitions_for(topic):
            raise UnavailableError(f"partition {partition} of {topic} is not there yet")
        position = 0
        for batch in self._record_batches(events):
            sending = await self._producer.send_batch(batch, topic, partition=partition)
            position = await _confirmed(sending) + batch.record_count()
        return position + 1  # the commit marker takes an offset

    def _record_batches(self, events: Sequence[Event]) -> Iterator[Any]:
        batch = self._producer.create_batch()
        for event in events:
            key = event.player_id.encode() if event.player_id else None
            value = encode_event(event)
            # An empty batch takes a record of any size.
            while batch.append(key=key, value=value, timestamp=None, headers=self._headers) is None:
                yield batch
                batch = self._producer.create_batch()
        yield batch


async def _confirmed(sending: "asyncio.Future[Any]") -> int:
    """The batch's first offset. aiokafka would commit even after the broker refused a batch."""
    offset: int = (await sending).offset
    return offset
