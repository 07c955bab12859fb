"""Reading back what has been announced."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import NamedTuple

import msgspec

from worker.core.events.answers import Adjustment, Event, Source, Verdict, decode_event
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.headers import is_late, traceparent
from worker.stores.kafka.metadata import TopicInfo
from worker.stores.kafka.records import Batch, Message


class Answers(NamedTuple):
    timely: list[Verdict]
    """Sent by a worker, and so in the order of their bets."""
    late: list[Event]
    """Sent by a replay, at any time after."""
    end: int


class Heading(msgspec.Struct, gc=False):
    """As much of an event as says which bet it answers, and whose."""

    type: str
    source: Source
    player_id: str | None = None


_decode_heading = msgspec.json.Decoder(Heading).decode
_FEW_MESSAGES = 20


async def outputs_id(cluster: Cluster) -> str:
    """An id for the pair of output topics, which changes when either is recreated."""
    topics = cluster.settings.topics
    return joint_id(await cluster.topic(topics.payouts), await cluster.topic(topics.rejected))


def joint_id(payouts: TopicInfo, rejected: TopicInfo) -> str:
    return f"{payouts.id}+{rejected.id}"


def event_in(message: Message) -> Event | None:
    """Decodes a message's event. Returns None if it is not one of ours, and so answers no bet."""
    try:
        event: Event = decode_event(message.value or b"")
    except (msgspec.DecodeError, UnicodeError):
        return None
    return event


def heading_in(message: Message) -> Heading | None:
    """Far quicker than `event_in`. Every message that has an event has a heading."""
    try:
        return _decode_heading(message.value or b"")
    except (msgspec.DecodeError, UnicodeError):
        return None


async def read_answers(
    cluster: Cluster,
    topic: str,
    partition: int,
    start: int,
    end: int,
    known: Callable[[Source], bool] | None = None,
) -> AsyncGenerator[Answers]:
    """Reads events, but for timely ones whose bets are `known`. Those are not decoded in full."""
    async for batch in cluster.read(topic, partition, start, end):
        yield answers_in(batch, known)


def answers_in(batch: Batch, known: Callable[[Source], bool] | None = None) -> Answers:
    answers = Answers([], [], batch.end)
    for message in batch.messages:
        if (known and _is_known(message, known)) or (event := event_in(message)) is None:
            continue
        if not isinstance(event, Adjustment) and (trace := traceparent(message.headers)):
            event = msgspec.structs.replace(event, traceparent=trace)
        if is_late(message.headers) or isinstance(event, Adjustment):
            answers.late.append(event)
        else:
            answers.timely.append(event)
    return answers


def _is_known(message: Message, known: Callable[[Source], bool]) -> bool:
    heading = heading_in(message)
    if heading is None or heading.type not in ("payout", "rejection"):
        return False
    return known(heading.source) and not is_late(message.headers)


async def first_timely(
    cluster: Cluster, topic: str, partition: int, start: int, end: int
) -> Source | None:
    """Finds the first event that a worker sent between these offsets, and its bet's place."""
    async with aclosing(cluster.read(topic, partition, start, end, _FEW_MESSAGES)) as batches:
        async for batch in batches:
            if timely := answers_in(batch).timely:
                return timely[0].source
    return None


async def read_events(
    cluster: Cluster, topic: str, partition: int, start: int, end: int
) -> AsyncGenerator[Event]:
    async for answers in read_answers(cluster, topic, partition, start, end):
        for event in (*answers.timely, *answers.late):
            yield event
