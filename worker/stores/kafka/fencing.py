"""Transactional ids, and fencing the producer that has one."""

import asyncio
from typing import NamedTuple

from aiokafka.client import AIOKafkaClient, CoordinationType
from aiokafka.errors import ConcurrentTransactions, for_code
from aiokafka.protocol.transaction import InitProducerIdRequest

from worker.settings import KafkaSettings
from worker.stores.kafka.cluster import Cluster

_ABORTING_SECONDS = 0.01


class Stamp(NamedTuple):
    """Kafka's count of the times that a transactional id has been taken."""

    producer_id: int
    epoch: int

    def __str__(self) -> str:
        return f"{self.producer_id}/{self.epoch}"

    @property
    def previous(self) -> "Stamp":
        return Stamp(self.producer_id, self.epoch - 1)


def transactional_id(settings: KafkaSettings, role: int | str) -> str:
    # Named for the topic, not the group: a worker of a renamed group must fence the old group's.
    return f"fairsettle.{settings.topics.bets}.{role}"


def transaction_timeout_ms(settings: KafkaSettings) -> int:
    return settings.timeout_seconds * 2000


async def fence(cluster: Cluster, role: int | str) -> Stamp:
    """Takes the role's transactional id, which fences the last producer that had it.

    On return, that producer can write nothing and has no open transaction.
    """
    name = transactional_id(cluster.settings, role)
    request = InitProducerIdRequest(name, transaction_timeout_ms(cluster.settings))

    async def ask(client: AIOKafkaClient) -> Stamp:
        node = await client.coordinator_lookup(CoordinationType.TRANSACTION, name)
        while (taken := await client.send(node, request)).error_code:
            if taken.error_code != ConcurrentTransactions.errno:
                raise for_code(taken.error_code)()
            await asyncio.sleep(_ABORTING_SECONDS)
        return Stamp(taken.producer_id, taken.producer_epoch)

    return await cluster.call(f"fence {name}", ask)
