"""From just before a bet is produced until a read_committed consumer sees its payout.

The contenders take turns on one warmed broker, and each one's samples are pooled. None runs while
another is measured: a worker lives for one turn, and Kafka Streams rests between its turns. It
competes with whichever of its tunings has the lowest median in a trial.

The floor is one Postgres commit and then one Kafka transaction. The target uses the *spaced* one:
back to back, a transaction can find the last still closing, and the client's sleep before it tries
again would raise the floor and flatter the worker. Both are shown.
"""

import asyncio
import gc
import math
import random
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import accumulate, chain
from typing import NamedTuple

import asyncpg
import msgspec
from confluent_kafka import TopicPartition

from benchmarks.bets import MANY_PARTITIONS, PARTITIONS, Bets, is_paid
from benchmarks.drain import await_monitor, working
from benchmarks.peers.kafka_streams import FOR_LATENCY
from benchmarks.peers.kafka_streams import NAME as PEER
from benchmarks.report import Row, at_most, note, require
from benchmarks.stack import MeasuredSite
from benchmarks.turns import in_turns

_JUDGED_RATE = 1000
_OTHER_RATES = {10: 1, 5000: 0.5}  # and how many times `seconds` each lasts
_WARM_UP_RATE = 5000
_FIRST_BETS_RATE = 20_000
_LEAD_IN_SECONDS = 0.5
_SPACING_SECONDS = 0.02
_PATIENCE_SECONDS = 120
_PROMPT = {"linger.ms": 0, "socket.nagle.disable": True}


class _Named(msgspec.Struct):
    bet_id: str


_read_name = msgspec.json.Decoder(_Named).decode


class Contender(NamedTuple):
    name: str
    site: MeasuredSite
    bets: Bets
    peer: Callable | None = None
    """Makes a context that settles in place of a worker."""


def measure(stack, sizes):
    with ExitStack() as cleanup:

        def contender(name, partitions):
            bets = Bets(sizes.players, partitions)
            site = cleanup.enter_context(stack.site(bets.seeds, partitions))
            return Contender(f"{name} on {_partitions(partitions)}", site, bets)

        one, few, many = (contender("fairsettle", n) for n in (1, PARTITIONS, MANY_PARTITIONS))
        tuning, rival = _best_tuned(stack.kafka_streams, contender(PEER, PARTITIONS), sizes)
        yield Row(f"the best of {len(FOR_LATENCY)} tunings of {PEER}", tuning)
        turns, floors = _take_turns([rival, few, one, many], few, sizes)
        waits = {each: list(chain(*seconds)) for each, seconds in turns.items()}
        for each, seconds in waits.items():
            yield wait_row(f"{_JUDGED_RATE:,} bets/s, {each.name}", seconds)
            yield spread(turns[each])
        with serving(few) as offer:
            for rate, spell in _OTHER_RATES.items():
                offer(rate, _LEAD_IN_SECONDS)
                yield wait_row(f"{rate:,} bets/s, {few.name}", offer(rate, spell * sizes.seconds))
    for manner, seconds in floors.items():
        yield wait_row(f"bare Postgres commit and Kafka transaction, {manner}", seconds)

    p50 = {each: percentile(seconds, 50) for each, seconds in waits.items()}
    p99, floor = percentile(waits[few], 99), percentile(floors["spaced"], 99)
    on_few, on_many = _partitions(PARTITIONS), _partitions(MANY_PARTITIONS)
    for label, ratio, target in (
        (f"p50 on {on_few} against {PEER}", p50[few] / p50[rival], 1),
        (f"p50 on {on_few} against 1", p50[few] / p50[one], 1.4),
        (f"p50 on {on_many} against 1", p50[many] / p50[one], 1.6),
        (f"p99 on {on_few} against the spaced floor (aim: 3x)", p99 / floor, 6),
    ):
        yield at_most(label, ratio, target)


def _best_tuned(peer, contender, sizes):
    """Warms the peer and the broker, and tries each tuning. Returns the best, with its name."""
    settling = partial(peer.settling, contender.site, contender.bets.seeds)
    tuned = {
        name: contender._replace(peer=partial(settling, tuning))
        for name, tuning in FOR_LATENCY.items()
    }
    *_, most_commits = tuned.values()
    with serving(most_commits) as offer:
        offer(_WARM_UP_RATE, sizes.seconds)
        offer(_JUDGED_RATE, 2 * sizes.seconds)
    medians = {}
    for name, each in tuned.items():
        with serving(each) as offer:
            medians[name] = percentile(offer(_JUDGED_RATE, sizes.seconds / 3), 50)
        note(f"  {PEER} with {name}: p50 {medians[name] * 1000:.1f} ms")
    best = min(medians, key=medians.get)
    return best, tuned[best]


