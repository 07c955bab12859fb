"""Bets out to Kafka, and answers in. Either can be stopped at any point and run again."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from .books import Books


@dataclass(frozen=True)
class Topics:
    servers: list[str]
    bets: str
    payouts: str
    rejected: str

    async def send_bets(self, books: Books) -> None:
        """Empties the outbox. A bet that was sent but not marked goes again, and settles once."""
        if not (unsent := books.outbox()):
            return
        producer = AIOKafkaProducer(
            bootstrap_servers=self.servers, acks="all", enable_idempotence=True
        )
        try:
            await producer.start()
            for message in unsent:
                # The key keeps a player's bets in order, which `after_nonce` relies on.
                key = message["player_id"].encode()
                await producer.send_and_wait(self.bets, json.dumps(message).encode(), key)
                books.mark_sent(message)
        finally:
            await producer.stop()

    async def read_answers(self, books: Books, tell: Callable[[dict, int | None], None]) -> None:
        """Applies all that the topics hold, and goes on until no bet is open."""
        consumer = AIOKafkaConsumer(
            self.payouts,
            self.rejected,
            bootstrap_servers=self.servers,
            isolation_level="read_committed",  # the topics hold the worker's aborted attempts too
            auto_offset_reset="earliest",
            group_id=None,  # positions are kept with the money, so that a backup holds both
            fetch_max_wait_ms=100,
        )
        try:
            await consumer.start()
            for part in consumer.assignment():
                if (offset := books.position(part.topic, part.partition)) is not None:
                    consumer.seek(part, offset)
            ends = await consumer.end_offsets(list(consumer.assignment()))
            while ends or books.open_bets():
                for part, records in (await consumer.getmany(timeout_ms=100)).items():
                    events = [json.loads(record.value) for record in records]
                    for event, credit in books.apply(events, *part, records[-1].offset + 1):
                        tell(event, credit)
                ends = {p: end for p, end in ends.items() if await consumer.position(p) < end}
        finally:
            await consumer.stop()
