"""The checks on Kafka."""

from worker.core.errors import FairsettleError
from worker.doctor.report import Finding, Findings
from worker.settings import KafkaSettings
from worker.settings.logins import OAuthClient, TokenLogin
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.disks import free_bytes
from worker.stores.kafka.fitness import Aspect, judge_topic
from worker.stores.kafka.survey import count_brokers, missing_acls, operations_on, topic_facts
from worker.stores.kafka.trials import try_joining, try_transaction

_LEAST_FREE_MEBIBYTES = 64


async def check_broker(cluster: Cluster) -> Findings:
    security, count = cluster.settings.security, await count_brokers(cluster)
    await operations_on(cluster, cluster.settings.topics.bets)  # an old broker refuses this request
    if count < 3:
        yield Finding(
            "warning",
            f"the cluster has {count} of the 3 brokers that it takes to lose one safely; "
            "add brokers before it carries money",
        )
    if security.login and security.login.mechanism == "plain" and not security.tls:
        yield Finding("warning", "the password is sent in the clear; use a sasl_ssl listener")
    if isinstance(security.login, TokenLogin):
        source = security.login.source
        if not security.tls:
            yield Finding("warning", "the token is sent in the clear; use a sasl_ssl listener")
        if isinstance(source, OAuthClient) and source.url.lower().startswith("http:"):
            yield Finding(
                "warning",
                "the client secret is sent in the clear; use https in FAIRSETTLE_KAFKA_OAUTH_URL",
            )
    yield Finding("ok", f"{count} brokers at {cluster.settings.bootstrap}, by {security.protocol}")


async def check_space(cluster: Cluster) -> Findings:
    found = await free_bytes(cluster)
    free = {node: size // 2**20 for node, size in found.items() if size is not None}
    if len(free) < len(found):
        yield Finding(
            "skipped",
            "the brokers do not show their free disk space; that takes Describe on the cluster, "
            "and Kafka 3.3 or later",
        )
    for node, mebibytes in free.items():
        if mebibytes < _LEAST_FREE_MEBIBYTES:
            yield Finding(
                "failed",
                f"broker {node} has a disk that is full or has failed ({mebibytes} MiB free); "
                "free some space or enlarge the volume",
            )
    if free:
        yield Finding("ok", f"the brokers' fullest disk has {min(free.values()):,} MiB free")


async def check_topics(cluster: Cluster) -> Findings:
    topics = cluster.settings.topics
    async for finding in _flaws(cluster, "topics"):
        yield finding
    found = {name: await cluster.find_topic(name) for name in topics.all}
    counts = {name: len(info.partitions) for name, info in found.items() if info}
    if missing := [name for name in found if name not in counts]:
        raise FairsettleError(f"there is no topic {', '.join(missing)}; run `fairsettle migrate`")
    needed = max(counts[name] for name in (topics.bets, *topics.outputs))
    for name in topics.outputs:
        if counts[name] < needed:
            allowed = await operations_on(cluster, name)
            can_grow = allowed is None or "Alter" in allowed
            outcome = "a worker will add the rest" if can_grow else "no worker can settle"
            yield Finding(
                "warning" if can_grow else "failed",
                f"{name} has {counts[name]} of the {needed} partitions that it needs, so "
                f"{outcome}; add them, or run `fairsettle migrate`",
            )
    yield Finding("ok", f"all there; partitions of {topics.bets}: {counts[topics.bets]}")


async def check_retention(cluster: Cluster) -> Findings:
    async for finding in _flaws(cluster, "retention"):
        yield finding
    for name in cluster.settings.topics.all:
        if not await cluster.find_topic(name):
            yield Finding("skipped", f"there is no topic {name} to check")
    yield Finding("ok", "each topic's cleanup suits its job; see also the archive check")


async def check_acls(cluster: Cluster) -> Findings:
    if missing := await missing_acls(cluster):
        raise FairsettleError(f"a worker would be denied; grant {', and '.join(missing)}")
    for name in cluster.settings.topics.all:
        if await operations_on(cluster, name) is None:
            yield Finding("skipped", f"the broker does not say what a worker may do with {name}")
    bets = cluster.settings.topics.bets
    if "Write" not in (await operations_on(cluster, bets) or {"Write"}):
        harm = "no bet can be placed over HTTP, and no ticket paid"
        yield Finding("warning", f"{harm}; for those, grant Write on the topic {bets}")
    yield Finding("ok", "a worker may use its topics, its group and its transactional ids")


async def check_transactions(cluster: Cluster, worker: KafkaSettings) -> Findings:
    await try_transaction(cluster, worker)
    yield Finding("ok", "a trial transaction with a worker's time-out was accepted")


async def check_group(cluster: Cluster, worker: KafkaSettings) -> Findings:
    await try_joining(cluster, worker)
    yield Finding("ok", f"{worker.group} accepts a session of {worker.session_seconds} s")


async def _flaws(cluster: Cluster, aspect: Aspect) -> Findings:
    for facts in await topic_facts(cluster):
        if facts.config is None and aspect == "topics":  # `judge_topic` covers retention
            hidden = f"the settings of {facts.name} are hidden, so its durability is unchecked"
            yield Finding("warning", f"{hidden}; grant DescribeConfigs on it")
        for flaw in judge_topic(facts, cluster.settings.topics):
            if flaw.aspect == aspect:
                yield Finding("warning" if flaw.harm == "risk" else "failed", flaw.detail)
