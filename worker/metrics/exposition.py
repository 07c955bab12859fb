"""The body of /metrics."""

import asyncio
from dataclasses import dataclass

from prometheus_client import PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from worker.core.errors import UnavailableError
from worker.core.settlement.rules import Rules
from worker.metrics.archive import archive_metrics, health_metrics, retention_metric
from worker.metrics.betting import betting_metrics
from worker.metrics.controls import control_metrics
from worker.metrics.ledger import ledger_metrics
from worker.metrics.process import process_metrics
from worker.metrics.transparency import appender_metrics, log_metrics
from worker.status import Status
from worker.stores.postgres.database import Database

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_LEDGER_WAIT_SECONDS = 4  # inside a scrape's timeout


@dataclass
class _Collected:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


async def render_metrics(
    database: Database, rules: Rules, status: Status, installation: str = ""
) -> bytes:
    """Renders all the metrics.

    A process that only serves HTTP has just its own, so that no alert takes it for a worker.
    """
    families = await _worker_metrics(database, rules, status) if status.settles else []
    families += [*betting_metrics(status.betting), *health_metrics(status.archive)]
    families += PROCESS_COLLECTOR.collect()
    if installation:
        for family in families:
            family.samples = [
                sample._replace(labels=sample.labels | {"installation": installation})
                for sample in family.samples
            ]
    return generate_latest(_Collected(families))


async def _worker_metrics(database: Database, rules: Rules, status: Status) -> list[Metric]:
    """Without Postgres the ledger's series are absent, never stale, and the rest are served."""
    try:
        async with asyncio.timeout(_LEDGER_WAIT_SECONDS):
            ledger = await ledger_metrics(database, rules.games)
            ledger += await control_metrics(database, rules)
            ledger += await archive_metrics(database)
            ledger += await log_metrics(database, status.log)
    except (UnavailableError, TimeoutError):
        ledger = []
    up = GaugeMetricFamily(
        "fairsettle_ledger_up", "1 if this scrape read the ledger.", bool(ledger)
    )
    own = (*process_metrics(status), *appender_metrics(status.log))
    return [up, *ledger, retention_metric(status.retention), *own]
