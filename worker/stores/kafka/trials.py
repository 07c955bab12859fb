"""Tries the requests that a worker makes of Kafka's coordinators, without disturbing any worker.

The brokers' limits are hidden from a worker's ACLs, so asking is the only way to learn them.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import Any

from aiokafka import errors
from aiokafka.client import AIOKafkaClient, CoordinationType
from aiokafka.protocol.group import JoinGroupRequest
from aiokafka.protocol.transaction import (
    AddOffsetsToTxnRequest,
    EndTxnRequest,
    InitProducerIdRequest,
)

from worker.core.errors import FairsettleError
from worker.settings import KafkaSettings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.fencing import transaction_timeout_ms, transactional_id

_PATIENCE_SECONDS = 15  # a new cluster creates its internal topics when it is first asked
_RETRY_SECONDS = 0.2
_NOT_READY = (
    errors.CoordinatorNotAvailableError,
    errors.CoordinatorLoadInProgressError,
    errors.NotCoordinatorError,
    errors.ConcurrentTransactions,
    # Another doctor has taken the same transactional id.
    errors.InvalidProducerEpoch,
    errors.InvalidTxnState,
)
_BROKERS_AND_DISKS = "and that the brokers are up and have disk space"


async def try_transaction(cluster: Cluster, worker: KafkaSettings) -> None:
    """Opens and aborts an empty transaction, under an id that no worker has.

    Kafka writes that down in its own topics, and in none of ours.
    """
    name, timeout_ms = transactional_id(worker, "doctor"), transaction_timeout_ms(worker)

    async def ask(client: AIOKafkaClient) -> None:
        node = await client.coordinator_lookup(CoordinationType.TRANSACTION, name)
        given = await _send(client, node, InitProducerIdRequest(name, timeout_ms))
        producer = (name, given.producer_id, given.producer_epoch)
        await _send(client, node, AddOffsetsToTxnRequest(*producer, worker.group))
        await _send(client, node, EndTxnRequest(*producer, False))

    refusal = await _refusal(cluster, "try a transaction", ask, errors.InvalidTransactionTimeout)
    if refusal is errors.InvalidTransactionTimeout:
        raise FairsettleError(
            f"the brokers refuse a transaction of twice FAIRSETTLE_TIMEOUT_SECONDS="
            f"{worker.timeout_seconds}; lower it, or raise transaction.max.timeout.ms to "
            f"{timeout_ms}"
        )
    if refusal:
        raise FairsettleError(
            f"the cluster cannot do transactions ({refusal.message}); check that there are brokers "
            "enough for transaction.state.log.replication.factor and "
            f"transaction.state.log.min.isr, {_BROKERS_AND_DISKS}"
        )


async def try_joining(cluster: Cluster, worker: KafkaSettings) -> None:
    """Asks to rejoin the group as a member that it never had.

    Kafka checks the ACL and the session timeout first. It then refuses the unknown member, with no
    rebalance.
    """
    session_ms = worker.session_seconds * 1000
    request = JoinGroupRequest(
        worker.group, session_ms, session_ms, "doctor", None, "doctor", [("doctor", b"")]
    )

    async def ask(client: AIOKafkaClient) -> None:
        node = await client.coordinator_lookup(CoordinationType.GROUP, worker.group)
        with contextlib.suppress(
            errors.UnknownMemberIdError, errors.InconsistentGroupProtocolError
        ):
            await _send(client, node, request)

    doing = f"try the group {worker.group}"
    refusal = await _refusal(cluster, doing, ask, errors.InvalidSessionTimeoutError)
    if refusal is errors.InvalidSessionTimeoutError:
        raise FairsettleError(
            f"the brokers refuse FAIRSETTLE_SESSION_SECONDS={worker.session_seconds}; keep it "
            "between their group.min.session.timeout.ms and group.max.session.timeout.ms, which "
            "by default allow 6 to 1800 seconds"
        )
    if refusal:
        raise FairsettleError(
            f"the cluster cannot keep a group's offsets ({refusal.message}); check that there are "
            f"brokers enough for offsets.topic.replication.factor, {_BROKERS_AND_DISKS}"
        )


async def _refusal(
    cluster: Cluster,
    doing: str,
    ask: Callable[[AIOKafkaClient], Awaitable[None]],
    final: type[errors.BrokerResponseError],
) -> Any:
    """Asks until the coordinator is ready. Returns the type of its last refusal, or None."""

    async def attempt(client: AIOKafkaClient) -> Any:
        try:
            await ask(client)
        except (final, *_NOT_READY) as error:
            return type(error)
        return None

    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (refusal := await cluster.call(doing, attempt)) in _NOT_READY:
        if time.monotonic() > deadline:
            break
        await asyncio.sleep(_RETRY_SECONDS)
    return refusal


async def _send(client: AIOKafkaClient, node: int, request: object) -> Any:
    response = await client.send(node, request)
    if response.error_code:
        raise errors.for_code(response.error_code)()
    return response
