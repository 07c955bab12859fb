"""A partition's messages, ledger rows and events, each in order of place, read side by side."""

import asyncio
import sys
from bisect import bisect_left
from collections.abc import AsyncGenerator
from operator import itemgetter
from typing import Generic, NamedTuple, Self, TypeVar

from worker.broker.cluster import Cluster
from worker.broker.outputs import read_answers
from worker.events.answers import Adjustment, Event, Verdict
from worker.ledger.replay_rows import verdict_page
from worker.replay.context import CHUNK, Context, chunks
from worker.replay.evidence import Output
from worker.replay.plan import Plan
from worker.replay.scope import Place, place_at, place_of, source_at

T = TypeVar("T")
Pages = AsyncGenerator[list[tuple[Place, T]]]


class Sent(NamedTuple):
    """A message of the bets topic. One from the message archive has no headers."""

    value: bytes
    headers: bytes


class Stream(Generic[T]):
    """Reads one page ahead, so that Kafka and Postgres work while this process does."""

    def __init__(self, pages: Pages[T]) -> None:
        self._pages = pages
        self._items: list[tuple[Place, T]] = []
        self._next = asyncio.ensure_future(anext(pages, None))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        self._next.cancel()
        await asyncio.gather(self._next, return_exceptions=True)
        await self._pages.aclose()

    async def horizon(self) -> Place:
        """Reads ahead, and returns the place below which everything is ready to be taken."""
        while len(self._items) < CHUNK:
            page = await self._next
            if page is None:
                return sys.maxsize
            self._items += page
            self._next = asyncio.ensure_future(anext(self._pages, None))
        return self._items[-1][0] + 1

    def take(self, end: Place) -> dict[Place, T]:
        count = bisect_left(self._items, end, key=itemgetter(0))
        taken, self._items = self._items[:count], self._items[count:]
        return dict(taken)


def offsets_of(plan: Plan) -> tuple[int, int]:
    """The plan's start and end as offsets in `plan.epoch`, leaving out earlier epochs."""
    first = place_at(plan.epoch, 0)
    return max(0, plan.start - first), max(0, plan.end - first)


def size_of(plan: Plan) -> int:
    """Counts the plan's offsets that are still on the topic."""
    start, end = offsets_of(plan)
    return max(0, end - max(start, plan.log.start))


async def messages(context: Context, plan: Plan) -> Pages[Sent]:
    first = place_at(plan.epoch, 0)
    start, end = offsets_of(plan)
    on_log = plan.log.start if plan.log.end else end
    for chunk in chunks(context.spool.archived(plan.partition, start, min(end, on_log))):
        yield [(first + offset, Sent(value or b"", b"")) for offset, value in chunk]
    settings = context.cluster.settings
    async with Cluster(settings) as cluster:
        async for batch in cluster.read(
            settings.topics.bets, plan.partition, max(start, on_log), end, CHUNK
        ):
            yield [(first + m.offset, Sent(m.value or b"", m.headers)) for m in batch.messages]


async def rows(context: Context, plan: Plan) -> Pages[Verdict]:
    start, end = plan.start, source_at(plan.partition, plan.end)
    while True:
        async with context.database.transaction() as tx:
            page = await verdict_page(tx, source_at(plan.partition, start), end, CHUNK)
        if not page:
            return
        yield [(place_of(verdict.source), verdict) for verdict in page]
        start = place_of(page[-1].source) + 1


async def events(context: Context, plan: Plan, output: Output) -> Pages[Verdict]:
    """Yields the verdicts that are in the order of their bets, with erased players taken out.

    Late and out-of-order events are spooled instead. One may lie anywhere, so the caller must read
    the topic to its very end.
    """
    last = -1
    if plan.catches_up:
        first_late, start = plan.floor, await output.seek_unrecorded(plan.start, plan.announced)
    else:
        first_late, start = plan.start, await output.seek(plan.start)
    end = output.bounds.end
    async with Cluster(context.cluster.settings) as cluster:
        async for answers in read_answers(cluster, output.topic, plan.partition, start, end):
            page: list[tuple[Place, Verdict]] = []
            late: list[Event] = [context.erasures.scrub(event) for event in answers.late]
            for event in map(context.erasures.scrub, answers.timely):
                if (place := place_of(event.source)) <= last:
                    late.append(event)
                    continue
                last = place
                if plan.start <= place < plan.end:
                    page.append((place, event))
            late = [event for event in late if first_late <= place_of(event.source) < plan.end]
            context.spool.add_late(late)
            context.spool.remember(event for event in late if not isinstance(event, Adjustment))
            yield page
