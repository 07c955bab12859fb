"""A partition's messages, ledger rows and events, each in order of place, read side by side."""

import asyncio
import sys
from bisect import bisect_left
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from typing import Any, Generic, NamedTuple, Self, TypeVar

from worker.core.events.answers import Adjustment, Event, Source, Verdict
from worker.services.history.context import CHUNK, Context, chunks
from worker.services.history.scan.evidence import Output
from worker.services.history.scan.lookups import answers_to
from worker.services.history.scan.plan import Plan, offsets_of
from worker.services.history.scan.spool import digest, row_changed
from worker.services.history.scope import Place, place_at, place_of, source_at
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.outputs import answers_in
from worker.stores.ledger.replay_rows import verdict_page, verdicts_at

T = TypeVar("T")
Pages = AsyncGenerator[list[tuple[Place, T]]]


class Sent(NamedTuple):
    """A message of the bets topic. One from the dump has no headers."""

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


async def side_by_side(
    plan: Plan, accounts: Sequence[Stream[Any]]
) -> AsyncIterator[tuple[Place, Place, list[dict[Place, Any]]]]:
    """Yields the plan's range in stretches, each with what every stream has in it."""
    start = plan.start
    while start < plan.end:
        end = min(plan.end, *[await account.horizon() for account in accounts])
        yield start, end, [account.take(end) for account in accounts]
        start = end
    # The output topics are read to their ends even once the range is done, for late events.
    await asyncio.gather(*(account.horizon() for account in accounts))


def size_of(plan: Plan) -> int:
    """Counts the plan's offsets that are still on the topic."""
    if plan.picked is not None:
        return len(plan.picked)
    start, end = offsets_of(plan)
    return max(0, end - max(start, plan.log.start))


async def messages(context: Context, plan: Plan) -> Pages[Sent]:
    first = place_at(plan.epoch, 0)
    start, end = offsets_of(plan)
    on_log = plan.log.start if plan.log.end else end
    dumped = context.spool.dumped(plan.partition, start, min(end, on_log))
    if plan.picked is not None:
        wanted = set(plan.picked)
        dumped = (each for each in dumped if first + each[0] in wanted)
    for chunk in chunks(dumped):
        yield [(first + offset, Sent(value or b"", b"")) for offset, value in chunk]
    settings, start = context.cluster.settings, max(start, on_log)
    async with Cluster(settings) as cluster:
        if (picked := plan.picked_in(first + start, first + end)) is None:
            batches = cluster.read(settings.topics.bets, plan.partition, start, end, CHUNK)
        else:
            offsets = [place - first for place in picked]
            batches = cluster.read_at(settings.topics.bets, plan.partition, offsets)
        async for batch in batches:
            yield [(first + m.offset, Sent(m.value or b"", m.headers)) for m in batch.messages]


def rows(context: Context, plan: Plan) -> Pages[Verdict]:
    if plan.picked is not None:
        return _rows_at(context, [source_at(plan.partition, place) for place in plan.picked])
    span = source_at(plan.partition, plan.start), source_at(plan.partition, plan.end)
    return rows_between(context, *span)


async def _rows_at(context: Context, sources: Sequence[Source]) -> Pages[Verdict]:
    for chunk in chunks(sources):
        async with context.database.transaction() as tx:
            found = {place_of(row.source): row for row in await verdicts_at(tx, chunk)}
        if found:
            yield sorted(found.items())


async def rows_between(context: Context, start: Source, end: Source) -> Pages[Verdict]:
    while True:
        async with context.database.transaction() as tx:
            page = await verdict_page(tx, start, end, CHUNK)
        if not page:
            return
        yield [(place_of(verdict.source), verdict) for verdict in page]
        start = source_at(start.partition, place_of(page[-1].source) + 1)


async def rows_as_compared(context: Context, plan: Plan, end: Place) -> Pages[Verdict]:
    """Reads the rows below `end` again after a scan. Raises unless they are what the scan saw."""
    compared = context.spool.compared(plan.partition)
    async for page in rows(context, plan):
        if list(islice(compared, len(page))) != [digest(row) for _, row in page]:
            raise row_changed(plan.partition)
        if below := [item for item in page if item[0] < end]:
            yield below
        if len(below) < len(page):
            return
    if next(compared, None):
        raise row_changed(plan.partition)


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
    places = range(first_late, plan.end) if plan.picked is None else plan.picked
    if not places:
        return
    async with Cluster(context.cluster.settings) as cluster:
        if plan.picked or (plan.is_narrow and plan.end < plan.announced):
            batches = answers_to(replace(context, cluster=cluster), output, start, places)
        else:
            batches = cluster.read(output.topic, plan.partition, start, output.bounds.end)
        async for batch in batches:
            answers = answers_in(batch)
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
