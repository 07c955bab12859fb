"""Reading from Kafka by explicit offset.

aiokafka's consumer keeps a position of its own, and moves it past a record that it finds too
large. Here every read names its offset and says where it ended, so nothing is skipped unseen.
"""

import asyncio
import contextlib
import sys
from collections import defaultdict
from collections.abc import (
    AsyncGenerator,
    Awaitable,
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from typing import Any, NamedTuple, Self, TypeVar

from aiokafka.client import AIOKafkaClient, CoordinationType
from aiokafka.errors import KafkaError, LeaderNotAvailableError, for_code
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.offset import OffsetRequest

from worker.core.errors import HoldError, HoldReason, UnavailableError
from worker.settings import KafkaSettings
from worker.stores.kafka.clients import client_options, close_client, kafka_call
from worker.stores.kafka.metadata import DescribeTopic, TopicInfo, topic_info
from worker.stores.kafka.record_batches import UnreadableBatchError
from worker.stores.kafka.records import Batch, Fetched, unpack

T = TypeVar("T")

_FETCH_BYTES = 2 * 1024 * 1024  # a larger record batch still comes whole
_LEAST_FETCH_BYTES = 16 * 1024
_BYTES_A_MESSAGE = 4096  # more than most have
_NEAR_OFFSETS = 500  # reading past so many costs less than a new fetch
FETCH_WAIT_MS = 500
_RETRY_SECONDS = 0.1
_ATTEMPTS = 20
_EARLIEST, _LATEST = -2, -1
_READ_UNCOMMITTED, _READ_COMMITTED = 0, 1


class Bounds(NamedTuple):
    start: int
    stable: int
    """Where the first open transaction begins: a `read_committed` reader stops here."""
    end: int


class Committed(NamedTuple):
    offset: int
    note: str


class Cluster:
    """A client for reading topics, offsets and metadata.

    A fetch that waits for data blocks its connection, so code that follows a topic needs a Cluster
    of its own.
    """

    def __init__(self, settings: KafkaSettings) -> None:
        self.settings = settings
        self._client: AIOKafkaClient | None = None
        self._connecting = asyncio.Lock()
        self._topics: dict[str, TopicInfo] = {}
        self._fetch_bytes = _FETCH_BYTES

    def __reduce__(self) -> tuple[type["Cluster"], tuple[KafkaSettings]]:
        """A copy sent to another process makes a connection of its own."""
        return Cluster, (self.settings,)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._disconnect()

    async def find_topic(self, name: str) -> TopicInfo | None:
        acl = f"Describe on the topic {name}, which Read and Write each include"
        return await self.call(f"look up {name}", lambda client: self._describe(client, name), acl)

    async def topic(self, name: str) -> TopicInfo:
        if info := await self.find_topic(name):
            return info
        raise _missing(name)

    async def bounds(self, topic: str, partition: int) -> Bounds:
        return (await self.all_bounds(topic, [partition]))[partition]

    async def all_bounds(self, topic: str, partitions: Collection[int]) -> dict[int, Bounds]:
        starts = await self._offsets(topic, partitions, _EARLIEST, _READ_UNCOMMITTED)
        stables = await self._offsets(topic, partitions, _LATEST, _READ_COMMITTED)
        ends = await self._offsets(topic, partitions, _LATEST, _READ_UNCOMMITTED)
        return {p: Bounds(starts[p], stables[p], ends[p]) for p in partitions}

    async def offset_at(self, topic: str, partition: int, timestamp_ms: int) -> int | None:
        """The offset of the first message stamped at or after that time, if there is one."""
        found = await self._offsets(topic, [partition], timestamp_ms, _READ_UNCOMMITTED)
        return found[partition] if found[partition] >= 0 else None

    async def committed(self, partitions: Collection[int]) -> dict[int, Committed]:
        """The group's offsets on the bets topic."""
        group, topic = self.settings.group, self.settings.topics.bets
        request = OffsetFetchRequest(group, [(topic, list(partitions))])

        async def ask(client: AIOKafkaClient) -> dict[int, Committed]:
            node = await client.coordinator_lookup(CoordinationType.GROUP, group)
            response = await client.send(node, request)
            _check(response.error_code)
            found = {}
            for partition, offset, note, error_code in response.topics[0][1]:
                _check(error_code)
                if offset >= 0:
                    found[partition] = Committed(offset, note or "")
            return found

        return await self.call(f"read the offsets of group {group}", ask)

    async def read(
        self,
        topic: str,
        partition: int,
        start: int,
        end: int,
        batch_size: int = 2000,
        *,
        committed: bool = True,
    ) -> AsyncGenerator[Batch]:
        """Every committed message from `start` up to `end`, waiting out open transactions.

        Without `committed` it waits for none, and gives aborted messages too.
        """
        while start < end:
            size = max(_LEAST_FETCH_BYTES, _BYTES_A_MESSAGE * min(batch_size, end - start))
            fetched = await self.fetch(
                topic, {partition: start}, FETCH_WAIT_MS, most_bytes=size, committed=committed
            )
            for batch in messages_of(fetched[partition], topic, partition, start, batch_size, end):
                start = batch.end
                yield batch

    async def read_at(
        self, topic: str, partition: int, offsets: Sequence[int]
    ) -> AsyncGenerator[Batch]:
        """The committed messages at these offsets, which must be in order."""
        runs: list[list[int]] = []
        for offset in offsets:
            if not runs or offset - runs[-1][-1] > _NEAR_OFFSETS:
                runs.append([])
            runs[-1].append(offset)
        for run in runs:
            wanted = set(run)
            async for messages, end in self.read(topic, partition, run[0], run[-1] + 1):
                yield Batch([message for message in messages if message.offset in wanted], end)

    async def fetch(
        self,
        topic: str,
        starts: Mapping[int, int],
        wait_ms: int,
        topic_id: str | None = None,
        most_bytes: int = _FETCH_BYTES,
        *,
        committed: bool = True,
    ) -> dict[int, Fetched]:
        """Fetches from the offsets in `starts`, waiting up to `wait_ms` for any partition's data.

        With a `topic_id`, it raises if its cached metadata shows another topic under that name.
        """
        size = min(self._fetch_bytes, most_bytes)
        isolation = _READ_COMMITTED if committed else _READ_UNCOMMITTED

        def request(partitions: list[int]) -> object:
            wanted = [(topic, [(p, starts[p], size) for p in partitions])]
            return FetchRequest(wait_ms, 1, size, isolation, wanted)

        answers, throttle_ms = await self._ask_leaders(topic, starts, request, topic_id)
        if len(answers) < len(starts):
            # A client over its quota gets an empty response, and is ignored for `throttle_ms`. Ask
            # for less, since a large fetch might never fit while small ones use some of the quota.
            self._fetch_bytes = max(_LEAST_FETCH_BYTES, size // 4)
            await asyncio.sleep(throttle_ms / 1000)
        else:
            self._fetch_bytes = min(_FETCH_BYTES, self._fetch_bytes + _LEAST_FETCH_BYTES)
        found = {p: Fetched(data or b"", aborted or []) for p, *_, aborted, _, data in answers}
        return dict.fromkeys(starts, Fetched(b"", [])) | found

    def by_leader(self, topic: str, partitions: Iterable[int]) -> dict[int, list[int]]:
        """Groups partitions by their last known leader, keeping their order. -1 means no leader."""
        leaders = self._topics[topic].leaders if topic in self._topics else {}
        groups = defaultdict(list)
        for partition in partitions:
            groups[leaders.get(partition, -1)].append(partition)
        return groups

    async def _offsets(
        self, topic: str, partitions: Collection[int], when: int, isolation: int
    ) -> dict[int, int]:
        def request(some: list[int]) -> object:
            return OffsetRequest(
                -1, isolation, [(topic, [(partition, when) for partition in some])]
            )

        answers, _ = await self._ask_leaders(topic, partitions, request)
        return {answer[0]: answer[3] for answer in answers}

    async def _ask_leaders(
        self,
        topic: str,
        partitions: Collection[int],
        request: Callable[[list[int]], object],
        topic_id: str | None = None,
    ) -> tuple[list[Any], int]:
        """Asks each leader. Returns the partitions' answers, and a quota's wait in milliseconds."""

        async def ask(client: AIOKafkaClient) -> tuple[list[Any], int]:
            info = self._topics.get(topic) or await self._describe(client, topic)
            if info is None:
                raise _missing(topic)
            if topic_id not in (None, info.id):
                del self._topics[topic]  # our cached metadata may be the stale side
                raise UnavailableError(f"the topic {topic} has been replaced")
            answers, throttle_ms = [], 0
            for leader, some in self.by_leader(topic, partitions).items():
                if leader < 0:
                    raise LeaderNotAvailableError(f"partition {some[0]}")
                response = await client.send(leader, request(some))
                answers += [answer for _, of_topic in response.topics for answer in of_topic]
                throttle_ms = max(throttle_ms, response.throttle_time_ms)
            for answer in answers:
                _check(answer[1])
            return answers, throttle_ms

        return await self.call(f"read {topic}", ask, f"Read on the topic {topic}")

    async def _describe(self, client: AIOKafkaClient, name: str) -> TopicInfo | None:
        info = topic_info(await client.send(client.get_random_node(), DescribeTopic(name)))
        if info:
            self._topics[name] = info
        return info

    async def call(
        self, doing: str, ask: Callable[[AIOKafkaClient], Awaitable[T]], acl: str = ""
    ) -> T:
        """Runs `ask`, retrying through a change of leader. A longer outage is raised."""
        async with kafka_call(self.settings, doing, acl=acl):
            for _ in range(_ATTEMPTS - 1):
                client = await self._connect()
                try:
                    return await ask(client)
                except KafkaError as error:
                    if not error.retriable:
                        raise
                self._topics.clear()
                await asyncio.sleep(_RETRY_SECONDS)
                if self._client and not await self._client.force_metadata_update():
                    await self._disconnect()  # its brokers are all gone: bootstrap again
            return await ask(await self._connect())

    async def _connect(self) -> AIOKafkaClient:
        async with self._connecting:
            if self._client is None:
                async with contextlib.AsyncExitStack() as undo:
                    client = AIOKafkaClient(**client_options(self.settings))
                    undo.push_async_callback(close_client, client)
                    await client.bootstrap()
                    undo.pop_all()
                self._client = client
            return self._client

    async def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client:
            await close_client(client)


def messages_of(
    fetched: Fetched,
    topic: str,
    partition: int,
    start: int,
    batch_size: int,
    end: int = sys.maxsize,
) -> Iterator[Batch]:
    """Yields the committed messages of a fetch. A damaged record batch raises a hold."""
    try:
        yield from unpack(fetched, start, end, batch_size)
    except UnreadableBatchError as error:
        raise HoldError(
            HoldReason.BATCH_UNREADABLE,
            f"the record batch at offset {error.offset} of {topic} partition {partition} cannot "
            f"be read: {error}; move the partition's leader to a sound replica, or delete the "
            "records up to the batch's end and run `fairsettle replay`",
        ) from None


def _missing(topic: str) -> HoldError:
    return HoldError(
        HoldReason.TOPIC_MISSING, f"the topic {topic} does not exist; run `fairsettle migrate`"
    )


def _check(error_code: int) -> None:
    if error_code:
        raise for_code(error_code)()
