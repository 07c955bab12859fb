"""Feeds the settling agent: a lane for each partition that the group gives this worker."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import partial

import structlog

from worker.broker.announcer import Announcer
from worker.broker.cluster import FETCH_WAIT_MS, Cluster
from worker.broker.membership import stay_in_group
from worker.broker.records import Batch
from worker.broker.topics import grow_outputs
from worker.standing.holds import check_ledger, check_log
from worker.status import PartitionActivity
from worker.stream.context import Context
from worker.stream.lane import Lane
from worker.stream.retry import keep_trying, recovered
from worker.stream.takeover import take_over

Submit = Callable[[Lane, Batch], Awaitable[None]]

_CHECK_LOG_SECONDS = 1
_IDLE_MS = 30

log = structlog.get_logger()


class Feeder:
    def __init__(self, context: Context, submit: Submit) -> None:
        self.stop = asyncio.Event()
        self._context = context
        self._submit = submit
        self._tasks: list[asyncio.Task[None]] = []
        self._revoked = asyncio.Event()

    async def run(self) -> None:
        """Set `stop` and cancel it: it finishes the batches in hand and leaves the group."""
        status = self._context.status
        stay = partial(stay_in_group, self._context.kafka, self, self.stop)
        await keep_trying(stay, status.group, status, self.stop)

    def assign(self, partitions: list[int]) -> None:
        if self.stop.is_set():
            return
        log.info("assigned", partitions=partitions)
        status = self._context.status
        self._revoked = asyncio.Event()
        status.partitions = {p: PartitionActivity(f"partition {p}") for p in partitions}
        recovered(status.group)
        for partition, activity in status.partitions.items():
            follow = partial(self._follow, partition, activity, self._revoked)
            following = keep_trying(follow, activity, status, self._revoked)
            self._tasks.append(asyncio.create_task(following))

    async def revoke(self) -> None:
        self._revoked.set()
        if tasks := self._tasks:
            # Cutting a batch short is safe, like any crash. Finishing it only spares the next
            # owner the work.
            await asyncio.wait(tasks, timeout=self._context.kafka.timeout_seconds / 2)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self._tasks = []
        self._context.status.partitions = {}

    async def _follow(
        self, partition: int, activity: PartitionActivity, revoked: asyncio.Event
    ) -> None:
        context, kafka = self._context, self._context.kafka
        async with AsyncExitStack() as stack:
            cluster = await stack.enter_async_context(Cluster(kafka))
            await grow_outputs(cluster)
            announcer = await stack.enter_async_context(Announcer.start(kafka, partition))
            marks, unannounced = await take_over(context, cluster, partition)
            lane = Lane(context, announcer, marks)
            await lane.announce(unannounced)
            await self._feed(lane, cluster, activity, revoked)
            await lane.note_announced()

    async def _feed(
        self, lane: Lane, cluster: Cluster, activity: PartitionActivity, revoked: asyncio.Event
    ) -> None:
        context, checked_at = self._context, time.monotonic()
        while not revoked.is_set():
            if context.status.vault.hold_reason:
                await context.vault.check()
            if context.status.ledger.hold_reason:
                await check_ledger(cluster, context.database)
            start = lane.marks.recorded
            async for batch in cluster.poll(
                context.kafka.topics.bets,
                lane.marks.partition,
                start,
                context.pace.size,
                wait_ms=FETCH_WAIT_MS if lane.is_noted else _IDLE_MS,
            ):
                if revoked.is_set():
                    return
                await self._submit(lane, batch)
            if lane.marks.recorded == start:
                await lane.note_announced()
            recovered(activity)
            if time.monotonic() - checked_at > _CHECK_LOG_SECONDS:
                await check_log(cluster, lane.marks)
                checked_at = time.monotonic()
