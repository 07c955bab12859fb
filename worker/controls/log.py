"""Keeps the ledger's copy of the operators' log and the log topic the same.

An entry is written to Postgres with the change that it records, and then copied to Kafka. Entries
never change and carry their own order, so each side simply takes what it lacks from the other. A
worker does that before it takes a partition over, which it must after any restore. So no bet is
decided on a database that has forgotten a control.
"""

import contextlib

import msgspec

from worker.broker.cluster import Cluster
from worker.broker.publisher import Publisher
from worker.events.log_entry import LogEntry
from worker.ledger import operator_log as store
from worker.ledger.acknowledgements import restore_acknowledgements
from worker.ledger.database import Database

_decode = msgspec.json.Decoder(LogEntry).decode


async def read_log(cluster: Cluster, database: Database) -> list[LogEntry]:
    """Every entry of either copy, the oldest first. It changes nothing."""
    published, stored = await _both_copies(cluster, database)
    return sorted((published | stored).values(), key=lambda entry: (entry.at, entry.id))


async def restore_log(cluster: Cluster, database: Database) -> list[LogEntry]:
    """Gives the ledger the entries that it lacks. Returns those that Kafka lacks."""
    published, stored = await _both_copies(cluster, database)
    if missing := [entry for name, entry in published.items() if name not in stored]:
        async with database.transaction() as tx:
            await restore_acknowledgements(tx, missing)
            await store.add_entries(tx, missing)
    return [entry for name, entry in stored.items() if name not in published]


async def sync_log(cluster: Cluster, database: Database) -> None:
    """Returns once both copies have every entry that either had."""
    if unpublished := await restore_log(cluster, database):
        kafka = cluster.settings
        async with contextlib.aclosing(Publisher(kafka, kafka.topics.log)) as publisher:
            await publisher.publish((e.id, msgspec.json.encode(e)) for e in unpublished)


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


async def _both_copies(
    cluster: Cluster, database: Database
) -> tuple[dict[str, LogEntry], dict[str, LogEntry]]:
    """Kafka's entries and the ledger's, by id. Holds if the two differ on one."""
    published = await _published(cluster)
    async with database.transaction() as tx:
        stored = {entry.id: entry for entry in await store.read_entries(tx)}
    for name, entry in stored.items():
        if published.get(name, entry) != entry:
            raise store.log_altered(name)
    return published, stored


async def _published(cluster: Cluster) -> dict[str, LogEntry]:
    entries = {}
    async for value in cluster.read_values(cluster.settings.topics.log):
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):  # not one of ours
            entry = _decode(value)
            entries[entry.id] = entry
    return entries
