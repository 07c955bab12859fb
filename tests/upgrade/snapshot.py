"""Saves a site's database, topics, group offsets and archive, and puts them back on another site.

The ledger refers to bets and events by offset, so every record returns to the offset that it had.
Transaction markers and aborted records take up offsets too, and are made again by real
transactions. Topic ids cannot be chosen, so the files hold a placeholder such as `<id of bets>`.
The archive is put back at another place than the one that the ledger and the log remember, so every
command has to find it through FAIRSETTLE_ARCHIVE.
"""

import asyncio
import json
import re
import shutil
from base64 import b64decode, b64encode
from itertools import groupby

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from confluent_kafka.admin import ConfigResource, ConfigSource

from tests.harness.kafka_client import WAIT_SECONDS
from worker.local.process import holds_within
from worker.stores.kafka.cluster import Cluster

_ROLES = ("bets", "payouts", "rejected", "seeds", "games", "accepted", "log", "draws", "schemas")
_PLACE = "<place of the archive>"
_TIMESTAMP_TYPE = "message.timestamp.type"
# The records keep their timestamps, whatever day it is when they are put back.
_TIMELESS = {
    "retention.ms": "-1",
    "max.compaction.lag.ms": str(2**63 - 1),
    "message.timestamp.after.max.ms": str(2**63 - 1),
}
# Comments, and what only some versions of Postgres understand.
_NOT_PORTABLE = re.compile(r"^(--.*|\\(un)?restrict .*|SET transaction_timeout .*)\n+", re.M)


def save(site, folder):
    """No worker may be running."""
    existing = site.kafka.existing(site.topics.all)
    roles = [role for role in _ROLES if getattr(site.topics, role) in existing]
    kafka = {"topics": _describe_topics(site, roles), "group": asyncio.run(_read_group(site))}
    records = [row for role in roles for row in _read_records(site, role)]
    files = {
        "ledger.sql": _NOT_PORTABLE.sub("", site.dump("--no-owner", "--no-privileges").decode()),
        "kafka.json": json.dumps(kafka, indent=2) + "\n",
        "records.jsonl": "".join(f"{json.dumps(row)}\n" for row in records),
    }
    values = _topic_ids(site, roles) | {_PLACE: str(site.archive)}
    placeholders = {value: placeholder for placeholder, value in values.items()}
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(_replace(text, placeholders), "utf-8")
    _copy_archive(site.archive, folder / "archive", placeholders)


def restore(site, folder):
    """The site must have no topics yet."""
    topics = json.loads((folder / "kafka.json").read_text())["topics"]
    for role, topic in topics.items():
        config = topic["config"] | _TIMELESS | {_TIMESTAMP_TYPE: "CreateTime"}
        site.kafka.create_topic(getattr(site.topics, role), len(topic["ends"]), config)
    values = _topic_ids(site, topics) | {_PLACE: str(site.directory / "no longer here")}

    def read(name):
        return _replace((folder / name).read_text("utf-8"), values)

    records = list(map(json.loads, read("records.jsonl").splitlines()))
    plain = site.kafka.producer()
    transactional = site.kafka.producer(transactional_id=f"{site.name}.restore", retry_backoff_ms=5)
    transactional.init_transactions(WAIT_SECONDS)
    for role, topic in topics.items():
        name = getattr(site.topics, role)
        for producer in (plain, transactional):
            producer.list_topics(name, WAIT_SECONDS)  # left alone, it asks only once a second
        saved = [row for row in records if row["topic"] == role]
        for partition, end in enumerate(topic["ends"]):
            rows = [row for row in saved if row["partition"] == partition]
            _fill(site.kafka, plain, transactional, name, partition, rows, end)
        assert _read_records(site, role) == saved
        if timestamp_type := topic["config"].get(_TIMESTAMP_TYPE):
            site.kafka.configure(name, _TIMESTAMP_TYPE, timestamp_type)

    asyncio.run(_commit_group(site, json.loads(read("kafka.json"))["group"]))
    site.restore(read("ledger.sql").encode())
    _copy_archive(folder / "archive", site.archive, values)
    if site.archive.exists():
        site.configure(archive=site.archive)


