"""From just before a bet is produced until a read_committed consumer sees its payout.

The floor is one Postgres commit and then one Kafka transaction. The target uses the *spaced* one:
back to back, a transaction can find the last still closing, and the client's sleep before it tries
again would raise the floor and flatter the worker. Both are shown.
"""

import asyncio
import gc
import math
import random
import time
from contextlib import closing
from itertools import accumulate

import asyncpg
import msgspec
from confluent_kafka import TopicPartition

from benchmarks.bets import PARTITIONS, Bets
from benchmarks.report import Row, at_most, require

# How many times `seconds` each rate lasts. The judged one is long, so that a single stall of the
# broker or the disk is well under 1% of it.
_SPELLS = {10: 2, 1000: 6, 5000: 1}
_JUDGED_RATE = 1000
_SPACING_SECONDS = 0.02
_PATIENCE_SECONDS = 120
_PROMPT = {"linger.ms": 0, "socket.nagle.disable": True}


class _Named(msgspec.Struct):
    bet_id: str


_read_name = msgspec.json.Decoder(_Named).decode


def measure(stack, sizes):
    p99, floors = {}, {}
    # Each partition has transactions of its own, so on few cores their number sets the latency.
    for partitions, warm_up_seconds in ((PARTITIONS, 18 * sizes.seconds), (1, sizes.seconds)):
        name = f"{partitions} partition{'s' * (partitions > 1)}"
        for rate, waits in _by_rate(stack, sizes, partitions, warm_up_seconds):
            yield _row(f"{rate:,} bets/s, {name}", waits)
            if rate == _JUDGED_RATE:
                p99[name] = _percentile(waits, 99)

    with stack.site(Bets(1).seeds) as site:
        site.script("CREATE TABLE bare (n integer)")
        site.kafka.create_topic(topic := f"{site.name}.bare", 1)
        for manner, pause in (("back to back", 0), ("spaced", _SPACING_SECONDS)):
            commits, sends = asyncio.run(_bare(site, topic, 200 * sizes.seconds, pause))
            both = list(map(sum, zip(commits, sends, strict=True)))
            floors[manner] = _percentile(both, 99)
            yield _row(f"bare Postgres commit and Kafka transaction, {manner}", both)
    for name, seconds in p99.items():
        ratio = f"p99 at {_JUDGED_RATE:,} bets/s, {name}, against the spaced floor"
        yield at_most(ratio, seconds / floors["spaced"], 3)


def _by_rate(stack, sizes, partitions, warm_up_seconds):
    bets = Bets(sizes.players, partitions)
    with stack.site(bets.seeds, partitions) as site:
        site.start_worker()
        producer = site.kafka.producer(**_PROMPT)
        with _consumer(site, site.topics.payouts) as consumer:

            def offer(rate, seconds):
                records = list(bets.take(math.ceil(rate * seconds)))
                return _offer(producer, consumer, site.topics.bets, records, rate)

            offer(_JUDGED_RATE, warm_up_seconds)  # the broker compiles its hot paths for minutes
            for rate, spell in _SPELLS.items():
                offer(rate, sizes.seconds / 10)
                yield rate, offer(rate, sizes.seconds * spell)


def _offer(producer, consumer, topic, records, rate):
    """Open loop: bets arrive at random times, whether or not the earlier ones are answered."""
    gaps = random.Random(rate)
    names = [_read_name(value).bet_id for _, value, _ in records]
    due = list(accumulate(gaps.expovariate(rate) for _ in records))
    sent_at, waits, sent = {}, [], 0
    gc.collect()
    gc.disable()  # a pause here would be charged to the worker
    started = time.perf_counter()
    while len(waits) < len(records):
        now = time.perf_counter() - started
        require(now < due[-1] + _PATIENCE_SECONDS, f"{len(sent_at)} bets were never paid")
        while sent < len(records) and due[sent] <= now:
            key, value, partition = records[sent]
            sent_at[names[sent]] = time.perf_counter()
            producer.produce(topic, value, key, partition)
            sent += 1
        producer.poll(0)
        until_next = due[sent] - now if sent < len(records) else 0.1
        if (first := consumer.poll(max(until_next, 0.001))) is not None:
            messages = [first, *consumer.consume(1000, 0)]
            seen_at = time.perf_counter()
            waits += [seen_at - sent_at.pop(_read_name(m.value()).bet_id) for m in messages]
    gc.enable()
    return waits


async def _bare(site, topic, count, pause_seconds):
    connection = await asyncpg.connect(site.postgres.url(site.name))
    producer = site.kafka.producer(transactional_id=topic, retry_backoff_ms=1, **_PROMPT)
    producer.init_transactions(_PATIENCE_SECONDS)
    commits, sends, warm_up = [], [], count // 10
    with _consumer(site, topic) as consumer:
        group = consumer.consumer_group_metadata()
        producer.list_topics(topic, _PATIENCE_SECONDS)
        for n in range(warm_up + count):
            time.sleep(pause_seconds)
            started = time.perf_counter()
            async with connection.transaction():
                await connection.execute("INSERT INTO bare VALUES ($1)", n)
            committed = time.perf_counter()
            producer.begin_transaction()
            producer.produce(topic, bytes(700), partition=0)  # about a payout's size
            producer.send_offsets_to_transaction([TopicPartition(topic, 0, n)], group)
            producer.commit_transaction()
            seen = consumer.poll(_PATIENCE_SECONDS)
            sends.append(time.perf_counter() - committed)
            commits.append(committed - started)
            require(seen is not None and not seen.error(), "a bare transaction never showed")
    await connection.close()
    return commits[warm_up:], sends[warm_up:]


def _consumer(site, topic):
    options = {"isolation.level": "read_committed", "socket.nagle.disable": True}
    consumer = site.kafka.consumer(**options, **{"fetch.wait.max.ms": 500})
    consumer.assign([TopicPartition(topic, p, end) for p, end in site.kafka.ends(topic).items()])
    return closing(consumer)


def _percentile(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def _row(measure, seconds):
    p50, p99 = (_percentile(seconds, percent) * 1000 for percent in (50, 99))
    return Row(f"{measure} ({len(seconds):,} samples)", f"p50 {p50:.1f} ms, p99 {p99:.1f} ms")
