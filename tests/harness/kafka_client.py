"""Kafka through confluent-kafka, so that tests share no client code with the worker."""

import uuid
from contextlib import closing, suppress
from typing import NamedTuple

from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import (
    AdminClient,
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    NewTopic,
    OffsetSpec,
)

from worker.local.process import holds_within

WAIT_SECONDS = 90


class Record(NamedTuple):
    partition: int
    offset: int
    key: bytes | None
    value: bytes | None
    headers: dict
    timestamp_ms: int


class KafkaClient:
    def __init__(self, bootstrap, **options):
        self.options = {"bootstrap.servers": bootstrap, "log_level": 0, **options}
        self.options["reconnect.backoff.max.ms"] = 500
        self.options["allow.auto.create.topics"] = False
        self.admin = AdminClient(self.options)

    def producer(self, **options):
        sure = {"enable.idempotence": True, "message.max.bytes": 4_000_000}
        return Producer(self.options | sure | {k.replace("_", "."): v for k, v in options.items()})

    def send(self, topic, records, producer=None, headers=None):
        """Each record is (key, value) or (key, value, partition)."""
        producer = _introduced(self.producer()) if producer is None else producer
        errors = []
        options = {"on_delivery": lambda error, _: errors.append(error), "headers": headers}
        for key, value, *partition in records:
            while len(producer) > 50_000:
                producer.poll(0.1)
            producer.produce(topic, value, key, *partition, **options)
        assert producer.flush(WAIT_SECONDS) == 0
        assert not any(errors), set(errors)

    def partitions(self, topic):
        return sorted(self.admin.list_topics(timeout=WAIT_SECONDS).topics[topic].partitions)

    def consumer(self, **options):
        reading = {"group.id": uuid.uuid4().hex, "enable.auto.commit": False}
        return Consumer(self.options | reading | {"fetch.wait.max.ms": 20} | options)

    def ends(self, topic):
        ends = {}

        def ask():
            wanted = {TopicPartition(topic, p): OffsetSpec.latest() for p in self.partitions(topic)}
            found = self.admin.list_offsets(wanted, request_timeout=5)
            ends.update({tp.partition: end.result().offset for tp, end in found.items()})
            return True

        _eventually(ask)
        return ends

    def is_in_sync(self):
        topics = self.admin.list_topics(timeout=WAIT_SECONDS).topics.values()
        return all(len(p.isrs) == len(p.replicas) for t in topics for p in t.partitions.values())

    def read(self, topic, isolation="read_committed"):
        """The whole topic, afresh, by partition and offset."""
        unfinished = set(self.partitions(topic))
        consumer = self.consumer(**{"isolation.level": isolation, "enable.partition.eof": True})
        _introduced(consumer, topic)
        consumer.assign([TopicPartition(topic, p, OFFSET_BEGINNING) for p in unfinished])
        records = []
        try:
            while unfinished:
                for message in consumer.consume(5000, 0.05):
                    if not message.error():
                        records.append(_record(message))
                    elif message.error().code() == KafkaError._PARTITION_EOF:
                        unfinished.discard(message.partition())
        finally:
            consumer.close()
        return _with_true_offsets(records)

    def committed(self, group, topic):
        wanted = [TopicPartition(topic, p) for p in self.partitions(topic)]
        with self._outside(group) as consumer:
            return {tp.partition: tp.offset for tp in consumer.committed(wanted, WAIT_SECONDS)}

    def move_offsets(self, group, topic, offsets):
        """As an operator's tool would. Kafka allows it once the group is empty."""
        wanted = [TopicPartition(topic, p, offset) for p, offset in offsets.items()]
        with self._outside(group) as consumer:

            def move():
                done = consumer.commit(offsets=wanted, asynchronous=False)
                return not any(tp.error for tp in done)

            _eventually(move)

    def delete_group(self, group):
        def delete():
            admin = AdminClient(self.options)  # not `self.admin`: see `_outside`
            return admin.delete_consumer_groups([group])[group].result() is None

        _eventually(delete)

    def _outside(self, group):
        """A consumer that never joins. An AdminClient keeps asking a coordinator that has since
        moved, and when its time is up librdkafka fails an assertion and aborts the process.
        """
        return closing(self.consumer(**{"group.id": group, "isolation.level": "read_uncommitted"}))

    def add_partitions(self, topic, count):
        self.admin.create_partitions([NewPartitions(topic, count)])[topic].result()
        _eventually(lambda: len(self.partitions(topic)) == count)

    def existing(self, topics):
        return [
            topic
            for topic in topics
            if topic in self.admin.list_topics(timeout=WAIT_SECONDS).topics
        ]

    def delete_topics(self, *topics):
        for deleted in self.admin.delete_topics(list(topics)).values():
            deleted.result()

    def create_topic(self, topic, partitions, config=None):
        request = [NewTopic(topic, partitions, config=config or {})]
        _eventually(lambda: self.admin.create_topics(request)[topic].result() is None)
        _eventually(lambda: len(self.ends(topic)) == partitions)

    def recreate(self, topic, partitions=None):
        """With the broker's defaults, but stamped as before, or no worker would start on it."""
        count, stamps = partitions or len(self.partitions(topic)), "message.timestamp.type"
        config = {stamps: self.setting(topic, stamps)}
        self.delete_topics(topic)
        self.create_topic(topic, count, config)

    def expire(self, topic, offsets):
        """Deletes everything below the offsets, as retention does."""
        wanted = [TopicPartition(topic, p, offset) for p, offset in offsets.items()]
        for deleted in self.admin.delete_records(wanted).values():
            deleted.result()

    def configure(self, topic, name, value):
        entry = ConfigEntry(name, str(value), incremental_operation=AlterConfigOpType.SET)
        resource = ConfigResource("topic", topic, incremental_configs=[entry])
        self.admin.incremental_alter_configs([resource])[resource].result()
        _eventually(lambda: self.setting(topic, name) == str(value))

    def setting(self, topic, name):
        resource = ConfigResource("topic", topic)
        return self.admin.describe_configs([resource])[resource].result()[name].value


def _with_true_offsets(records):
    """Sorted. Records that claim one offset follow each other, as the broker counted them."""
    placed = []
    for record in sorted(records, key=lambda record: record[:2]):
        is_shared = placed and record[:2] <= placed[-1][:2]
        placed.append(record._replace(offset=placed[-1].offset + 1) if is_shared else record)
    return placed


def _introduced(client, topic=None):
    """Has a new client find the brokers now. Left to itself, it waits half a second first."""
    with suppress(KafkaException):
        client.list_topics(topic, timeout=1)
    return client


def _record(message):
    place, headers = (message.partition(), message.offset()), dict(message.headers() or ())
    return Record(*place, message.key(), message.value(), headers, message.timestamp()[1])


def _eventually(attempt):
    errors = []

    def succeeded():
        try:
            return attempt()
        except (KafkaException, KeyError) as error:
            errors.append(error)
            return False

    assert holds_within(WAIT_SECONDS, succeeded), errors[-1:]
