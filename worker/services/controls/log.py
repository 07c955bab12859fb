"""Keeps the ledger's copy of the operators' log and the log topic the same.

An entry is written to Postgres with the change that it records, and then copied to Kafka. Entries
carry their own order, so each side simply takes what it lacks from the other. A worker does that
before it takes a partition over, which it must after any restore. So no bet is decided on a
database that has forgotten a control. An entry changes only when a player that it names is erased.

Most calls read on from the mirror's mark. Only a `whole` read finds a row that was altered or
deleted below it.
"""

import contextlib
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import NamedTuple

import msgspec

from worker.core.errors import FairsettleError
from worker.core.events.erasure import Erasures
from worker.core.events.log_entry import Action, LogEntry, log_altered
from worker.core.events.mentions import more_erased
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.ledger import operator_log as store
from worker.stores.ledger.acknowledgements import restore_acknowledgements
from worker.stores.mirror import LOG, Unread
from worker.stores.postgres.database import Database, Transaction, retry_races

Begin = Callable[[], AbstractAsyncContextManager[Transaction]]
"""Opens a transaction."""

_decode = msgspec.json.Decoder(LogEntry).decode


class NotOnKafkaError(FairsettleError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            "the change binds every worker, but a restore would lose it until a worker has "
            f"copied it to Kafka: {cause}"
        )


class _Copies(NamedTuple):
    stored: dict[str, LogEntry]
    entries: list[LogEntry]
    """The entries of both copies, oldest first, with erased players taken out."""


async def read_log(
    cluster: Cluster, database: Database, actions: Collection[str] | None = None
) -> list[LogEntry]:
    """Reads the entries that are in the ledger or on Kafka, oldest first. It changes nothing.

    Without `actions` it reads and compares the whole log.
    """
    unread = await LOG.look(cluster, database, whole=actions is None)
    published = await _published(unread)
    async with unread.transaction() as tx:
        entries = (await _compare(tx, published, actions)).entries
    return [entry for entry in entries if actions is None or entry.action in actions]


@contextlib.asynccontextmanager
async def logged(
    cluster: Cluster,
    database: Database,
    begin: Begin | None = None,
    *,
    whole: bool = False,
    despite: tuple[type[FairsettleError], ...] = (),
) -> AsyncIterator[store.Logged]:
    """Opens a transaction on a log that lacks nothing, and ends once Kafka has its entries.

    An error in `despite` does not keep the change from being made. NotOnKafkaError then follows it.
    """
    with contextlib.suppress(*despite):
        await restore_log(cluster, database, whole=whole)
    async with (begin or database.transaction)() as tx:
        yield store.Logged(tx)
        written = await store.written_here(tx)
    try:
        await _publish(cluster, written)
        await sync_log(cluster, database)
    except despite as error:
        raise NotOnKafkaError(error) from None


async def restore_log(cluster: Cluster, database: Database, *, whole: bool = False) -> None:
    """Gives the ledger the entries that it lacks."""
    await retry_races(partial(_restore, cluster, database, whole))


async def sync_log(cluster: Cluster, database: Database, *, whole: bool = False) -> None:
    """Copies entries both ways, so that the ledger and Kafka each have all of them."""
    if not whole:
        await restore_log(cluster, database)
        if not await database.ask(store.any_queued):
            return
    # The queue is not believed: an altered row that was sent would replace the evidence against it.
    if unpublished := await retry_races(partial(_restore, cluster, database, True)):
        await _publish(cluster, unpublished)
        await restore_log(cluster, database)  # an entry leaves the queue when it is read back


async def _restore(cluster: Cluster, database: Database, whole: bool) -> list[LogEntry]:
    """Stores the entries that the ledger lacks. Returns those that it found Kafka to lack."""
    unread = await LOG.follow(cluster, database, whole=whole)
    if unread.is_empty and not whole:
        return []
    published = await _published(unread)
    async with unread.transaction() as tx:
        stored, entries = await _compare(tx, published, None if whole else ())
        if missing := [entry for entry in entries if entry.id not in stored]:
            await restore_acknowledgements(tx, missing)
            await store.add_entries(tx, missing)
        unpublished = [e for e in entries if published.get(e.id, None if whole else e) != e]
        await store.queue(tx, [entry.id for entry in unpublished])
        await store.unqueue(tx, [e.id for e in entries if published.get(e.id) == e])
        # Only a replay may rewrite a row that a restore has brought back unerased. Until then the
        # mark stays, so that every reader finds the erased copy.
        if all(stored.get(entry.id, entry) == entry for entry in entries):
            await unread.mark_as_read(tx)
    return unpublished


async def _compare(
    tx: Transaction, published: dict[str, LogEntry], actions: Collection[str] | None
) -> _Copies:
    """Merges these entries with the ledger's copies of them, and with its entries of `actions`.

    Raises a hold if an entry differs.
    """
    wanted = None if actions is None else [*actions, Action.ERASE]
    stored = {entry.id: entry for entry in await store.read_entries(tx, wanted, also=published)}
    either = published | stored
    erasures, entries = Erasures.from_log(either.values()).all, []
    for own in sorted(either.values(), key=lambda entry: (entry.at, entry.id)):
        if (entry := more_erased(own, published.get(own.id, own), erasures)) is None:
            raise log_altered(own.id)
        entries.append(entry)
    return _Copies(stored, entries)


async def _published(unread: Unread) -> dict[str, LogEntry]:
    entries = {}
    for value in await unread.values():
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):  # not one of ours
            entry = _decode(value)
            entries[entry.id] = entry
    return entries


async def _publish(cluster: Cluster, entries: Collection[LogEntry]) -> None:
    kafka = cluster.settings
    async with contextlib.aclosing(Publisher(kafka, kafka.topics.log)) as publisher:
        # Without its erasure, a rewritten entry would look altered.
        erasures = [entry for entry in entries if entry.action == Action.ERASE]
        others = [entry for entry in entries if entry.action != Action.ERASE]
        for some in filter(None, (erasures, others)):
            await publisher.publish((e.id, msgspec.json.encode(e)) for e in some)
