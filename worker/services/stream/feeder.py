"""Runs a pipeline over the partitions that the group gives this worker."""

import asyncio
import contextlib
from functools import partial

import structlog

from worker.core.errors import FairsettleError
from worker.services.standing.claims import Claims, producer_role
from worker.services.stream.context import WorkerContext
from worker.services.stream.pipeline import Submit, run_pipeline
from worker.services.stream.retry import keep_trying, recovered
from worker.status import PartitionActivity
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.membership import stay_in_group

log = structlog.get_logger()


class Feeder:
    def __init__(self, context: WorkerContext, submit: Submit) -> None:
        self.stop = asyncio.Event()
        self._context = context
        self._submit = submit
        self._task: asyncio.Task[None] | None = None
        self._revoked = asyncio.Event()

    async def run(self) -> None:
        """Stays in the consumer group, and settles the partitions that it assigns.

        To end it, set `stop` and then cancel it. It finishes the batches in hand and leaves.
        """
        status = self._context.status
        stay = partial(stay_in_group, self._context.kafka, self, self.stop)
        await keep_trying(stay, [status.group], status, self.stop)

    def assign(self, partitions: list[int]) -> None:
        if self.stop.is_set():
            return
        log.info("assigned", partitions=partitions)
        status = self._context.status
        self._revoked = asyncio.Event()
        status.partitions = {p: PartitionActivity(f"partition {p}") for p in partitions}
        recovered(status.group)
        if partitions:
            self._task = asyncio.create_task(self._own(status.partitions, self._revoked))

    async def revoke(self) -> None:
        status = self._context.status
        # aiokafka tries to rejoin for ever without raising, so nothing else would show the stall.
        if not status.group.problem:
            log.info("revoked", partitions=sorted(status.partitions))
            status.group.problem = FairsettleError("waiting for the group to assign partitions")
        self._revoked.set()
        if task := self._task:
            # Cancelling the pipeline is as safe as a crash. The wait only saves the next owner some
            # work.
            await asyncio.wait([task], timeout=self._context.kafka.timeout_seconds / 2)
            task.cancel()
            await asyncio.wait([task])
        self._task = None
        status.partitions = {}

    async def _own(self, activities: dict[int, PartitionActivity], revoked: asyncio.Event) -> None:
        """Runs the pipeline, restarting it after failures, until revoked. Then frees the claims."""
        context = self._context
        claims = Claims(context.reserved, producer_role(activities))
        pipeline = partial(run_pipeline, context, claims, activities, self._submit, revoked)
        await keep_trying(pipeline, list(activities.values()), context.status, revoked)
        with contextlib.suppress(Exception):  # the next owner then fences this one
            async with Cluster(context.kafka) as cluster:
                await claims.release(cluster)
