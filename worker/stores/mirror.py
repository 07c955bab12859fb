"""Keeps a table and a topic the same, by reading the topic on from a mark.

A change goes to Postgres first, queued there for the topic. The mark says how far the table is
known to have the topic's records. It lives beside the table, so a restore takes both back, and the
next reader meets just the records that were lost. If instead the topic has lost records, the whole
table is queued again.

What a record means, and whether it is believed, is up to each mirror's service.
"""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from dataclasses import dataclass

from worker.stores.kafka.cluster import Bounds, Cluster
from worker.stores.kafka.records import Batch
from worker.stores.ledger import draws, operator_log, seeds
from worker.stores.ledger.marks import require_incarnation
from worker.stores.ledger.topic_marks import TopicMark, read_topic_marks, save_topic_mark
from worker.stores.postgres.database import Database, Transaction


@dataclass(frozen=True)
class Mirror:
    name: str
    """What `topic_marks` calls it."""
    role: str
    """Its topic, as an attribute of `Topics`."""
    queue_all: Callable[[Transaction], Awaitable[None]] | None = None
    """Queues the whole table for the topic. None if this mirror has no queue."""
    expires: bool = False
    """Whether the topic deletes old records by design."""

    async def look(
        self,
        cluster: Cluster,
        database: Database,
        *,
        whole: bool = False,
        fenced: Collection[int] = (),
    ) -> "Unread":
        """Finds what the topic has beyond the marks, or with `whole`, all of it. Changes nothing.

        A span stops at the first open transaction. On the `fenced` partitions it runs to the very
        end, so reading it waits for a commit that is under way.
        """
        name = getattr(cluster.settings.topics, self.role)
        topic = await cluster.topic(name)
        # The marks come first: one that moved after the bounds were read would seem to be too far.
        incarnation, marks = await database.ask(
            lambda tx: read_topic_marks(tx, self.name, topic.id)
        )
        found = await cluster.all_bounds(name, topic.partitions)
        lost = [p for p, bounds in found.items() if not self._still_holds(marks.get(p), bounds)]
        spans = {}
        for p, bounds in found.items():
            start = bounds.start if whole or p in lost else max(bounds.start, marks[p].position)
            spans[p] = range(start, bounds.end if p in fenced else bounds.stable)
        fresh = {p: TopicMark(topic.id, each.start, each.start) for p, each in found.items()}
        return Unread(self, cluster, database, incarnation, name, spans, fresh, lost)

    async def follow(
        self,
        cluster: Cluster,
        database: Database,
        *,
        whole: bool = False,
        fenced: Collection[int] = (),
    ) -> "Unread":
        """Like `look`, but if the topic may have lost records, queues the table and starts over."""
        unread = await self.look(cluster, database, whole=whole, fenced=fenced)
        if unread.lost:
            async with unread.transaction() as tx:
                if self.queue_all:
                    await self.queue_all(tx)
                for partition in unread.lost:
                    await save_topic_mark(tx, self.name, partition, unread.fresh[partition])
        return unread

    def _still_holds(self, mark: TopicMark | None, bounds: Bounds) -> bool:
        """Whether a partition has all that it had. With no mark on this topic, nothing says so."""
        if mark is None or mark.position > bounds.end:
            return False
        return self.expires or bounds.start <= mark.start


@dataclass(frozen=True)
class Unread:
    """The records that a mirror has yet to read."""

    mirror: Mirror
    cluster: Cluster
    database: Database
    incarnation: str
    topic: str
    spans: dict[int, range]
    fresh: dict[int, TopicMark]
    """Each partition's mark as it would be with nothing read."""
    lost: list[int]
    """The partitions that may have been recreated or truncated."""

    @property
    def is_empty(self) -> bool:
        return not any(self.spans.values())

    async def batches(self) -> AsyncIterator[tuple[int, Batch]]:
        for partition, span in self.spans.items():
            async for batch in self.cluster.read(self.topic, partition, span.start, span.stop):
                yield partition, batch

    async def values(self) -> list[bytes]:
        """Reads every record's value. A tombstone's is empty."""
        return [m.value or b"" async for _, batch in self.batches() for m in batch.messages]

    @contextlib.asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        """Opens a transaction, or raises if the marks were read from another database."""
        async with self.database.transaction() as tx:
            await require_incarnation(tx, self.incarnation)
            yield tx

    async def copy(self, take: Callable[[Transaction, Batch], Awaitable[None]]) -> None:
        """Hands each batch to `take`, and moves the mark past it in the same transaction."""
        async for partition, batch in self.batches():
            async with self.transaction() as tx:
                await take(tx, batch)
                await self._move(tx, partition, batch.end)

    async def mark_as_read(self, tx: Transaction) -> None:
        for partition, span in self.spans.items():
            await self._move(tx, partition, span.stop)

    async def _move(self, tx: Transaction, partition: int, position: int) -> None:
        mark = self.fresh[partition]._replace(position=position)
        await save_topic_mark(tx, self.mirror.name, partition, mark)


LOG = Mirror("log", "log", operator_log.queue_all)
DRAWS = Mirror("draws", "draws", draws.queue_all)
TICKETS = Mirror("accepted", "accepted", expires=True)
GAMES = Mirror("games", "games")
SCHEMAS = Mirror("schemas", "schemas")
SEEDS = Mirror("seeds", "seeds", seeds.queue_all)
REVEAL_PROOFS = Mirror("reveal proofs", "seeds")


async def start_marks(cluster: Cluster, database: Database) -> None:
    """Gives a new database its marks, while its tables are empty and nothing needs queueing."""
    for mirror in (LOG, DRAWS, SEEDS):
        await mirror.follow(cluster, database)
