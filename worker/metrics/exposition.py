"""The body of /metrics."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from prometheus_client import PROCESS_COLLECTOR, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from worker.errors import UnavailableError
from worker.games.catalog import Game
from worker.ledger.database import Database
from worker.metrics.ledger import ledger_metrics
from worker.metrics.process import process_metrics
from worker.status import Status

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_LEDGER_WAIT_SECONDS = 4  # inside a scrape's timeout


@dataclass
class _Collected:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


async def render_metrics(
    database: Database, games: Mapping[str, Game], status: Status, installation: str = ""
) -> bytes:
    """Without Postgres the ledger's series are absent, never stale, and the rest still answer."""
    try:
        async with asyncio.timeout(_LEDGER_WAIT_SECONDS):
            ledger = await ledger_metrics(database, games)
    except (UnavailableError, TimeoutError):
        ledger = []
    up = GaugeMetricFamily(
        "fairsettle_ledger_up", "1 if this scrape read the ledger.", bool(ledger)
    )
    families = [up, *ledger, *process_metrics(status), *PROCESS_COLLECTOR.collect()]
    if installation:
        for family in families:
            family.samples = [
                sample._replace(labels=sample.labels | {"installation": installation})
                for sample in family.samples
            ]
    return generate_latest(_Collected(families))
