"""The checks on Kafka."""

from dataclasses import astuple

from worker.broker.cluster import Cluster
from worker.broker.fitness import Aspect
from worker.broker.survey import count_brokers, missing_acls, operations_on, topic_flaws
from worker.doctor.report import Finding, Findings
from worker.errors import FairsettleError


async def check_broker(cluster: Cluster) -> Findings:
    security, count = cluster.settings.security, await count_brokers(cluster)
    if count < 3:
        yield Finding(
            "warning",
            f"the cluster has {count} of the 3 brokers that it takes to lose one safely; "
            "add brokers before it carries money",
        )
    if security.login and security.login.mechanism == "plain" and not security.tls:
        yield Finding("warning", "the password is sent in the clear; use a sasl_ssl listener")
    yield Finding("ok", f"{count} brokers at {cluster.settings.bootstrap}, by {security.protocol}")


async def check_topics(cluster: Cluster) -> Findings:
    topics = cluster.settings.topics
    async for finding in _flaws(cluster, "topics"):
        yield finding
    found = {name: await cluster.find_topic(name) for name in astuple(topics)}
    counts = {name: len(info.partitions) for name, info in found.items() if info}
    if missing := [name for name in found if name not in counts]:
        raise FairsettleError(f"there is no topic {', '.join(missing)}; run `fairsettle migrate`")
    needed = max(counts[name] for name in (topics.bets, topics.payouts, topics.rejected))
    for name in (topics.payouts, topics.rejected):
        if counts[name] < needed:
            can_grow = "Alter" in await operations_on(cluster, name)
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
    yield Finding("ok", "no topic drops what is still needed")


async def check_acls(cluster: Cluster) -> Findings:
    if missing := await missing_acls(cluster):
        raise FairsettleError(f"a worker would be denied; grant {', and '.join(missing)}")
    yield Finding("ok", "a worker may use its topics, its group and its transactional ids")


async def _flaws(cluster: Cluster, aspect: Aspect) -> Findings:
    for flaw in await topic_flaws(cluster):
        if flaw.aspect == aspect:
            yield Finding("warning" if flaw.harm == "risk" else "failed", flaw.detail)
