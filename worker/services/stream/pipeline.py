"""Settles all of a worker's partitions in shared fetches and batches, with one producer.

While bets trickle in, one batch runs at a time and holds all that has arrived. During a backlog a
few run side by side on different partitions, so that one's waits overlap another's CPU.

A failure sets aside the partitions that it touched, and the others go on. Only a failure of what
they share ends the pipeline: the producer, the vault, the ledger or the topic itself.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping
from functools import partial
from typing import Any

from worker.core.errors import FairsettleError
from worker.services.standing.claims import Claims
from worker.services.standing.holds import check_ledger
from worker.services.stream.batches import Batches
from worker.services.stream.context import WorkerContext
from worker.services.stream.retry import wait_at_most
from worker.services.stream.roster import Roster
from worker.services.stream.settler import Settler
from worker.services.stream.takeover import Takeovers
from worker.status import PartitionActivity
from worker.stores.kafka.announcer import Announcer
from worker.stores.kafka.cluster import FETCH_WAIT_MS, Cluster
from worker.stores.kafka.fetcher import Fetcher
from worker.stores.kafka.records import Fetched

Submit = Callable[[Callable[[], Coroutine[Any, Any, None]]], Awaitable[None]]
"""Has the Faust agent do the work, and returns once it has."""

BATCHES_AT_ONCE = 3
_BACKLOG_BYTES = 256 * 1024
_IDLE_MS = 100
_CHECKPOINT_SECONDS = 1


async def run_pipeline(
    context: WorkerContext,
    claims: Claims,
    activities: Mapping[int, PartitionActivity],
    submit: Submit,
    revoked: asyncio.Event,
) -> None:
    """Settles the partitions until `revoked` is set. If it raises, the caller must restart it."""
    async with (
        Cluster(context.kafka) as cluster,
        Fetcher(context.kafka, context.kafka.topics.bets) as fetcher,
        Announcer.start(context.kafka, claims.role) as announcer,
    ):
        settler, roster = Settler(context, announcer), Roster(activities, context.status)
        loop = _Loop(Batches(context, settler, roster, revoked), fetcher, submit)
        takeovers, ended = Takeovers(context, cluster, claims, settler, roster), asyncio.Event()
        taking = asyncio.create_task(takeovers.run(ended))
        try:
            while not revoked.is_set():
                if announcer.failure:
                    raise announcer.failure
                if taking.done():
                    taking.result()
                if roster.free:
                    await _confirm_holds_on_all(context, cluster)
                await loop.step()
            await asyncio.gather(*loop.running, *loop.committing)
            await loop.checkpoint()
        finally:
            ended.set()  # in case a library swallows the cancellation
            for task in (tasks := [taking, *loop.running, *loop.committing]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


async def _confirm_holds_on_all(context: WorkerContext, cluster: Cluster) -> None:
    """Checks again any worker-wide hold that a timer has found, and raises it if it remains."""
    if context.status.vault.hold_reason:
        await context.vault.check()
    if context.status.ledger.hold_reason:
        await check_ledger(cluster, context.reserved)


class _Loop:
    def __init__(self, batches: Batches, fetcher: Fetcher, submit: Submit) -> None:
        self.running: set[asyncio.Future[None]] = set()
        self.committing: set[asyncio.Task[None]] = set()
        self._batches, self._fetcher, self._submit = batches, fetcher, submit
        self._settler, self._roster = batches.settler, batches.roster
        self._fed_at = self._committed_at = time.monotonic()
        self._last_batch_at: dict[int, float] = {}

    async def step(self) -> None:
        """Fetches once and starts a batch, or waits a moment. Then makes a checkpoint if due."""
        self._roster.changed.clear()
        for ended in [batch for batch in self.running if batch.done()]:
            self.running.remove(ended)
            ended.result()

        can_fetch = self._roster.free and len(self.running) < BATCHES_AT_ONCE
        if can_fetch and (fetched := await self._fetch()):
            await self._start(fetched)
        elif self.running or not can_fetch:  # no fetch waited, so pause here
            await wait_at_most(self._roster.changed, _IDLE_MS / 1000)

        # A checkpoint takes nearly as long as a batch, and bets would wait for it. A partition that
        # keeps getting batches needs none: they save its mark.
        now, unsaved = time.monotonic(), self._unsaved()
        is_idle = not self.running and now - self._fed_at >= _IDLE_MS / 1000
        quiet_since = min((self._last_batch_at.get(p, 0) for p in unsaved), default=now)
        if is_idle or now - quiet_since >= _CHECKPOINT_SECONDS:
            await self.checkpoint()
        elif unsaved and not self.committing and now - self._committed_at >= _CHECKPOINT_SECONDS:
            self._committed_at = now
            self.committing.add(task := asyncio.create_task(self._commit_offsets(unsaved)))
            task.add_done_callback(self.committing.discard)

    async def checkpoint(self) -> None:
        if due := self._unsaved():
            self._committed_at = time.monotonic()
            try:
                await self._settler.checkpoint(due)
            except Exception as error:
                self._roster.set_aside(due, error)

    async def _commit_offsets(self, partitions: Collection[int]) -> None:
        """Runs beside the next batch, which has no use for the producer until it has recorded."""
        with contextlib.suppress(FairsettleError):  # the announcer's `failure` ends the pipeline
            await self._settler.commit_offsets(partitions)

    def _unsaved(self) -> set[int]:
        return self._settler.unsaved & self._roster.free.keys()

    async def _fetch(self) -> dict[int, Fetched]:
        """Fetches the free partitions, and returns the data of those that have any."""
        roster, marks = self._roster, self._settler.marks
        # Do not wait for bets while a batch is running, since its partitions are not in this fetch.
        # Nor just after a takeover, since a partition is ready only once a fetch has answered.
        if self.running or roster.has_newcomers:
            wait_ms = 0
        else:
            wait_ms = _IDLE_MS if self._settler.unsaved or roster.waiting else FETCH_WAIT_MS
        roster.has_newcomers = False
        starts = {partition: marks[partition].recorded for partition in roster.free}
        topic_id = marks[next(iter(starts))].topic_id  # a takeover checked that all have the same
        answers, errors = await self._fetcher.fetch(starts, wait_ms, topic_id)
        for partitions, error in errors:
            roster.set_aside(partitions, error)
        roster.note_working([marks[partition] for partition in answers])
        return {partition: answer for partition, answer in answers.items() if answer.data}

    async def _start(self, fetched: Mapping[int, Fetched]) -> None:
        self._roster.make_busy(fetched)
        self._last_batch_at |= dict.fromkeys(fetched, time.monotonic())
        batch = asyncio.ensure_future(self._submit(partial(self._batches.settle, fetched)))
        batch.add_done_callback(lambda _: self._roster.changed.set())
        self.running.add(batch)
        if sum(len(each.data) for each in fetched.values()) < _BACKLOG_BYTES:
            await batch
        else:
            self._batches.context.status.note_backlog()
        self._fed_at = time.monotonic()
