"""Membership of the consumer group. It only shares out partitions: it never reads or commits."""

import asyncio
from collections.abc import Iterable
from typing import Protocol

from aiokafka import AIOKafkaConsumer, ConsumerRebalanceListener, TopicPartition

from worker.settings import KafkaSettings
from worker.stores.kafka.clients import client_options, close_client, kafka_call
from worker.stores.kafka.internals import client_of

_METADATA_AGE_MS = 5000  # how soon added partitions are noticed
_LEAVE_SECONDS = 2


class Owner(Protocol):
    """Receives the group's assignments. Neither method may raise: aiokafka would swallow it."""

    def assign(self, partitions: list[int]) -> None: ...

    async def revoke(self) -> None: ...


class _Listener(ConsumerRebalanceListener):
    def __init__(self, consumer: AIOKafkaConsumer, owner: Owner) -> None:
        self._consumer = consumer
        self._owner = owner

    async def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        await self._owner.revoke()

    async def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self._consumer.pause(*assigned)
        for topic_partition in assigned:
            self._consumer.seek(topic_partition, 0)  # so that it looks up no offset
        self._owner.assign(sorted(topic_partition.partition for topic_partition in assigned))


async def stay_in_group(settings: KafkaSettings, owner: Owner, stop: asyncio.Event) -> None:
    """Joins the consumer group, and tells `owner` of each assignment and revocation.

    To end it, set `stop` and then cancel it, since aiokafka can swallow a cancellation.
    """
    consumer = AIOKafkaConsumer(
        **client_options(settings) | {"request_timeout_ms": settings.timeout_seconds * 2000},
        group_id=settings.group,
        enable_auto_commit=False,
        auto_offset_reset="none",
        session_timeout_ms=settings.session_seconds * 1000,
        heartbeat_interval_ms=min(1000, settings.session_seconds * 250),
        rebalance_timeout_ms=settings.timeout_seconds * 1500,
        metadata_max_age_ms=_METADATA_AGE_MS,
    )
    acl = f"Read on the topic {settings.topics.bets}"
    try:
        async with kafka_call(settings, f"join the group {settings.group}", acl=acl):
            await consumer.start()
            consumer.subscribe([settings.topics.bets], listener=_Listener(consumer, owner))
        async with kafka_call(
            settings, f"stay in the group {settings.group}", deadline=False, acl=acl
        ):
            while not stop.is_set():
                await consumer.getmany(timeout_ms=1000)  # raises the group's errors
    finally:
        await owner.revoke()
        await close_client(client_of(consumer), consumer.stop, _LEAVE_SECONDS)
