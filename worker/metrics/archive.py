"""How far back the ledger reaches, and how long Kafka keeps what would rebuild it."""

import math
from collections.abc import Iterable

from prometheus_client.core import GaugeMetricFamily, Metric

from worker.ledger.database import Database
from worker.ledger.leaving import oldest_age
from worker.ledger.segments import read_place
from worker.status import Retention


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


def retention_metric(topics: Iterable[Retention]) -> Metric:
    family = GaugeMetricFamily(
        "fairsettle_topic_retention_seconds",
        "How long a topic keeps a message, by its retention.ms. +Inf is for ever.",
        labels=["topic", "role"],
    )
    for topic, role, kept in topics:
        family.add_metric([topic, role], math.inf if kept is None else kept.total_seconds())
    return family
