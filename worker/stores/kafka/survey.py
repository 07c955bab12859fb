"""What the brokers say of their topics, and of what we may do. Nothing here changes anything."""

import contextlib
from collections.abc import Iterable
from functools import partial

from aiokafka.client import AIOKafkaClient, CoordinationType
from aiokafka.errors import (
    CoordinatorNotAvailableError,
    GroupAuthorizationFailedError,
    TransactionalIdAuthorizationFailed,
    for_code,
)
from aiokafka.protocol.admin import DescribeConfigsRequest

from worker.core.errors import FairsettleError
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.fencing import transactional_id
from worker.stores.kafka.fitness import Flaw, TopicFacts, judge_topic
from worker.stores.kafka.metadata import DescribeTopic, allowed_operations

TOPIC_RESOURCE = 2


async def count_brokers(cluster: Cluster) -> int:
    async def ask(client: AIOKafkaClient) -> int:
        return len(client.cluster.brokers())

    return await cluster.call("list the brokers", ask)


async def topic_facts(cluster: Cluster, names: Iterable[str] | None = None) -> list[TopicFacts]:
    """Describes those of these topics that exist. By default, all of ours."""
    found, brokers = [], await count_brokers(cluster)
    for name in cluster.settings.topics.all if names is None else names:
        if info := await cluster.find_topic(name):
            config = await cluster.call(f"read the settings of {name}", partial(read_config, name))
            found.append(TopicFacts(name, info.replicas, brokers, config, info.in_sync))
    return found


async def topic_flaws(cluster: Cluster) -> list[Flaw]:
    topics = cluster.settings.topics
    return [flaw for facts in await topic_facts(cluster) for flaw in judge_topic(facts, topics)]


async def require_fit_topics(cluster: Cluster) -> list[str]:
    """Refuses topics that would lose data. Returns what else is amiss."""
    flaws = await topic_flaws(cluster)
    if losses := [flaw for flaw in flaws if flaw.harm == "loss"]:
        problems = ". Also, ".join(flaw.detail for flaw in losses)
        if all(flaw.correction for flaw in losses):
            problems += ". To correct that, run `fairsettle migrate`"
        raise FairsettleError(problems)
    return [flaw.detail for flaw in flaws]


async def missing_acls(cluster: Cluster) -> list[str]:
    """Lists the ACLs that a worker needs and lacks.

    On a group or a transactional id only Describe is tested, and is taken for the full right.
    """
    settings, missing = cluster.settings, []
    for name in settings.topics.all:
        needed = ("Read",) if name == settings.topics.bets else ("Read", "Write")
        if (allowed := await operations_on(cluster, name)) is not None:
            missing += [f"{right} on the topic {name}" for right in needed if right not in allowed]
    if not await _may_describe(cluster, CoordinationType.GROUP, settings.group):
        missing.append(f"Read on the group {settings.group}")
    if not await _may_describe(
        cluster, CoordinationType.TRANSACTION, transactional_id(settings, 0)
    ):
        missing.append(f"Write on transactional ids that start {transactional_id(settings, '')}")
    return missing


async def operations_on(cluster: Cluster, topic: str) -> set[str] | None:
    """What the ACLs allow on a topic. None if it is missing or the broker does not say."""

    async def ask(client: AIOKafkaClient) -> set[str] | None:
        request = DescribeTopic(topic, operations=True)
        return allowed_operations(await client.send(client.get_random_node(), request))

    return await cluster.call(f"look up {topic}", ask)


async def _may_describe(cluster: Cluster, kind: CoordinationType, name: str) -> bool:
    async def ask(client: AIOKafkaClient) -> bool:
        try:
            with contextlib.suppress(CoordinatorNotAvailableError):  # the ACL is checked first
                await client.coordinator_lookup(kind, name)
        except (GroupAuthorizationFailedError, TransactionalIdAuthorizationFailed):
            return False
        return True

    return await cluster.call(f"look up {name}", ask)


async def read_config(
    topic: str, client: AIOKafkaClient, node: int | None = None
) -> dict[str, str] | None:
    """Reads a topic's settings from that broker, or any. Returns None if we may not see them."""
    request = DescribeConfigsRequest([(TOPIC_RESOURCE, topic, None)])
    response = await client.send(client.get_random_node() if node is None else node, request)
    ((code, message, *_, entries),) = response.resources
    if for_code(code).retriable:
        raise for_code(code)(message)
    return None if code else {name: value for name, value, *_ in entries if value is not None}
