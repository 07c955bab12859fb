"""Plain keyed sends, outside any transaction."""

import asyncio
from collections.abc import Iterable

from aiokafka import AIOKafkaProducer

from worker.settings import KafkaSettings
from worker.stores.kafka.clients import client_options, close_producer, kafka_call
from worker.stores.kafka.fitness import KEYED_BATCH_BYTES


class Publisher:
    """A producer for one topic. It connects on first use, and again after a failure."""

    def __init__(self, settings: KafkaSettings, topic: str) -> None:
        self._settings = settings
        self._topic = topic
        self._producer: AIOKafkaProducer | None = None
        self._starting = asyncio.Lock()

    async def publish(self, records: Iterable[tuple[str, bytes]]) -> None:
        """Sends each (key, value), and waits for every in-sync replica. A retry may repeat some."""
        try:
            async with kafka_call(self._settings, f"write to {self._topic}"):
                producer = await self._start()
                await asyncio.gather(
                    *[
                        await producer.send(self._topic, value, key.encode())
                        for key, value in records
                    ]
                )
        except BaseException:
            await self.aclose()
            raise

    async def aclose(self) -> None:
        producer, self._producer = self._producer, None
        if producer:
            await close_producer(producer)

    async def _start(self) -> AIOKafkaProducer:
        async with self._starting:
            producer = self._producer
            if producer is None:
                producer = self._producer = AIOKafkaProducer(
                    **client_options(self._settings), acks="all", max_batch_size=KEYED_BATCH_BYTES
                )
                await producer.start()
            return producer
