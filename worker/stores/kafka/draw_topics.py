"""Reading the draws topic and the accepted topic, and sending pay orders."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Mapping, Sequence

import msgspec
from aiokafka import AIOKafkaProducer
from aiokafka.producer.message_accumulator import BatchBuilder
from msgspec.structs import replace

from worker.core.draws.keys import is_ours
from worker.core.events.answers import Acceptance, decode_acceptance
from worker.settings import KafkaSettings
from worker.stores.kafka.clients import client_options, close_producer, kafka_call
from worker.stores.kafka.fitness import BET_BATCH_BYTES
from worker.stores.kafka.headers import traceparent
from worker.stores.kafka.records import Batch


def records_in(batch: Batch) -> dict[str, str]:
    records = {}
    for message in batch.messages:
        with contextlib.suppress(UnicodeError):
            key, value = (message.key or b"").decode(), (message.value or b"").decode()
            if value and is_ours(key, value):
                records[key] = value
    return records


def tickets_in(batch: Batch) -> list[Acceptance]:
    tickets = []
    for message in batch.messages:
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):  # not one of ours
            ticket, trace = decode_acceptance(message.value or b""), traceparent(message.headers)
            tickets.append(replace(ticket, traceparent=trace) if trace else ticket)
    return tickets


async def send_orders(
    settings: KafkaSettings, orders: Mapping[int, Sequence[bytes]]
) -> dict[int, int]:
    """Puts pay orders on the bets topic. Returns, by partition, the offset after the last one.

    The partitions take turns, a batch each, so that all of them are being paid from the start.
    """
    topic, ends = settings.topics.bets, {}
    waiting = {partition: deque(values) for partition, values in orders.items()}
    producer = AIOKafkaProducer(
        **client_options(settings), acks="all", max_batch_size=BET_BATCH_BYTES - 1024
    )
    try:
        async with kafka_call(settings, "start a producer"):
            await producer.start()
        while batches := {p: _fill(producer, values) for p, values in waiting.items() if values}:
            async with kafka_call(settings, f"send pay orders to {topic}"):
                sent = [
                    await producer.send_batch(b, topic, partition=p) for p, b in batches.items()
                ]
                for written in await asyncio.gather(*sent):
                    count = batches[written.partition].record_count()
                    ends[written.partition] = written.offset + count
    finally:
        await close_producer(producer)
    return ends


def _fill(producer: AIOKafkaProducer, values: deque[bytes]) -> BatchBuilder:
    """Moves as many values as fit into a new batch."""
    batch = producer.create_batch()
    while values and batch.append(key=None, value=values[0], timestamp=None):
        values.popleft()
    return batch
