"""Keeps the ledger in step with the draws topic and the accepted topic.

What goes on either topic is written to Postgres first. If a restore loses any of it, it is copied
back from Kafka before a partition is taken over, and before any step of a draw.
"""

import contextlib
from collections.abc import AsyncIterator, Collection, Sequence
from typing import NamedTuple

from worker.core.errors import UnavailableError
from worker.core.events.answers import Acceptance
from worker.services.registry import restore_games
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.draw_topics import records_in, tickets_in
from worker.stores.kafka.publisher import Publisher
from worker.stores.kafka.records import Batch
from worker.stores.ledger import draws as store
from worker.stores.ledger.marks import read_incarnation
from worker.stores.ledger.tickets import note_acknowledged
from worker.stores.postgres.database import Database, Transaction


class Unread(NamedTuple):
    """What one of the two topics has beyond the ledger's marks."""

    role: store.Topic
    name: str
    topic_id: str
    spans: dict[int, tuple[int, int]]

    async def batches(self, cluster: Cluster) -> AsyncIterator[tuple[int, Batch]]:
        for partition, (start, end) in self.spans.items():
            async for batch in cluster.read(self.name, partition, start, end):
                yield partition, batch


async def find_unread(
    cluster: Cluster,
    database: Database,
    role: store.Topic,
    *,
    whole: bool = False,
    fenced: Collection[int] = (),
) -> Unread:
    """Finds the offsets of a topic that the ledger has not read, or with `whole`, all of them.

    A range stops at the first open transaction. On the `fenced` partitions it runs to the very end,
    so reading it waits for a commit that is under way.
    """
    name = getattr(cluster.settings.topics, role)
    topic = await cluster.topic(name)
    async with database.transaction() as tx:
        marks = {} if whole else await store.read_marks(tx, role, topic.id)
    spans = {}
    for partition, bounds in (await cluster.all_bounds(name, topic.partitions)).items():
        mark = marks.get(partition, 0)
        start = mark if bounds.start <= mark <= bounds.end else bounds.start
        spans[partition] = start, bounds.end if partition in fenced else bounds.stable
    return Unread(role, name, topic.id, spans)


async def catch_up(cluster: Cluster, database: Database, *, fenced: Collection[int] = ()) -> str:
    """Copies what is new on the two topics into the ledger. Returns the database's incarnation."""
    incarnation = await database.ask(read_incarnation)
    # Find the tickets' end first, so that every ticket up to it has its draw among the records.
    tickets = await find_unread(cluster, database, "accepted", fenced=fenced)
    records = await find_unread(cluster, database, "draws")
    if any(start < end for start, end in records.spans.values()):
        await restore_games(cluster, database)  # a draw's game is published before the draw
    async with database.transaction() as tx:
        await store.leave_old_topic(tx, records.topic_id)
    for unread in (records, tickets):
        async for partition, batch in unread.batches(cluster):
            async with database.transaction() as tx:
                await store.take_turn(tx)
                await require_incarnation(tx, incarnation)
                if unread is records:
                    await store.note_published(tx, records_in(batch))
                else:
                    await note_acknowledged(tx, await still_waiting(tx, tickets_in(batch)))
                await store.set_mark(tx, unread.role, partition, unread.topic_id, batch.end)
    return incarnation


async def publish(cluster: Cluster, database: Database) -> None:
    """Publishes the ledger's queued draw records, and returns once the topic has them all."""
    kafka = cluster.settings
    async with contextlib.aclosing(Publisher(kafka, kafka.topics.draws)) as publisher:
        while True:
            async with database.transaction() as tx:
                records = await store.unpublished(tx)
            if not records:
                return
            await publisher.publish((key, value.encode()) for key, value in records.items())
            async with database.transaction() as tx:
                await store.take_turn(tx)
                await store.note_published(tx, records)


async def still_waiting(tx: Transaction, tickets: Sequence[Acceptance]) -> list[Acceptance]:
    """Keeps the tickets whose draws are unfinished."""
    unfinished = {draw.draw_id for draw in await store.unfinished(tx)}
    return [ticket for ticket in tickets if ticket.draw_id in unfinished]


async def require_incarnation(tx: Transaction, incarnation: str) -> None:
    if await read_incarnation(tx) != incarnation:
        raise UnavailableError("the database has been restarted or replaced; try again")
