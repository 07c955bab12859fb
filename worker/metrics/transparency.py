"""The public log: how far it has got, whether it has stopped, and whether witnesses cosign."""

from collections.abc import Iterator
from datetime import UTC, datetime

from prometheus_client.core import GaugeMetricFamily, Metric

from worker.services.transparency.log import Stop
from worker.status import LogHealth
from worker.stores.ledger.public_log import read_head
from worker.stores.postgres.database import Database


async def log_metrics(database: Database, health: LogHealth) -> list[Metric]:
    """The same on every worker, so they also show a log that no worker is appending to."""
    if health.wanted_since is None:
        return []
    _, head = await database.ask(read_head)
    complete_at = (head and head.complete_at) or health.wanted_since
    return [
        GaugeMetricFamily(
            "fairsettle_transparency_entries",
            "The entries under the public log's last checkpoint.",
            head.size if head else 0,
        ),
        GaugeMetricFamily(
            "fairsettle_transparency_behind_seconds",
            "How long ago the public log last had all that was announced.",
            max(0, (datetime.now(UTC) - complete_at).total_seconds()),
        ),
    ]


def appender_metrics(health: LogHealth) -> Iterator[Metric]:
    if health.wanted_since is None:
        return
    stopped = GaugeMetricFamily(
        "fairsettle_transparency_stopped",
        "1 while this worker cannot go on with the public log truthfully.",
        labels=["reason"],
    )
    for reason in Stop:
        stopped.add_metric([reason], health.appending.hold_reason == reason)
    yield stopped
    cosigns = GaugeMetricFamily(
        "fairsettle_transparency_witness_up",
        "On the worker that appends: 1 if the witness cosigned the last checkpoint.",
        labels=["witness"],
    )
    for name, activity in health.witnesses.items():
        cosigns.add_metric([name], activity.problem is None)
    yield cosigns
