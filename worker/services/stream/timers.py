"""A worker's periodic checks and measurements. None may raise: that would crash the Faust app."""

import contextlib
import time
from collections.abc import Iterator

import structlog

from worker.services.controls.log import sync_log
from worker.services.registry import sync_games
from worker.services.standing.holds import check_ledger, require_erasures_done
from worker.services.stream.context import WorkerContext
from worker.services.stream.retry import failed, recovered
from worker.services.writer_schemas import sync_schemas
from worker.status import Activity, Retention
from worker.stores.archive.access import ID_PATH, ArchiveError
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.retention import read_retention
from worker.stores.ledger import money_sums
from worker.stores.ledger.marks import read_marks
from worker.stores.ledger.segments import read_place

_PUBLISH_SECONDS = 5
_SUMMING_SECONDS = 15

log = structlog.get_logger()


class Timers:
    def __init__(self, context: WorkerContext, cluster: Cluster) -> None:
        self._context = context
        self._cluster = cluster
        self._announced: dict[int, int] = {}
        self._summing = Activity("totals")  # logged, but no part of readiness
        self._publish_at = 0.0

    async def check_vault(self) -> None:
        """Checks the vault, and now and then publishes the seeds that a dead process left."""
        with _reported_as(self._context.status.vault):
            await self._context.vault.check()
            if time.monotonic() >= self._publish_at:
                await self._context.vault.publish_queued()
                self._publish_at = time.monotonic() + _PUBLISH_SECONDS

    async def check_ledger(self) -> None:
        """Checks that the ledger has not fallen behind Kafka, and syncs the mirrors.

        This catches an answer that reached Kafka after the takeover had looked.
        """
        with _reported_as(self._context.status.ledger):
            await check_ledger(self._cluster, self._context.database)
            await sync_log(self._cluster, self._context.database)
            await require_erasures_done(self._context.database)
            await sync_games(self._cluster, self._context.database)
            await sync_schemas(self._cluster, self._context.database)

    async def measure_lag(self) -> None:
        """Measures each partition's lag.

        It runs outside the pipeline, so that lag goes on growing during a hold or an outage.
        """
        context = self._context
        with contextlib.suppress(Exception):  # the pipeline reports the outage
            marks = await context.database.ask(read_marks)
            self._announced = {partition: each.announced for partition, each in marks.items()}
        activities = dict(context.status.partitions)
        try:
            found = await self._cluster.all_bounds(context.kafka.topics.bets, activities)
            for partition, (_, stable, end) in found.items():
                activities[partition].measured(self._announced.get(partition, 0), stable, end)
        except Exception:
            for activity in activities.values():
                activity.lag_offsets = None  # absent is better than stale

    async def measure_retention(self) -> None:
        """Caches the topics' retention, because a scrape must answer even when Kafka is down."""
        try:
            found = await read_retention(self._cluster)
        except Exception:
            found = {}  # absent is better than stale
        bets = self._context.kafka.topics.bets
        self._context.status.retention = [
            Retention(topic, "bets" if topic == bets else "answers", kept)
            for topic, kept in found.items()
        ]

    async def sum_money(self) -> None:
        """Adds up the new verdicts. Until it has, totals are slower to read, and no less right."""
        until, has_more = time.monotonic() + _SUMMING_SECONDS, True
        with _reported_as(self._summing):
            while has_more and time.monotonic() < until:
                async with self._context.database.transaction() as tx:
                    has_more = await money_sums.sum_next(tx)

    async def probe_archive(self) -> None:
        """Reads the archive's smallest file, so that an outage shows before a request meets it."""
        context, health = self._context, self._context.status.archive
        try:
            if place := await context.database.ask(read_place):
                await context.archive.read(place, lambda store: store.read(ID_PATH))
            health.is_up = True if place else None
        except ArchiveError as error:
            if health.is_up is not False:
                log.warning("archive unavailable", detail=str(error))
            health.is_up = False
        except Exception:
            health.is_up = None  # absent is better than stale


@contextlib.contextmanager
def _reported_as(activity: Activity) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        failed(error, activity)
    else:
        recovered(activity)
