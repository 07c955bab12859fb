"""Follows the output topics while any caller waits, and wakes each caller whom they answer."""

import asyncio
import contextlib
import time
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Iterator
from operator import attrgetter

from worker.core.errors import FairsettleError
from worker.core.events.cursors import Extent, Place
from worker.services.stream.retry import keep_trying, recovered, wait_at_most
from worker.settings import KafkaSettings
from worker.status import BettingHealth
from worker.stores.kafka.cluster import FETCH_WAIT_MS, Cluster, messages_of
from worker.stores.kafka.feed import Stretch, feed_topics, read_extents, stretch_of
from worker.stores.kafka.fetcher import Fetcher
from worker.stores.kafka.records import Fetched
from worker.web.budget import Budget
from worker.web.replies import RequestError

MOST_WAITING = 2500  # for each wallet

_MOST_BYTES_KEPT = 16 * 1024 * 1024
_EVENTS_AT_ONCE = 500
_IDLE_SECONDS = 30
_CHECK_TOPICS_SECONDS = 1


class Listener:
    """One waiting caller."""

    def __init__(self) -> None:
        self.woken = asyncio.Event()
        self.events: list[bytes] = []
        """Those of its bet. If it is woken with none, it must look for itself."""

    async def sleep(self, seconds: float) -> None:
        await wait_at_most(self.woken, seconds)
        self.woken.clear()


class Tail:
    """A listener misses nothing: it is given every later event, or is woken to look for itself."""

    def __init__(self, kafka: KafkaSettings, budget: Budget, health: BettingHealth) -> None:
        self.extents: list[Extent] = []
        """The offsets that it has in memory. Empty while it is not following."""
        self.is_closing = False
        self._kafka, self._budget, self._health = kafka, budget, health
        self._listeners: defaultdict[tuple[str, str | None], set[Listener]] = defaultdict(set)
        self._counts: Counter[str] = Counter()
        self._wanted = asyncio.Event()
        self._used_at = 0.0
        self._kept: defaultdict[Place, deque[Stretch]] = defaultdict(deque)
        self._oldest_first: deque[Place] = deque()
        self._bytes_kept = 0

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._run())
        try:
            yield
        finally:
            self.is_closing = True  # in case a library swallows the cancellation
            task.cancel()
            await asyncio.wait([task])

    async def send_home(self, _: object) -> None:
        """Ends every wait, so that no caller delays the process's stop."""
        self.is_closing = True
        self._wake_all()

    @contextlib.contextmanager
    def listening(self, wallet_id: str, bet_id: str | None = None) -> Iterator[Listener]:
        """Listens for one bet's events, or with no `bet_id` for any of the wallet's."""
        if self._counts[wallet_id] >= MOST_WAITING:
            raise RequestError(429, f"{MOST_WAITING} of this wallet's requests are waiting here")
        key, listener = (wallet_id, bet_id), Listener()
        self._listeners[key].add(listener)
        self._counts[wallet_id] += 1
        self._health.waiting += 1
        self._wanted.set()
        try:
            yield listener
        finally:
            self._health.waiting -= 1
            self._counts[wallet_id] -= 1
            self._listeners[key].remove(listener)
            if not self._listeners[key]:
                del self._listeners[key]
            self._used_at = time.monotonic()

    def stretch_at(self, place: Place, offset: int) -> Stretch | None:
        kept = self._kept[place]
        at = bisect_right(kept, offset, key=attrgetter("end"))
        return kept[at] if at < len(kept) and kept[at].start <= offset else None

    async def _run(self) -> None:
        while not self.is_closing:
            await self._wanted.wait()
            await keep_trying(self._follow, [self._health.following])

    def _is_wanted(self) -> bool:
        is_idle = not self._listeners and time.monotonic() > self._used_at + _IDLE_SECONDS
        return not (is_idle or self.is_closing)

    async def _follow(self) -> None:
        """Follows until nobody has listened for a while, or a topic has grown or been replaced."""
        if not self._is_wanted():
            self._wanted.clear()
            recovered(self._health.following)
            return
        topics, tasks = feed_topics(self._kafka.topics), []
        try:
            async with Cluster(self._kafka) as cluster:
                found = await read_extents(cluster)
                extents = [Extent(each.topic_id, list(each.ends), each.ends) for each in found]
                self.extents = extents
                self._wake_all()
                tasks = [asyncio.create_task(self._read_on(*each)) for each in enumerate(topics)]
                while self._is_wanted() and await _are_unchanged(cluster, extents):
                    done, _ = await asyncio.wait(
                        tasks, timeout=_CHECK_TOPICS_SECONDS, return_when=asyncio.FIRST_COMPLETED
                    )
                    if done:
                        raise done.pop().exception() or FairsettleError("a fetch ended")
                    recovered(self._health.following)
        finally:
            self.extents = []
            self._kept.clear()
            self._oldest_first.clear()
            self._bytes_kept = 0
            self._wake_all()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _read_on(self, number: int, topic: str) -> None:
        topic_id, _, ends = (extents := self.extents)[number]
        async with Fetcher(self._kafka, topic) as fetcher:
            order = dict.fromkeys(range(len(ends)))
            while self.extents is extents:
                starts = {partition: ends[partition] for partition in order}
                found, errors = await fetcher.fetch(starts, FETCH_WAIT_MS, topic_id)
                if errors:
                    raise errors[0][1]
                for partition, fetched in found.items():
                    if fetched.data and self.extents is extents:
                        order[partition] = order.pop(partition)  # the others come first next time
                        await self._budget.spend(self._take(topic, (number, partition), fetched))

    async def _take(self, topic: str, place: Place, fetched: Fetched) -> None:
        ends, partition = self.extents[place[0]].ends, place[1]
        for batch in messages_of(fetched, topic, partition, ends[partition], _EVENTS_AT_ONCE):
            self._keep(place, stretch := stretch_of(ends[partition], batch))
            self._tell(stretch)
            await self._budget.wait()

    def _keep(self, place: Place, stretch: Stretch) -> None:
        self._kept[place].append(stretch)
        self._oldest_first.append(place)
        self._bytes_kept += stretch.size_bytes
        self.extents[place[0]].ends[place[1]] = stretch.end
        while self._bytes_kept > _MOST_BYTES_KEPT:
            topic, partition = self._oldest_first.popleft()
            dropped = self._kept[topic, partition].popleft()
            self._bytes_kept -= dropped.size_bytes
            self.extents[topic].starts[partition] = dropped.end

    def _tell(self, stretch: Stretch) -> None:
        listeners = self._listeners
        for wallet_id, entries in stretch.entries.items():
            if not self._counts[wallet_id]:
                continue
            for listener in listeners.get((wallet_id, None), ()):
                listener.woken.set()
            for entry in entries:
                for listener in listeners.get((wallet_id, entry.bet_id or ""), ()):
                    listener.events.append(entry.event)
                    listener.woken.set()

    def _wake_all(self) -> None:
        for listeners in self._listeners.values():
            for listener in listeners:
                listener.woken.set()


async def _are_unchanged(cluster: Cluster, extents: list[Extent]) -> bool:
    infos = [await cluster.topic(topic) for topic in feed_topics(cluster.settings.topics)]
    now = [(info.id, len(info.partitions)) for info in infos]
    return now == [(extent.topic_id, len(extent.ends)) for extent in extents]
