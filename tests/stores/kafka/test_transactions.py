"""What exactly-once takes for granted of aiokafka and the broker, shown with none of our code."""

import asyncio
import uuid
from contextlib import AsyncExitStack

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import MessageSizeTooLargeError, ProducerFenced
from aiokafka.structs import OffsetAndMetadata

RECORD_LIMIT_BYTES = 1000
DEADLINE_SECONDS = 60


class Clients:
    """Clients of one new topic. The topic, the group and the transactional id share a name."""

    def __init__(self, bootstrap, cleanup):
        self.name = f"transactions-{uuid.uuid4().hex}"
        self.partition = TopicPartition(self.name, 0)
        self.bootstrap = bootstrap
        self.cleanup = cleanup
        self.admin = AIOKafkaAdminClient(bootstrap_servers=bootstrap)

    async def producer(self):
        producer = AIOKafkaProducer(bootstrap_servers=self.bootstrap, transactional_id=self.name)
        self.cleanup.push_async_callback(producer.stop)
        await producer.start()
        return producer

    def consumer(self, *topics, **options):
        return AIOKafkaConsumer(
            *topics,
            bootstrap_servers=self.bootstrap,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            fetch_max_wait_ms=50,
            **options,
        )

    async def read(self, *, through, isolation_level="read_committed"):
        """Reading up to a known record shows that whatever is missing before it is hidden."""
        values = []
        async with self.consumer(self.name, isolation_level=isolation_level) as consumer:
            while through not in values:
                async with asyncio.timeout(DEADLINE_SECONDS):
                    values.append((await consumer.getone()).value)
        return values

    async def committed(self):
        offsets = await self.admin.list_consumer_group_offsets(self.name)
        return offsets.get(self.partition)

    async def wait_for_committed(self, offset):
        # A commit returns once it is decided; the group's coordinator hears a moment later.
        async with asyncio.timeout(DEADLINE_SECONDS):
            while (found := await self.committed()) is None or found.offset != offset:
                pass
        return found

    async def write(self, producer, value, offset):
        """Leaves the transaction open."""
        await producer.begin_transaction()
        await producer.send_and_wait(self.name, value)
        position = OffsetAndMetadata(offset, f"note {offset}")
        await producer.send_offsets_to_transaction({self.partition: position}, self.name)


@pytest.fixture
async def clients(kafka):
    async with AsyncExitStack() as cleanup:
        clients = Clients(kafka.bootstrap, cleanup)
        cleanup.push_async_callback(clients.admin.close)
        await clients.admin.start()
        limit = {"max.message.bytes": str(RECORD_LIMIT_BYTES)}
        await clients.admin.create_topics([NewTopic(clients.name, 1, 1, topic_configs=limit)])
        yield clients


async def test_a_commit_publishes_the_records_and_the_offset_with_its_metadata(clients):
    producer = await clients.producer()
    await clients.write(producer, b"paid", offset=7)
    assert await clients.committed() is None

    await producer.commit_transaction()

    assert await clients.read(through=b"paid") == [b"paid"]
    assert await clients.wait_for_committed(7) == OffsetAndMetadata(7, "note 7")


async def test_a_producer_outside_the_group_commits_while_the_group_has_members(clients):
    producer = await clients.producer()
    async with clients.consumer(clients.name, group_id=clients.name) as member:
        async with asyncio.timeout(DEADLINE_SECONDS):
            while not member.assignment():
                await member.getmany(timeout_ms=50)

        await clients.write(producer, b"paid", offset=7)
        await producer.commit_transaction()

        assert await clients.wait_for_committed(7) == OffsetAndMetadata(7, "note 7")
        assert await member.committed(clients.partition) == 7


async def test_an_abort_hides_the_records_and_drops_the_offset(clients):
    producer = await clients.producer()
    await clients.write(producer, b"aborted", offset=7)
    await producer.abort_transaction()
    async with producer.transaction():
        await producer.send_and_wait(clients.name, b"paid")

    assert await clients.read(through=b"paid") == [b"paid"]
    written = await clients.read(through=b"paid", isolation_level="read_uncommitted")
    assert written == [b"aborted", b"paid"]
    assert await clients.committed() is None


async def test_a_new_producer_fences_the_old_and_aborts_its_open_transaction(clients):
    old = await clients.producer()
    await clients.write(old, b"first", offset=1)
    await old.commit_transaction()
    await clients.write(old, b"stale", offset=2)

    new = await clients.producer()

    assert (await clients.committed()).offset == 1
    with pytest.raises(ProducerFenced):
        await old.commit_transaction()
    await clients.write(new, b"second", offset=3)
    await new.commit_transaction()
    assert await clients.read(through=b"second") == [b"first", b"second"]
    await clients.wait_for_committed(3)


async def test_a_producer_fenced_between_transactions_can_write_nothing(clients):
    old = await clients.producer()
    await clients.write(old, b"first", offset=1)
    await old.commit_transaction()
    new = await clients.producer()

    with pytest.raises(ProducerFenced):
        await clients.write(old, b"stale", offset=2)

    await clients.write(new, b"second", offset=3)
    await new.commit_transaction()
    written = await clients.read(through=b"second", isolation_level="read_uncommitted")
    assert written == [b"first", b"second"]


async def test_a_producer_fenced_inside_a_transaction_can_add_nothing(clients):
    old = await clients.producer()
    await clients.write(old, b"stale", offset=1)
    new = await clients.producer()

    with pytest.raises(ProducerFenced):
        await old.send_and_wait(clients.name, b"later still")

    await clients.write(new, b"paid", offset=1)
    await new.commit_transaction()
    written = await clients.read(through=b"paid", isolation_level="read_uncommitted")
    assert written == [b"stale", b"paid"]


async def test_a_new_producer_starts_only_once_the_last_commit_is_visible(clients):
    # So the next owner of a partition can trust the offset it reads after starting its producer.
    producer = await clients.producer()
    for offset in range(1, 21):
        await clients.write(producer, b"paid", offset)
        await producer.commit_transaction()
        producer = await clients.producer()
        assert (await clients.committed()).offset == offset


async def test_a_commit_succeeds_although_the_broker_refused_a_record(clients):
    # The trap: unless every send is awaited first, the offset moves past a payout that was lost.
    producer = await clients.producer()
    await clients.write(producer, b"paid", offset=2)
    refused = await producer.send(clients.name, b"x" * 2 * RECORD_LIMIT_BYTES)

    await producer.commit_transaction()

    with pytest.raises(MessageSizeTooLargeError):
        await refused
    await clients.wait_for_committed(2)
    assert await clients.read(through=b"paid") == [b"paid"]
