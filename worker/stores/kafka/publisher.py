"""Plain keyed sends, outside any transaction."""

import asyncio
from collections.abc import Iterable, Sequence

from aiokafka import AIOKafkaProducer

from worker.settings import KafkaSettings
from worker.stores.kafka.clients import client_options, close_producer, kafka_call
from worker.stores.kafka.fitness import BET_BATCH_BYTES, KEYED_BATCH_BYTES


class Publisher:
    """A producer for one topic. It connects on first use, and again after a failure."""

    def __init__(self, settings: KafkaSettings, topic: str) -> None:
        self._settings = settings
        self._topic = topic
        holds_bets = topic == settings.topics.bets
        self._batch_bytes = BET_BATCH_BYTES - 1024 if holds_bets else KEYED_BATCH_BYTES
        self._producer: AIOKafkaProducer | None = None
        self._starting = asyncio.Lock()

    async def publish(
        self, records: Iterable[tuple[str, bytes]], headers: Sequence[tuple[str, bytes]] = ()
    ) -> None:
        """Sends each (key, value), and waits for every in-sync replica. A retry may repeat some."""
        producer = None
        try:
            async with kafka_call(self._settings, f"write to {self._topic}"):
                producer = await self._start()
                await asyncio.gather(
                    *[
                        await producer.send(self._topic, value, key.encode(), headers=[*headers])
                        for key, value in records
                    ]
                )
        except BaseException:
            if producer is self._producer:  # or another caller has replaced it already
                await self.aclose()
            raise

    async def aclose(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await close_producer(producer)

    async def _start(self) -> AIOKafkaProducer:
        async with self._starting:
            if self._producer is None:
                producer = AIOKafkaProducer(
                    **client_options(self._settings), acks="all", max_batch_size=self._batch_bytes
                )
                try:
                    await producer.start()
                except BaseException:
                    await close_producer(producer)
                    raise
                self._producer = producer
            return self._producer
