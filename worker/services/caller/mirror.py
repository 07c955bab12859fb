"""Keeps the ledger in step with the draws topic and the accepted topic.

What goes on either topic is written to Postgres first. If a restore loses any of it, it is copied
back from Kafka before a partition is taken over, and before any step of a draw.
"""

import contextlib
from collections.abc import Collection, Sequence

from worker.core.events.answers import Acceptance
from worker.services.registry import restore_games
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.draw_topics import records_in, tickets_in
from worker.stores.kafka.publisher import Publisher
from worker.stores.kafka.records import Batch
from worker.stores.ledger import draws as store
from worker.stores.ledger.tickets import note_acknowledged
from worker.stores.mirror import DRAWS, TICKETS
from worker.stores.postgres.database import Database, Transaction


async def catch_up(cluster: Cluster, database: Database, *, fenced: Collection[int] = ()) -> str:
    """Copies what is new on the two topics into the ledger. Returns the database's incarnation."""
    # Find the tickets' end first, so that every ticket up to it has its draw among the records.
    tickets = await TICKETS.follow(cluster, database, fenced=fenced)
    records = await DRAWS.follow(cluster, database)
    if not records.is_empty:
        await restore_games(cluster, database)  # a draw's game is published before the draw
    await records.copy(_take_records)
    await tickets.copy(_take_tickets)
    return tickets.incarnation


async def _take_records(tx: Transaction, batch: Batch) -> None:
    await store.take_lock(tx)
    await store.note_published(tx, records_in(batch))


async def _take_tickets(tx: Transaction, batch: Batch) -> None:
    await store.take_lock(tx)
    await note_acknowledged(tx, await still_waiting(tx, tickets_in(batch)))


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
                await store.take_lock(tx)
                await store.note_published(tx, records)


async def still_waiting(tx: Transaction, tickets: Sequence[Acceptance]) -> list[Acceptance]:
    """Keeps the tickets whose draws are unfinished."""
    unfinished = {draw.draw_id for draw in await store.unfinished(tx)}
    return [ticket for ticket in tickets if ticket.draw_id in unfinished]
