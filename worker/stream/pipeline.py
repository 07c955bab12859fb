"""All of a worker's partitions through one fetch, one batch and one producer.

A partition is *waiting* until it has been taken over, then *free* or *busy* with a batch. Any
failure puts the partitions that it touched back to waiting, and the others go on. What they share
ends the whole pipeline when it fails: the producer, the vault, the ledger or the topic itself.

While bets trickle in, one batch runs at a time and holds all that has arrived. During a backlog a
few run side by side on different partitions, so that one's waits overlap another's CPU.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine, Mapping
from functools import partial
from typing import Any

from worker.broker.announcer import Announcer
from worker.broker.batching import cut
from worker.broker.cluster import FETCH_WAIT_MS, Cluster, messages_of
from worker.broker.fetcher import Fetcher
from worker.broker.records import Batch, Fetched
from worker.errors import TooSlowError, UnavailableError
from worker.ledger.marks import Marks
from worker.standing.claims import Claims
from worker.standing.holds import check_ledger
from worker.status import PartitionActivity
from worker.stream.context import Context
from worker.stream.retry import Backoff, failed, recovered
from worker.stream.settler import Settler
from worker.stream.takeover import take_over

Submit = Callable[[Callable[[], Coroutine[Any, Any, None]]], Awaitable[None]]
"""Has the Faust agent do the work, and returns once it has."""

BATCHES_AT_ONCE = 3
_BACKLOG_BYTES = 256 * 1024
_IDLE_MS = 100
_CHECKPOINT_SECONDS = 1
_CHECK_TOPIC_SECONDS = 1


async def run_pipeline(
    context: Context,
    claims: Claims,
    activities: Mapping[int, PartitionActivity],
    submit: Submit,
    revoked: asyncio.Event,
) -> None:
    """Settles the partitions until `revoked` is set, or raises when it must be started afresh."""
    async with (
        Cluster(context.kafka) as cluster,
        Fetcher(context.kafka) as fetcher,
        Announcer.start(context.kafka, claims.role) as announcer,
    ):
        await _Pipeline(context, cluster, announcer, activities).run(
            claims, fetcher, submit, revoked
        )


class _Pipeline:
    def __init__(
        self,
        context: Context,
        cluster: Cluster,
        announcer: Announcer,
        activities: Mapping[int, PartitionActivity],
    ) -> None:
        self._context = context
        self._cluster = cluster
        self._announcer = announcer
        self._activities = activities
        self._settler = Settler(context, announcer)
        self._waiting = set(activities)
        self._free: dict[int, None] = {}
        """Those that have gone longest without a batch come first."""
        self._unsaved: set[int] = set()
        """Those that have announced something since their last checkpoint."""
        self._batches: set[asyncio.Task[None]] = set()
        self._backoff = Backoff()
        self._changed = asyncio.Event()
        self._fed_at = self._saved_at = time.monotonic()

    async def run(
        self, claims: Claims, fetcher: Fetcher, submit: Submit, revoked: asyncio.Event
    ) -> None:
        taking = asyncio.create_task(self._keep_taking_over(claims))
        try:
            while not revoked.is_set():
                self._changed.clear()
                await self._require_sound(taking)
                if not await self._feed(fetcher, submit, revoked):
                    with contextlib.suppress(TimeoutError):
                        await asyncio.wait_for(self._changed.wait(), _IDLE_MS / 1000)
                if self._checkpoint_is_due():
                    await self._checkpoint()
            await asyncio.gather(*self._batches)
            await self._checkpoint()
        finally:
            for task in (tasks := [taking, *self._batches]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _require_sound(self, taking: asyncio.Task[None]) -> None:
        """Raises for whatever stops every partition."""
        context = self._context
        if self._announcer.failure:
            raise self._announcer.failure
        for task in [task for task in (taking, *self._batches) if task.done()]:
            self._batches.discard(task)
            task.result()
        if self._free and context.status.vault.hold_reason:
            await context.vault.check()
        if self._free and context.status.ledger.hold_reason:
            await check_ledger(self._cluster, context.reserved)

    async def _feed(self, fetcher: Fetcher, submit: Submit, revoked: asyncio.Event) -> bool:
        """Fetches once, and starts a batch. Returns False if it should wait for a change."""
        if not self._free or len(self._batches) == BATCHES_AT_ONCE:
            return False
        if self._batches:
            wait_ms = 0  # a waiting fetch would leave out the partitions that are busy now
        else:
            wait_ms = _IDLE_MS if self._unsaved or self._waiting else FETCH_WAIT_MS
        everyone = [self._settler.marks[partition] for partition in self._free]
        starts = {marks.partition: marks.recorded for marks in everyone}
        fetched = self._with_messages(await fetcher.fetch(starts, wait_ms, everyone[0].topic_id))
        if not fetched:
            return wait_ms > 0

        for partition in fetched:
            del self._free[partition]
        batches = asyncio.ensure_future(submit(partial(self._settle_fetched, fetched, revoked)))
        self._batches.add(batches)
        batches.add_done_callback(lambda _: self._changed.set())
        if sum(len(each.data) for each in fetched.values()) < _BACKLOG_BYTES:
            await batches
        else:
            self._context.status.note_backlog()
        return True

    def _with_messages(self, answers: Mapping[int, Fetched | Exception]) -> dict[int, Fetched]:
        found, errors, working = {}, {}, []
        for partition, answer in answers.items():
            if isinstance(answer, Exception):
                errors[partition] = answer
            else:
                if answer.data:
                    found[partition] = answer
                if not self._is_suspect(partition):
                    working.append(self._activities[partition])
        recovered(*working)
        if errors:
            self._set_aside(errors, next(iter(errors.values())))
        return found

    async def _settle_fetched(self, fetched: Mapping[int, Fetched], revoked: asyncio.Event) -> None:
        topic, size = self._context.kafka.topics.bets, self._context.pace.size
        marks, sound = self._settler.marks, set(fetched)
        parts = {p: messages_of(f, topic, p, marks[p].recorded, size) for p, f in fetched.items()}
        unreadable: dict[int, Exception] = {}

        def give_up(partition: int, error: Exception, at: Marks) -> None:
            sound.remove(partition)
            self._activities[partition].failed_at = (at.epoch, at.recorded)
            self._set_aside([partition], error)

        for batch in cut(parts, size, unreadable):
            if revoked.is_set():
                break
            before = {partition: marks[partition] for partition in batch.keys() & sound}
            failures = await self._settle({p: batch[p] for p in before}) if before else {}
            for partition, error in failures.items():
                give_up(partition, error, before[partition])
        for partition in unreadable.keys() & sound:
            give_up(partition, unreadable[partition], marks[partition])
        self._free |= dict.fromkeys(sorted(sound))
        self._fed_at = time.monotonic()

    async def _settle(self, batch: Mapping[int, Batch]) -> dict[int, Exception]:
        """Returns the error of each partition that failed.

        When the fault may lie in one partition's bets, each partition is settled alone.
        """
        if len(batch) == 1 or not any(map(self._is_suspect, batch)):
            error = await self._attempt(batch)
            if error is None:
                return {}
            # Only these can come after the commit. Any other has left the ledger as it was.
            if len(batch) == 1 or isinstance(error, UnavailableError) or self._announcer.failure:
                return dict.fromkeys(batch, error)
        failures: dict[int, Exception] = {}
        for partition, part in batch.items():
            if error := self._announcer.failure or await self._attempt({partition: part}):
                failures[partition] = error
        return failures

    async def _attempt(self, batch: Mapping[int, Batch]) -> Exception | None:
        context = self._context
        times = [message.timestamp_ms for part in batch.values() for message in part.messages]
        try:
            await self._settler.settle(batch)
        except Exception as error:
            if isinstance(error, TooSlowError):
                context.pace.ran_out_of_time(len(times))
            return error
        context.pace.succeeded()
        context.status.observe_answered(times)
        self._unsaved.update(batch)
        recovered(*(self._activities[partition] for partition in batch))
        return None

    def _is_suspect(self, partition: int) -> bool:
        """Whether its next batch has failed before. It has recovered only once that is settled."""
        marks = self._settler.marks[partition]
        return self._activities[partition].failed_at == (marks.epoch, marks.recorded)

    def _checkpoint_is_due(self) -> bool:
        now = time.monotonic()
        return now - self._fed_at >= _IDLE_MS / 1000 or now - self._saved_at >= _CHECKPOINT_SECONDS

    async def _checkpoint(self) -> None:
        if due := self._unsaved & self._free.keys():
            self._unsaved -= due
            self._saved_at = time.monotonic()
            try:
                await self._settler.checkpoint(due)
            except Exception as error:
                self._set_aside(due, error)

    async def _keep_taking_over(self, claims: Claims) -> None:
        """Also watches the topic's id: a fetch does not notice that the topic was replaced."""
        while True:
            if self._waiting and self._backoff.is_over():
                await self._take_over(claims, sorted(self._waiting))
            await self._backoff.sleep(_CHECK_TOPIC_SECONDS)
            if working := self._activities.keys() - self._waiting:
                topic = await self._cluster.topic(self._context.kafka.topics.bets)
                if any(self._settler.marks[p].topic_id != topic.id for p in working):
                    raise UnavailableError("the bets topic has been replaced")

    async def _take_over(self, claims: Claims, partitions: list[int]) -> None:
        context = self._context
        try:
            problems = await take_over(context, self._cluster, claims, self._settler, partitions)
        except Exception as error:
            if isinstance(error, TooSlowError) and self._announcer.failure:
                context.pace.ran_out_of_time(context.pace.size)
            self._set_aside(partitions, error)
        else:
            for partition, problem in problems.items():
                self._set_aside([partition], problem)
            taken = [partition for partition in partitions if partition not in problems]
            self._waiting.difference_update(taken)
            self._unsaved.update(taken)
            self._free |= dict.fromkeys(taken)
        self._changed.set()

    def _set_aside(self, partitions: Collection[int], error: Exception) -> None:
        """Puts partitions back to waiting, to be taken over again after a pause."""
        activities = [self._activities[partition] for partition in partitions]
        self._backoff.schedule(afresh=any(activity.problem is None for activity in activities))
        failed(error, *activities)
        self._context.status.retries += len(partitions)
        self._waiting.update(partitions)
        for partition in partitions:
            self._free.pop(partition, None)
