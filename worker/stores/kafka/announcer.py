"""Sends events in Kafka transactions, as the only producer with its transactional id."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from itertools import groupby, zip_longest
from typing import Any

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.structs import OffsetAndMetadata
from msgspec.structs import replace

from worker.core.errors import FairsettleError, UnavailableError
from worker.core.events.answers import Acceptance, Adjustment, Event, Rejection, encode_event
from worker.settings import KafkaSettings
from worker.stores.kafka.clients import client_options, close_producer, kafka_call
from worker.stores.kafka.cluster import Committed
from worker.stores.kafka.fencing import transaction_timeout_ms, transactional_id
from worker.stores.kafka.fitness import OUTPUT_BATCH_BYTES
from worker.stores.kafka.headers import event_headers

# aiokafka wraps sequence numbers wrongly at 2^31. A new producer starts them again.
_RECORDS_PER_PRODUCER = 2**30

Positions = dict[tuple[str, int], int]
"""By topic and partition, the lowest offset that a later announcement can have."""


class Announcer:
    """A transactional producer that runs one transaction at a time.

    After a failure it refuses all work, and must be replaced. Whether the failed transaction was
    committed is unknown until the next producer has taken the id.
    """

    def __init__(self, settings: KafkaSettings, producer: AIOKafkaProducer, late: bool) -> None:
        self.failure: FairsettleError | None = None
        self._late = late
        self._settings = settings
        self._producer = producer
        self._turn = asyncio.Lock()
        self._sent = 0

    @classmethod
    @contextlib.asynccontextmanager
    async def start(
        cls, settings: KafkaSettings, role: int | str, *, late: bool = False
    ) -> AsyncIterator["Announcer"]:
        """Starts a producer, which fences the last one in this role and waits out its transaction.

        `late` marks the events as out of their bets' order, as a replay's are.
        """
        producer = AIOKafkaProducer(
            **client_options(settings),
            transactional_id=transactional_id(settings, role),
            transaction_timeout_ms=transaction_timeout_ms(settings),
            max_batch_size=OUTPUT_BATCH_BYTES,
            compression_type=None if settings.compression == "none" else settings.compression,
        )
        announcer = cls(settings, producer, late)
        try:
            async with kafka_call(settings, "start a transactional producer"):
                await producer.start()
            yield announcer
        finally:
            announcer.failure = announcer.failure or UnavailableError("the producer was closed")
            await close_producer(producer)

    async def announce(self, events: Mapping[int, Sequence[Event | Acceptance]]) -> Positions:
        """Sends each partition's events: all of them, or none."""
        async with self._transaction("announce answers"):
            return await self._send(self._record_batches(events))

    async def commit_offsets(self, offsets: Mapping[int, Committed]) -> None:
        """Moves the group's offsets on the bets topic. A fenced producer cannot."""
        topic = self._settings.topics.bets
        named = {TopicPartition(topic, p): OffsetAndMetadata(*each) for p, each in offsets.items()}
        async with self._transaction("commit the group's offsets"):
            await self._producer.send_offsets_to_transaction(named, self._settings.group)

    @contextlib.asynccontextmanager
    async def _transaction(self, doing: str) -> AsyncIterator[None]:
        async with self._turn:
            if self._sent > _RECORDS_PER_PRODUCER:
                self.failure = UnavailableError("the producer has run out of sequence numbers")
            if self.failure:
                raise self.failure
            try:
                async with kafka_call(self._settings, doing):
                    await self._producer.begin_transaction()
                    yield
                    await self._producer.commit_transaction()
            except BaseException as error:
                cause = error if isinstance(error, FairsettleError) else f"cannot {doing}"
                self.failure = UnavailableError(str(cause))
                raise

    async def _send(self, batches: Mapping[tuple[str, int], list[Any]]) -> Positions:
        for topic, partition in batches:
            if partition not in await self._producer.partitions_for(topic):
                raise UnavailableError(f"partition {partition} of {topic} is not there yet")
        positions: Positions = {}
        # Send one record batch of every partition at a time, which makes one request per broker.
        for turn in zip_longest(*batches.values()):
            due = {place: b for place, b in zip(batches, turn, strict=True) if b is not None}
            sendings = [
                await self._producer.send_batch(b, t, partition=p) for (t, p), b in due.items()
            ]
            for (place, batch), first in zip(due.items(), await _confirmed(sendings), strict=True):
                self._sent += batch.record_count()
                positions[place] = first + batch.record_count() + 1  # past the commit marker
        return positions

    def _record_batches(
        self, events: Mapping[int, Sequence[Event | Acceptance]]
    ) -> dict[tuple[str, int], list[Any]]:
        topics = self._settings.topics
        topic_of: dict[type, str] = {Rejection: topics.rejected, Acceptance: topics.accepted}
        batches: defaultdict[tuple[str, int], list[Any]] = defaultdict(list)
        for partition, of_partition in events.items():
            for kind, alike in groupby(of_partition, type):
                self._fill(batches[topic_of.get(kind, topics.payouts), partition], alike)
        return batches

    def _fill(self, filled: list[Any], events: Iterable[Event | Acceptance]) -> None:
        """Adds the events to the last of these record batches, and then to new ones."""
        untraced = event_headers(None, late=self._late)
        for event in events:
            key = event.player_id.encode() if event.player_id else None
            headers = untraced
            if not isinstance(event, Adjustment) and event.traceparent:
                headers = event_headers(event.traceparent, late=self._late)
                event = replace(event, traceparent=None)
            value = encode_event(event)
            # An empty record batch takes a record of any size.
            while not filled or (
                filled[-1].append(key=key, value=value, timestamp=None, headers=headers) is None
            ):
                filled.append(self._producer.create_batch())


async def _confirmed(sendings: Sequence["asyncio.Future[Any]"]) -> list[int]:
    """Waits for every send, and returns each record batch's first offset.

    Without this wait, aiokafka would commit even after the broker had refused one.
    """
    return [written.offset for written in await asyncio.gather(*sendings)]
