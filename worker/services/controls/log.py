"""Keeps the ledger's copy of the operators' log and the log topic the same.

An entry is written to Postgres with the change that it records, and then copied to Kafka. Entries
carry their own order, so each side simply takes what it lacks from the other. A worker does that
before it takes a partition over, which it must after any restore. So no bet is decided on a
database that has forgotten a control. An entry changes only when a player that it names is erased.
"""

import contextlib
from typing import NamedTuple

import msgspec

from worker.core.events.erasure import Erasures
from worker.core.events.log_entry import Action, LogEntry
from worker.core.events.mentions import more_erased
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.ledger import operator_log as store
from worker.stores.ledger.acknowledgements import restore_acknowledgements
from worker.stores.postgres.database import Database

_decode = msgspec.json.Decoder(LogEntry).decode


class _Copies(NamedTuple):
    entries: list[LogEntry]
    """The entries of both copies, oldest first, with erased players taken out."""
    not_stored: list[LogEntry]
    not_published: list[LogEntry]


async def read_log(cluster: Cluster, database: Database) -> list[LogEntry]:
    """Reads every entry that is in the ledger or on Kafka, oldest first. It changes nothing."""
    return (await _both_copies(cluster, database)).entries


async def restore_log(cluster: Cluster, database: Database) -> list[LogEntry]:
    """Gives the ledger the entries that it lacks. Returns those that Kafka lacks."""
    copies = await _both_copies(cluster, database)
    if copies.not_stored:
        async with database.transaction() as tx:
            await restore_acknowledgements(tx, copies.not_stored)
            await store.add_entries(tx, copies.not_stored)
    return copies.not_published


async def sync_log(cluster: Cluster, database: Database) -> None:
    """Copies entries both ways, so that the ledger and Kafka each have all of them."""
    if unpublished := await restore_log(cluster, database):
        kafka = cluster.settings
        async with contextlib.aclosing(Publisher(kafka, kafka.topics.log)) as publisher:
            # Without its erasure, a rewritten entry would look altered.
            erasures = [entry for entry in unpublished if entry.action == Action.ERASE]
            others = [entry for entry in unpublished if entry.action != Action.ERASE]
            for entries in filter(None, (erasures, others)):
                await publisher.publish((e.id, msgspec.json.encode(e)) for e in entries)


class LogKeeper:
    """Syncs the log for a running worker, which reads it only after either copy has changed."""

    def __init__(self, cluster: Cluster, database: Database) -> None:
        self._cluster = cluster
        self._database = database
        self._synced: object = None

    async def sync(self) -> None:
        name = self._cluster.settings.topics.log
        topic = await self._cluster.topic(name)
        bounds = await self._cluster.all_bounds(name, topic.partitions)
        state = topic.id, bounds, await self._database.ask(store.read_version)
        if state != self._synced:
            await sync_log(self._cluster, self._database)
            self._synced = state


async def _both_copies(cluster: Cluster, database: Database) -> _Copies:
    """Compares Kafka's entries with the ledger's. Raises a hold if an entry differs."""
    published = await _published(cluster)
    async with database.transaction() as tx:
        stored = {entry.id: entry for entry in await store.read_entries(tx)}
    either = published | stored
    erasures, entries = Erasures.from_log(either.values()).all, []
    for own in sorted(either.values(), key=lambda entry: (entry.at, entry.id)):
        if (entry := more_erased(own, published.get(own.id, own), erasures)) is None:
            raise store.log_altered(own.id)
        entries.append(entry)
    return _Copies(
        entries,
        [entry for entry in entries if entry.id not in stored],
        [entry for entry in entries if published.get(entry.id) != entry],
    )


async def _published(cluster: Cluster) -> dict[str, LogEntry]:
    entries = {}
    async for value in cluster.read_values(cluster.settings.topics.log):
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):  # not one of ours
            entry = _decode(value)
            entries[entry.id] = entry
    return entries
