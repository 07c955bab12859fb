"""Whether the archive answers, how far back the ledger reaches, and how long Kafka keeps events."""

import math
from collections.abc import Iterable, Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from worker.status import ArchiveHealth, Retention
from worker.stores.ledger.leaving import oldest_age
from worker.stores.ledger.segments import read_place
from worker.stores.postgres.database import Database


async def archive_metrics(database: Database) -> list[Metric]:
    async with database.transaction() as tx:
        place, age = await read_place(tx), await oldest_age(tx)
    return [
        GaugeMetricFamily(
            "fairsettle_archive_in_use", "1 once `archive --apply` has run.", place is not None
        ),
        GaugeMetricFamily(
            "fairsettle_oldest_unarchived_age_seconds",
            "The age of the oldest verdict in the ledger, or 0 if it has none.",
            age.total_seconds(),
        ),
    ]


def health_metrics(health: ArchiveHealth) -> Iterator[Metric]:
    if health.is_up is not None:
        yield GaugeMetricFamily(
            "fairsettle_archive_up", "1 if this worker's last probe read the archive.", health.is_up
        )
    yield CounterMetricFamily(
        "fairsettle_archive_failed_reads",
        "Reads of the archive that failed or ran out of time, for a request or a probe.",
        health.failed_reads,
    )


def retention_metric(topics: Iterable[Retention]) -> Metric:
    family = GaugeMetricFamily(
        "fairsettle_topic_retention_seconds",
        "How long a topic keeps a message, by its retention.ms. +Inf is for ever.",
        labels=["topic", "role"],
    )
    for topic, role, kept in topics:
        family.add_metric([topic, role], math.inf if kept is None else kept.total_seconds())
    return family
