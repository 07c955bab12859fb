"""Judges whether a topic's settings suit its job, whoever created it. It does no I/O."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from worker.settings import Topics

DAY_MS = 24 * 3600 * 1000
LEAST_BET_DAYS = 7
OUTPUT_BATCH_BYTES = 512 * 1024
KEYED_BATCH_BYTES = 256 * 1024

_LEAST_TICKET_DAYS = 14  # twice the longest draw
BET_BATCH_BYTES = 65 * 1024  # the largest bet, with its key and framing

Aspect = Literal["retention", "topics", "archive"]
"""A flaw of the aspect `archive` does no harm while the archive stays ahead of retention."""
Harm = Literal["loss", "fault", "risk"]
"""How bad a flaw is.

A `loss` can lose a confirmed message, so no worker starts on it. A `fault` stops work. Anything
else is a `risk`.
"""


class Flaw(NamedTuple):
    aspect: Aspect
    harm: Harm
    detail: str
    correction: tuple[str, str] | None = None
    """The setting and the value that mend it, if `migrate` is to set them."""


class TopicFacts(NamedTuple):
    name: str
    replicas: int
    brokers: int
    config: Mapping[str, str] | None
    """None if it is hidden from us. A service may also leave out the settings that it fixes."""
    in_sync: int | None = None
    """The fewest replicas in sync on any partition now."""


_Found = Iterator[tuple[Harm, str]]


def judge_topic(topic: TopicFacts, topics: Topics) -> list[Flaw]:
    name, config = topic.name, topic.config or {}
    archiving: _Found = iter(())
    if name == topics.transparency:
        keeping, batch_bytes = _keeps_keys(config, False), OUTPUT_BATCH_BYTES
    elif name not in (topics.bets, *topics.outputs):
        keeping, batch_bytes = _keeps_keys(config, name == topics.seeds), KEYED_BATCH_BYTES
    elif name == topics.bets:
        keeping, batch_bytes = _keeps_bets(config), BET_BATCH_BYTES
    elif name == topics.accepted:
        keeping, batch_bytes = _keeps_tickets(config), OUTPUT_BATCH_BYTES
    else:
        keeping, batch_bytes = _keeps_answers(config), OUTPUT_BATCH_BYTES
        archiving = _needs_no_archive(config)
    serving = [
        *_is_writable(topic, config),
        *_is_durable(topic, config),
        *_takes(config, batch_bytes, name != topics.bets),
    ]
    if topic.config is None:
        hidden = "has settings that we may not read, so they are unchecked"
        keeping = iter([("risk", f"{hidden}; grant DescribeConfigs on it")])
    return [
        *_correctable(topic, config, name == topics.bets),
        *(Flaw("retention", harm, f"{name} {detail}") for harm, detail in keeping),
        *(Flaw("archive", harm, f"{name} {detail}") for harm, detail in archiving),
        *(Flaw("topics", harm, f"{name} {detail}") for harm, detail in serving),
    ]


def _correctable(topic: TopicFacts, config: Mapping[str, str], holds_bets: bool) -> Iterator[Flaw]:
    """Finds the losses that one setting mends, with no change to what the topic keeps."""

    def loss(aspect: Aspect, detail: str, setting: str, value: str) -> Flaw:
        detail = f"{topic.name} {detail}; set {setting}={value}"
        return Flaw(aspect, "loss", detail, (setting, value))

    if holds_bets and _has_senders_stamps(config) and "retention.ms" in _limits(config):
        harm = "a bet stamped in seconds, or by a wrong clock, can be deleted unread"
        detail = f"keeps the senders' timestamps, so {harm}"
        yield loss("retention", detail, "message.timestamp.type", "LogAppendTime")
    safe = _safe_in_sync(topic)
    if (in_sync := int(config.get("min.insync.replicas", safe))) < safe:
        harm = "a write is confirmed while one broker alone has it"
        detail = f"has min.insync.replicas={in_sync}, so {harm}"
        yield loss("topics", detail, "min.insync.replicas", str(safe))
    if config.get("unclean.leader.election.enable") == "true":
        detail = "allows unclean elections, which can drop confirmed messages"
        yield loss("topics", detail, "unclean.leader.election.enable", "false")


def _keeps_bets(config: Mapping[str, str]) -> _Found:
    if _policy_has(config, "compact"):
        yield "loss", "is compacted, which drops a player's unread bets; set cleanup.policy=delete"
    limits = _limits(config)
    if _has_senders_stamps(config) and "retention.ms" not in limits:
        how, stamp = "keeps the senders' timestamps", "set message.timestamp.type=LogAppendTime"
        yield "risk", f"{how}, so any retention.ms could delete a misdated bet unread; {stamp}"
    if limits.get("retention.ms", 0) >= LEAST_BET_DAYS * DAY_MS:
        del limits["retention.ms"]
    for name, value in limits.items():
        mend = LEAST_BET_DAYS * DAY_MS if name == "retention.ms" else -1
        harm = "an outage or a hold could outlast its bets"
        yield "risk", f"has {name}={value}, so {harm}; set {name}={mend}"


def _keeps_answers(config: Mapping[str, str]) -> _Found:
    if _policy_has(config, "compact"):
        harm = "drops all but a player's last answer"
        yield "loss", f"is compacted, which {harm}; set cleanup.policy=delete"
    if (size := _limits(config).get("retention.bytes")) is not None:
        harm = "a burst can push out answers that are not yet archived, and no alert foresees it"
        yield "risk", f"has retention.bytes={size}, so {harm}; set retention.bytes=-1"


def _keeps_tickets(config: Mapping[str, str]) -> _Found:
    yield from _keeps_answers(config)
    least = _LEAST_TICKET_DAYS * DAY_MS
    if (limit := _limits(config).get("retention.ms", least)) < least:
        harm = "a long draw can outlast its tickets, and a restore would then lose them"
        yield "risk", f"has retention.ms={limit}, so {harm}; set retention.ms={least}"


def _needs_no_archive(config: Mapping[str, str]) -> _Found:
    if (limit := _limits(config).get("retention.ms")) is not None:
        need = "a lost database can be rebuilt only while the archive stays ahead of that"
        yield "risk", f"has retention.ms={limit}, so {need}; `fairsettle doctor` checks it"


def _keeps_keys(config: Mapping[str, str], holds_secrets: bool) -> _Found:
    if limits := _limits(config):
        how = " and ".join(f"{name}={value}" for name, value in limits.items())
        harm = "records that a rebuild needs"
        yield "loss", f"deletes {harm} ({how}); set cleanup.policy=compact"
    elif "cleanup.policy" in config and not _policy_has(config, "compact"):
        harm = "keeps every superseded record"
        yield "risk", f"is not compacted, so it {harm}; set cleanup.policy=compact"
    elif holds_secrets and int(config.get("max.compaction.lag.ms", 0)) > 7 * DAY_MS:
        harm = "may keep seeds under a retired key for over a week"
        yield "risk", f"{harm}; set max.compaction.lag.ms={DAY_MS}"


def _is_writable(topic: TopicFacts, config: Mapping[str, str]) -> _Found:
    """Reports a partition with too few replicas in sync to take writes.

    A full disk is one cause: its broker drops out, and partitions lose a replica or their leader.
    """
    needed = min(topic.replicas, int(config.get("min.insync.replicas", 1)))
    if topic.in_sync is not None and topic.in_sync < needed:
        how = f"has a partition with {topic.in_sync} of the {needed} replicas in sync that it needs"
        yield "fault", f"{how}, so it takes no writes; check the brokers and their disk space"


def _is_durable(topic: TopicFacts, config: Mapping[str, str]) -> _Found:
    copies = topic.replicas
    # A cluster too small for three is one finding about the cluster, not one for each topic.
    if copies < (possible := min(3, topic.brokers)):
        harm = "a lost broker can take its messages along"
        yield "risk", f"has replication factor {copies}, so {harm}; reassign it to {possible}"
    safe = _safe_in_sync(topic)
    if (in_sync := int(config.get("min.insync.replicas", safe))) > max(1, copies - 1):
        harm = f"with replication factor {copies} it cannot spare a broker"
        yield "risk", f"has min.insync.replicas={in_sync}, so {harm}; set it to {safe}"


def _safe_in_sync(topic: TopicFacts) -> int:
    return min(2, max(1, topic.replicas - 1))


def _has_senders_stamps(config: Mapping[str, str]) -> bool:
    return config.get("message.timestamp.type") == "CreateTime"


def _takes(config: Mapping[str, str], needed: int, we_write: bool) -> _Found:
    if (limit := int(config.get("max.message.bytes", needed))) < needed:
        harm = "a full batch would be refused again and again" if we_write else "a bet may not fit"
        detail = f"has max.message.bytes={limit}, so {harm}; set it to {needed} or more"
        yield "fault" if we_write else "risk", detail


def _policy_has(config: Mapping[str, str], policy: str) -> bool:
    return policy in map(str.strip, config.get("cleanup.policy", "").split(","))


def _limits(config: Mapping[str, str]) -> dict[str, int]:
    """The retention limits in force. They count only under the `delete` policy."""
    names = ("retention.ms", "retention.bytes") if _policy_has(config, "delete") else ()
    return {name: value for name in names if (value := int(config.get(name, -1))) >= 0}
