"""How long Kafka keeps what is on our topics."""

from datetime import timedelta

from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.fitness import TopicFacts
from worker.stores.kafka.survey import topic_facts

_FOR_EVER_MS = 100 * 365 * 24 * 3600 * 1000  # brokers write "never" as -1 or as a huge number


async def read_retention(cluster: Cluster) -> dict[str, timedelta | None]:
    """Reads `kept_for` of the bets and output topics, leaving out any that hides its retention."""
    topics = cluster.settings.topics
    found = await topic_facts(cluster, (topics.bets, topics.payouts, topics.rejected))
    return {
        facts.name: kept_for(facts) for facts in found if "retention.ms" in (facts.config or {})
    }


def kept_for(facts: TopicFacts) -> timedelta | None:
    """How long retention.ms keeps a message, ignoring any size limit. None means for ever."""
    return _duration(facts, "retention.ms")


def gone_after(facts: TopicFacts) -> timedelta | None:
    """How long until a message is deleted, or compacted once it has a successor. None is never.

    Kafka deletes whole segments, so a message can outstay the retention by a segment's age.
    """
    if "compact" in (facts.config or {}).get("cleanup.policy", ""):
        return _duration(facts, "max.compaction.lag.ms")
    kept, segment = kept_for(facts), _duration(facts, "segment.ms")
    return None if kept is None or segment is None else kept + segment


def _duration(facts: TopicFacts, name: str) -> timedelta | None:
    milliseconds = int((facts.config or {}).get(name, -1))
    return timedelta(milliseconds=milliseconds) if 0 <= milliseconds < _FOR_EVER_MS else None
