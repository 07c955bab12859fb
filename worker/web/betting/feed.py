"""GET /v1/answers: one wallet's events, from a cursor on.

The latest come from the tail's memory, and older ones from Kafka. Only Kafka itself can say that
there is nothing new, or that a cursor's events are gone.
"""

import asyncio
import time
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

import msgspec
from aiohttp import web

from worker.core.errors import UnavailableError
from worker.core.events.answers import Acceptance, Event
from worker.core.events.cursors import Cursor, Extent, Place, read_cursor
from worker.core.events.erasure import Erasures
from worker.services.vault.erasing import KnownErasures
from worker.stores.kafka.cluster import FETCH_WAIT_MS, Cluster, messages_of
from worker.stores.kafka.feed import Stretch, feed_topics, read_extents, stretch_of
from worker.stores.kafka.records import Batch
from worker.web.access import Access
from worker.web.betting.tail import Tail
from worker.web.budget import Budget
from worker.web.query import Query
from worker.web.replies import RequestError, reply
from worker.web.sharing import shared
from worker.web.shedding import Gate, leave_slot

_DEFAULT_LIMIT, _MAX_LIMIT = 200, 1000
_PAGE_BYTES = 1024 * 1024
_FETCH_BYTES = 256 * 1024
_SEARCH_SECONDS = 1
_LONGEST_SEARCH_SECONDS = 5
_FETCHES_AT_ONCE = 2

_decode = msgspec.json.Decoder(Event | Acceptance).decode


@dataclass
class _Page:
    wallet_id: str
    limit: int
    cursor: Cursor
    events: list[bytes] = field(default_factory=list)
    size_bytes: int = 0
    has_more: bool = False

    @property
    def is_full(self) -> bool:
        return len(self.events) >= self.limit or self.size_bytes >= _PAGE_BYTES

    def take(self, stretch: Stretch, offset: int) -> int:
        """Adds the wallet's events from `offset` on, while they fit. Returns the next offset."""
        entries = stretch.entries.get(self.wallet_id, [])
        for entry in entries[bisect_left(entries, offset, key=attrgetter("offset")) :]:
            if self.is_full:
                return entry.offset
            self.events.append(entry.event)
            self.size_bytes += len(entry.event)
        return stretch.end


class Feed:
    def __init__(
        self, cluster: Cluster, tail: Tail, erasures: KnownErasures, access: Access, budget: Budget
    ) -> None:
        self._cluster, self._tail, self._access, self._budget = cluster, tail, access, budget
        self._topics = feed_topics(cluster.settings.topics)
        self._extents = shared(lambda: budget.run(read_extents(cluster)))
        self._erasures = shared(lambda: budget.run(erasures.open()))
        # Of its own, so that a wallet that reads its history delays no caller who waits for a bet.
        self._history_budget = Budget(share=budget.share / 2)
        self._history = Gate(self._history_budget, _FETCHES_AT_ONCE)

    def route(self) -> web.RouteDef:
        return web.get("/v1/answers/{wallet}", self._get, allow_head=False)

    async def _get(self, request: web.Request) -> web.Response:
        wallet_id = self._access.wallet_in_path(request)
        query = Query(request).only("cursor", "limit", "wait")
        read = partial(read_cursor, wallet_id=wallet_id, topics=len(self._topics))
        cursor, limit = query.get("cursor", read), query.limit(_DEFAULT_LIMIT, _MAX_LIMIT)
        wait_seconds = query.wait_seconds(0)
        await leave_slot()
        page = _Page(wallet_id, limit, cursor or Cursor.oldest(await self._extents()))
        if wait_seconds:
            await self._await_events(page, time.monotonic() + wait_seconds)
        if not (page.events or page.has_more):
            await self._fill(page, await self._extents())
        events = _scrubbed(page.events, await self._erasures()) if page.events else []
        return reply(
            {"events": events, "cursor": page.cursor.write(wallet_id), "more": page.has_more}
        )

    async def _await_events(self, page: _Page, deadline: float) -> None:
        tail = self._tail
        with tail.listening(page.wallet_id) as listener:
            while not tail.is_closing and time.monotonic() < deadline:
                is_in_memory = tail.extents and page.cursor.fitted_to(tail.extents)[1]
                await self._fill(page, tail.extents if is_in_memory else await self._extents())
                if page.events or page.has_more:
                    return
                await listener.sleep(deadline - time.monotonic())
                await self._budget.wait()

    async def _fill(self, page: _Page, extents: list[Extent]) -> None:
        """Reads up to the ends, or until the page is full or has taken too long."""
        if page.cursor.is_wider_than(extents):
            raise UnavailableError("a broker has not yet learnt of an output topic's new partition")
        cursor, is_whole = page.cursor.fitted_to(extents)
        if not is_whole:
            raise RequestError(
                410,
                "events after this cursor are no longer kept; go on from the `cursor` given here, "
                "skip the event ids that you have, and send each open bet again",
                cursor=cursor.write(page.wallet_id),
            )
        page.cursor, started = cursor, time.monotonic()
        for topic, partition in cursor.unread(extents):
            offsets, extent = cursor.offsets[topic], extents[topic]
            while (offset := offsets[partition]) < extent.ends[partition]:
                patience = _SEARCH_SECONDS if page.events else _LONGEST_SEARCH_SECONDS
                if page.is_full or time.monotonic() > started + patience:
                    page.has_more, cursor.turn = True, cursor.turn + 1
                    return
                stretch = await self._stretch(page, extent.topic_id, (topic, partition), offset)
                offsets[partition] = page.take(stretch, offset)

    async def _stretch(self, page: _Page, topic_id: str, place: Place, offset: int) -> Stretch:
        known = self._tail.extents
        is_followed = known and known[place[0]].topic_id == topic_id
        if is_followed and (stretch := self._tail.stretch_at(place, offset)):
            return stretch
        async with self._history.turn(page.wallet_id):
            # In a task, or the API's budget would be charged too.
            reading = self._history_budget.run(self._fetch(topic_id, place, offset))
            return await asyncio.create_task(reading)

    async def _fetch(self, topic_id: str, place: Place, offset: int) -> Stretch:
        topic, partition = self._topics[place[0]], place[1]
        found = await self._cluster.fetch(
            topic, {partition: offset}, FETCH_WAIT_MS, topic_id, _FETCH_BYTES
        )
        batches = messages_of(found[partition], topic, partition, offset, _MAX_LIMIT)
        return stretch_of(offset, next(batches, Batch([], offset)))


def _scrubbed(events: list[bytes], erasures: Erasures) -> list[object]:
    """Kafka still names an erased player, so the feed takes them out."""
    if not erasures.all:
        return list(map(msgspec.Raw, events))
    return [erasures.scrub(_decode(event)) for event in events]
