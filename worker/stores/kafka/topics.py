"""Creating the topics, and keeping an output partition for every input partition."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic
from aiokafka.errors import InvalidPartitionsError, TopicAlreadyExistsError, for_code

from worker.stores.kafka.clients import client_options, close_client, kafka_call
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.fitness import DAY_MS
from worker.stores.kafka.internals import client_of

_POLL_SECONDS = 0.05


async def create_topics(cluster: Cluster, partitions: int) -> list[str]:
    """Creates the topics that are missing, and names them. `partitions` is for a new bets topic."""
    topics = cluster.settings.topics
    if bets := await cluster.find_topic(topics.bets):
        partitions = len(bets.partitions)
    # A lost database is rebuilt from the output topics, so by default they are kept permanently.
    keep = {"retention.ms": "-1"}
    # Retention goes by the records' timestamps. A wallet that stamped bets in seconds, and so in
    # 1970, would have them deleted unread.
    for_bets = {"retention.ms": str(30 * DAY_MS), "message.timestamp.type": "LogAppendTime"}
    for_tickets = {"retention.ms": str(30 * DAY_MS)}
    wanted = {
        topics.bets: (partitions, for_bets),
        topics.payouts: (partitions, keep),
        topics.rejected: (partitions, keep),
        # It must outlast any draw. Once a draw is finished, its verdicts hold the same facts.
        topics.accepted: (partitions, for_tickets),
        # The lag bounds how long a record under a retired key stays on the brokers.
        topics.seeds: (1, {"cleanup.policy": "compact", "max.compaction.lag.ms": str(DAY_MS)}),
        topics.games: (1, {"cleanup.policy": "compact"}),
        topics.draws: (1, {"cleanup.policy": "compact"}),
        topics.schemas: (1, {"cleanup.policy": "compact"}),
        topics.transparency: (1, {"cleanup.policy": "compact"}),
        topics.log: (1, {"cleanup.policy": "compact", "max.compaction.lag.ms": str(DAY_MS)}),
    }
    missing = [name for name in wanted if not await cluster.find_topic(name)]
    for name in missing:
        count, config = wanted[name]
        async with _admin(cluster, f"create {name}", f"Create on the topic {name}") as admin:
            replicas = min(3, len((await admin.describe_cluster())["brokers"]))
            safe = {
                "min.insync.replicas": str(max(1, replicas - 1)),
                "unclean.leader.election.enable": "false",
            }
            topic = NewTopic(name, count, replicas, topic_configs=safe | config)
            for _, error_code, message in (await admin.create_topics([topic])).topic_errors:
                if error_code not in (0, TopicAlreadyExistsError.errno):
                    raise for_code(error_code)(message)
            await _await_partitions(cluster, name, 1)
    await grow_outputs(cluster)
    return missing


async def grow_outputs(cluster: Cluster) -> None:
    """Adds partitions to the output topics, since an answer goes to its bet's partition number."""
    topics = cluster.settings.topics
    names = (topics.bets, *topics.outputs)
    counts = {name: len((await cluster.topic(name)).partitions) for name in names}
    count = max(counts.values())
    for name in topics.outputs:
        if counts[name] < count:
            doing = f"grow {name} to {count} partitions"
            async with _admin(cluster, doing, f"Alter on the topic {name}") as admin:
                with contextlib.suppress(InvalidPartitionsError):  # another worker grew it
                    await admin.create_partitions({name: NewPartitions(count)})
                await _await_partitions(cluster, name, count)


async def _await_partitions(cluster: Cluster, name: str, count: int) -> None:
    while not (info := await cluster.find_topic(name)) or len(info.partitions) < count:
        await asyncio.sleep(_POLL_SECONDS)


@contextlib.asynccontextmanager
async def _admin(cluster: Cluster, doing: str, acl: str) -> AsyncIterator[AIOKafkaAdminClient]:
    admin = AIOKafkaAdminClient(**client_options(cluster.settings))
    try:
        async with kafka_call(cluster.settings, doing, acl=acl):
            await admin.start()
            yield admin
    finally:
        await close_client(client_of(admin))
