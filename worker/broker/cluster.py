"""Reading from Kafka by explicit offset.

aiokafka's consumer keeps a position of its own, and moves it past a record that it finds too
large. Here every read names its offset and says where it ended, so nothing is skipped unseen.
"""

import asyncio
import contextlib
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Any, NamedTuple, Self, TypeVar

from aiokafka.client import AIOKafkaClient, CoordinationType
from aiokafka.errors import KafkaError, UnknownTopicOrPartitionError, for_code
from aiokafka.protocol.commit import OffsetFetchRequest
from aiokafka.protocol.fetch import FetchRequest
from aiokafka.protocol.offset import OffsetRequest

from worker.broker.clients import client_options, close_client, kafka_call
from worker.broker.metadata import DescribeTopic, TopicInfo, topic_info
from worker.broker.record_batches import UnreadableBatchError
from worker.broker.records import Batch, Fetched, unpack
from worker.errors import HoldError
from worker.settings import KafkaSettings

T = TypeVar("T")

_FETCH_BYTES = 2 * 1024 * 1024  # a larger record batch still comes whole
_LEAST_FETCH_BYTES = 16 * 1024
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
    """A waiting read blocks its connection, so whoever follows a topic needs a Cluster alone."""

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
        return Bounds(
            await self._offset(topic, partition, _EARLIEST, _READ_UNCOMMITTED),
            await self._offset(topic, partition, _LATEST, _READ_COMMITTED),
            await self._offset(topic, partition, _LATEST, _READ_UNCOMMITTED),
        )

    async def offset_at(self, topic: str, partition: int, timestamp_ms: int) -> int | None:
        """Of the first message stamped at or after that time."""
        offset = await self._offset(topic, partition, timestamp_ms, _READ_UNCOMMITTED)
        return offset if offset >= 0 else None

    async def committed(self) -> dict[int, Committed]:
        """The group's offsets on the bets topic."""
        group, topic = self.settings.group, self.settings.topics.bets
        partitions = list((await self.topic(topic)).partitions)

        async def ask(client: AIOKafkaClient) -> dict[int, Committed]:
            node = await client.coordinator_lookup(CoordinationType.GROUP, group)
            response = await client.send(node, OffsetFetchRequest(group, [(topic, partitions)]))
            _check(response.error_code)
            found = {}
            for partition, offset, note, error_code in response.topics[0][1]:
                _check(error_code)
                if offset >= 0:
                    found[partition] = Committed(offset, note or "")
            return found

        return await self.call(f"read the offsets of group {group}", ask)

    async def read(
        self, topic: str, partition: int, start: int, end: int, batch_size: int = 2000
    ) -> AsyncGenerator[Batch]:
        """Every committed message from `start` up to `end`, waiting out open transactions."""
        while start < end:
            async for batch in self.poll(topic, partition, start, batch_size, end):
                start = batch.end
                yield batch

    async def poll(
        self,
        topic: str,
        partition: int,
        start: int,
        batch_size: int,
        end: int = sys.maxsize,
        wait_ms: int = FETCH_WAIT_MS,
    ) -> AsyncGenerator[Batch]:
        """What one fetch brings. It answers as soon as there is anything, or after the wait."""
        wanted = [(topic, [(partition, start, self._fetch_bytes)])]
        request = FetchRequest(wait_ms, 1, self._fetch_bytes, _READ_COMMITTED, wanted)
        response = await self._ask_leader(topic, partition, request)
        if not response.topics:
            # Over a quota, Kafka sends nothing and ignores the connection for this long. A large
            # fetch might never fit the quota while small ones use some of it.
            self._fetch_bytes = max(_LEAST_FETCH_BYTES, self._fetch_bytes // 4)
            await asyncio.sleep(response.throttle_time_ms / 1000)
            return
        self._fetch_bytes = min(_FETCH_BYTES, self._fetch_bytes + _LEAST_FETCH_BYTES)
        ((_, ((*_, aborted, _, data),)),) = response.topics
        try:
            for batch in unpack(Fetched(data or b"", aborted or []), start, end, batch_size):
                yield batch
        except UnreadableBatchError as error:
            raise HoldError(
                "batch_unreadable",
                f"the record batch at offset {error.offset} of {topic} partition {partition} "
                f"cannot be read: {error}; move the partition's leader to a sound replica, or "
                "delete the records up to the batch's end and run `fairsettle replay`",
            ) from None

    async def _offset(self, topic: str, partition: int, when: int, isolation: int) -> int:
        request = OffsetRequest(-1, isolation, [(topic, [(partition, when)])])
        ((_, (answer,)),) = (await self._ask_leader(topic, partition, request)).topics
        offset: int = answer[3]
        return offset

    async def _ask_leader(self, topic: str, partition: int, request: object) -> Any:
        async def ask(client: AIOKafkaClient) -> Any:
            info = self._topics.get(topic) or await self._describe(client, topic)
            if info is None:
                raise _missing(topic)
            if partition not in info.leaders:
                raise UnknownTopicOrPartitionError(topic)
            response = await client.send(info.leaders[partition], request)
            for _, (answer,) in response.topics:
                _check(answer[1])
            return response

        return await self.call(
            f"read {topic} partition {partition}", ask, f"Read on the topic {topic}"
        )

    async def _describe(self, client: AIOKafkaClient, name: str) -> TopicInfo | None:
        info = topic_info(await client.send(client.get_random_node(), DescribeTopic(name)))
        if info:
            self._topics[name] = info
        return info

    async def call(
        self, doing: str, ask: Callable[[AIOKafkaClient], Awaitable[T]], acl: str = ""
    ) -> T:
        """Rides out a change of leader. A longer outage is the caller's to wait for."""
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


def _missing(topic: str) -> HoldError:
    return HoldError("topic_missing", f"the topic {topic} does not exist; run `fairsettle migrate`")


def _check(error_code: int) -> None:
    if error_code:
        raise for_code(error_code)()