def _replace(text, replacements):
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def _copy_archive(source, target, replacements):
    if source.exists():
        shutil.copytree(source, target)
        for manifest in target.glob("manifests/*"):
            manifest.write_text(_replace(manifest.read_text("utf-8"), replacements), "utf-8")


def _topic_ids(site, roles):
    async def ask():
        async with Cluster(site.settings.kafka()) as cluster:
            return {
                f"<id of {role}>": (await cluster.topic(getattr(site.topics, role))).id
                for role in roles
            }

    return asyncio.run(ask())


def _describe_topics(site, roles):
    topics, own = {}, ConfigSource.DYNAMIC_TOPIC_CONFIG
    for role in roles:
        name = getattr(site.topics, role)
        resource = ConfigResource("topic", name)
        entries = site.kafka.admin.describe_configs([resource])[resource].result().values()
        topics[role] = {
            "config": {e.name: e.value for e in entries if ConfigSource(e.source) == own},
            "ends": [end for _, end in sorted(site.kafka.ends(name).items())],
        }
    return topics


def _read_records(site, role):
    name = getattr(site.topics, role)
    committed = {record[:2] for record in site.kafka.read(name)}
    return [
        {
            "topic": role,
            "partition": record.partition,
            "offset": record.offset,
            "aborted": record[:2] not in committed,
            "timestamp_ms": record.timestamp_ms,
            "headers": {header: _encode(value) for header, value in record.headers.items()},
            "key": _encode(record.key),
            "value": _encode(record.value),
        }
        for record in site.kafka.read(name, "read_uncommitted")
    ]


def _fill(kafka, plain, transactional, topic, partition, rows, end):
    """Records at adjacent offsets are sent together, in a transaction if a marker follows them."""
    if start := rows[0]["offset"] if rows else end:
        kafka.send(topic, [(b"expired", b"", partition)] * start, plain)
        kafka.expire(topic, {partition: start})
    for _, adjacent in groupby(enumerate(rows), lambda each: each[1]["offset"] - each[0]):
        run = [row for _, row in adjacent]
        if run[-1]["offset"] + 1 == end:
            assert holds_within(
                WAIT_SECONDS, lambda run=run: kafka.ends(topic)[partition] == run[0]["offset"]
            )
            _produce(plain, topic, run)
            continue
        transactional.begin_transaction()
        _produce(transactional, topic, run)
        if run[0]["aborted"]:
            transactional.abort_transaction(WAIT_SECONDS)
        else:
            transactional.commit_transaction(WAIT_SECONDS)
    assert holds_within(WAIT_SECONDS, lambda: kafka.ends(topic)[partition] == end)


def _produce(producer, topic, rows):
    for row in rows:
        producer.produce(
            topic,
            _decode(row["value"]),
            _decode(row["key"]),
            row["partition"],
            timestamp=row["timestamp_ms"],
            headers={header: _decode(value) for header, value in row["headers"].items()},
        )
    assert producer.flush(WAIT_SECONDS) == 0


async def _read_group(site):
    """Through aiokafka, since confluent-kafka adds stray bytes to an offset's metadata."""
    admin = AIOKafkaAdminClient(bootstrap_servers=site.env["FAIRSETTLE_KAFKA"])
    await admin.start()
    try:
        found = await admin.list_consumer_group_offsets(site.group)
    finally:
        await admin.close()
    return [{"partition": at.partition, **found[at]._asdict()} for at in sorted(found)]


async def _commit_group(site, offsets):
    wanted = {
        TopicPartition(site.topics.bets, at["partition"]): (at["offset"], at["metadata"])
        for at in offsets
    }
    async with AIOKafkaConsumer(
        bootstrap_servers=site.env["FAIRSETTLE_KAFKA"],
        group_id=site.group,
        enable_auto_commit=False,
    ) as consumer:
        consumer.assign(list(wanted))
        await consumer.commit(wanted)
    assert await _read_group(site) == offsets


def _encode(data):
    try:
        return None if data is None else data.decode()
    except UnicodeDecodeError:
        return {"base64": b64encode(data).decode()}


def _decode(saved):
    if isinstance(saved, dict):
        return b64decode(saved["base64"])
    return None if saved is None else saved.encode()