def _take_turns(contenders, judged, sizes):
    """Each contender's waits by turn, and the floor's, which follows each turn of the `judged`.

    The p99 of that one is judged, so its turns are twice as long: a single stall of the broker or
    the disk must be under 1% of them.
    """
    waits, floors, site = defaultdict(list), defaultdict(list), judged.site
    site.script("CREATE TABLE bare (n integer)")
    site.kafka.create_topic(topic := f"{site.name}.bare", 1)
    for each in in_turns(contenders, sizes.turns + 1):
        with serving(each) as offer:
            waits[each].append(offer(_JUDGED_RATE, sizes.seconds / (1 if each is judged else 2)))
        if each is judged:
            for manner, pause in (("back to back", 0), ("spaced", _SPACING_SECONDS)):
                floors[manner] += asyncio.run(_bare(site, topic, 15 * sizes.seconds, pause))
    site.kafka.delete_topics(topic)
    return waits, floors


@contextmanager
def serving(contender):
    """Starts it, and brings it to its steady state. Yields `offer(rate, seconds)`."""
    _, site, bets, peer = contender
    settling, producer = peer() if peer else working(site), site.kafka.producer(**_PROMPT)
    with settling as process, _consumer(site, site.topics.payouts) as consumer:

        def offer(rate, seconds):
            records = list(bets.take(math.ceil(rate * seconds)))
            return _offer(producer, consumer, site.topics.bets, records, rate)

        # The worker opens every seed, and its monitor gets over the burst, before the clock runs.
        _offer(producer, consumer, site.topics.bets, list(bets.one_each()), _FIRST_BETS_RATE)
        if not peer:
            await_monitor(process)
        offer(_JUDGED_RATE, _LEAD_IN_SECONDS)
        yield offer


def _partitions(count):
    return f"{count} partition{'s' * (count > 1)}"


def _offer(producer, consumer, topic, records, rate):
    """Open loop: bets arrive at random times, whether or not the earlier ones are answered.

    Returns the waits of those that are paid.
    """
    gaps = random.Random(rate)
    names = [_read_name(value).bet_id for _, value, _ in records]
    due = list(accumulate(gaps.expovariate(rate) for _ in records))
    sent_at, waits, sent = {}, [], 0
    gc.collect()
    gc.disable()  # a pause here would be charged to the worker
    started = time.perf_counter()
    while sent < len(records) or sent_at:
        now = time.perf_counter() - started
        require(now < due[-1] + _PATIENCE_SECONDS, f"{len(sent_at)} bets were never paid")
        while sent < len(records) and due[sent] <= now:
            key, value, partition = records[sent]
            if is_paid(records[sent]):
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
    waits, warm_up = [], count // 10
    with _consumer(site, topic) as consumer:
        group = consumer.consumer_group_metadata()
        producer.list_topics(topic, _PATIENCE_SECONDS)
        for n in range(warm_up + count):
            time.sleep(pause_seconds)
            started = time.perf_counter()
            async with connection.transaction():
                await connection.execute("INSERT INTO bare VALUES ($1)", n)
            producer.begin_transaction()
            producer.produce(topic, bytes(700), partition=0)  # about a payout's size
            producer.send_offsets_to_transaction([TopicPartition(topic, 0, n)], group)
            producer.commit_transaction()
            seen = consumer.poll(_PATIENCE_SECONDS)
            waits.append(time.perf_counter() - started)
            require(seen is not None and not seen.error(), "a bare transaction never showed")
    await connection.close()
    return waits[warm_up:]


def _consumer(site, topic):
    options = {"isolation.level": "read_committed", "socket.nagle.disable": True}
    consumer = site.kafka.consumer(**options, **{"fetch.wait.max.ms": 500})
    consumer.assign([TopicPartition(topic, p, end) for p, end in site.kafka.ends(topic).items()])
    return closing(consumer)


def percentile(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def spread(turns):
    def span(percent):
        each = [percentile(seconds, percent) * 1000 for seconds in turns]
        return f"p{percent} {min(each):.1f} to {max(each):.1f} ms"

    return Row("its single turns", f"{span(50)}, {span(99)}")


def wait_row(measure, seconds):
    p50, p99 = (percentile(seconds, percent) * 1000 for percent in (50, 99))
    return Row(f"{measure} ({len(seconds):,} samples)", f"p50 {p50:.1f} ms, p99 {p99:.1f} ms")
