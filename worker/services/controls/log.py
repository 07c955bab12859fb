"""Keeps the ledger's copy of the operators' log and the log topic the same.

An entry is written to Postgres with the change that it records, and then copied to Kafka. Entries
carry their own order, so each side simply takes what it lacks from the other. A worker does that
before it takes a partition over, which it must after any restore. So no bet is decided on a
database that has forgotten a control. An entry changes only when a player that it names is erased.

Most calls read on from the mirror's mark. Only a `whole` read finds a row that was altered or
deleted below it. A worker's `Audit` finds the same, without reading everything each time.
"""

import contextlib
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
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
    """One entry, as each side has it."""

    stored: LogEntry | None
    published: LogEntry | None
    entry: LogEntry
    """The copy that counts, with erased players taken out."""


async def read_log(
    cluster: Cluster, database: Database, actions: Collection[str] | None = None
) -> list[LogEntry]:
    """Reads the entries that are in the ledger or on Kafka, oldest first. It changes nothing.

    Without `actions` it reads and compares the whole log.
    """
    entries = await _read(await LOG.look(cluster, database, whole=actions is None), actions)
    return [entry for entry in entries if actions is None or entry.action in actions]


async def read_published(cluster: Cluster, database: Database) -> list[LogEntry]:
    """Reads the entries that are on Kafka, whatever the ledger has."""
    published = await _published(await LOG.look(cluster, database, whole=True))
    return list(map(_decode, published.values()))


async def read_unread(cluster: Cluster, database: Database) -> list[LogEntry]:
    """Reads the entries that the ledger may lack. It changes nothing."""
    return await _read(await LOG.look(cluster, database), ())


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


class Audit:
    """Syncs the whole log again and again, at a cost that follows what is new.

    It remembers how far both sides were last found to agree. If no row up to there has been touched
    and both have since gained the same entries, they still agree. Otherwise it reads everything.
    What it remembers stays in memory, where whoever alters a row cannot alter it too.
    """

    def __init__(self) -> None:
        self._agreed: tuple[store.Stamp, Unread] | None = None

    async def sync(self, cluster: Cluster, database: Database) -> None:
        await sync_log(cluster, database)
        agreed, self._agreed = self._agreed, None
        stamping = partial(store.read_stamp, earlier=agreed[0] if agreed else store.Stamp())
        stamp, is_untouched = await database.ask(stamping)
        topic = await LOG.look(cluster, database, whole=True)
        if not (agreed and is_untouched and await _gained_the_same(topic, *agreed)):
            await sync_log(cluster, database, whole=True)
            if (await database.ask(stamping))[0] != stamp:
                return  # the stamp lacks rows that the topic had already
        self._agreed = stamp, topic


async def _gained_the_same(topic: Unread, stamp: store.Stamp, earlier: Unread) -> bool:
    if topic.lost or (topic.incarnation, topic.fresh) != (earlier.incarnation, earlier.fresh):
        return False
    spans = {p: range(earlier.spans[p].stop, span.stop) for p, span in topic.spans.items()}
    if any(span.start > span.stop for span in spans.values()):
        return False
    values = await replace(topic, spans=spans).values()
    async with topic.transaction() as tx:
        added = [entry async for page in store.pages(tx, stamp.serial) for entry in page]
    published = [entry for entry in map(_entry_in, values) if entry]
    return len(published) == len(values) and store.in_order(published) == store.in_order(added)


async def _read(unread: Unread, actions: Collection[str] | None) -> list[LogEntry]:
    published = await _published(unread)
    async with unread.transaction() as tx:
        return store.in_order([each.entry async for each in _compare(tx, published, actions)])


async def _restore(cluster: Cluster, database: Database, whole: bool) -> list[LogEntry]:
    """Stores the entries that the ledger lacks. Returns those that it found Kafka to lack."""
    unread = await LOG.follow(cluster, database, whole=whole)
    if unread.is_empty and not whole:
        return []
    records = await _published(unread)
    missing, unpublished, on_kafka, is_current = [], [], [], True
    async with unread.transaction() as tx:
        async for stored, published, entry in _compare(tx, records, None if whole else ()):
            if stored is None:
                missing.append(entry)
            elif stored != entry:
                is_current = False
            if published == entry:
                on_kafka.append(entry.id)
            else:
                unpublished.append(entry)
        if missing := store.in_order(missing):
            await restore_acknowledgements(tx, missing)
            await store.add_entries(tx, missing)
        await store.queue(tx, [entry.id for entry in unpublished])
        await store.unqueue(tx, (await store.queued(tx)).intersection(on_kafka))
        # Only a replay may rewrite a row that a restore has brought back unerased. Until then the
        # mark stays, so that every reader finds the erased copy.
        if is_current:
            await unread.mark_as_read(tx)
    return store.in_order(unpublished)


async def _compare(
    tx: Transaction, records: dict[str, bytes], actions: Collection[str] | None
) -> AsyncIterator[_Copies]:
    """Pairs these records with the ledger's copies, and adds its other entries of `actions`.

    It raises a hold if an entry differs. It keeps only such entries in memory, and reads the
    erasures only if there is one.
    """
    unpaired, differing, new_erasures = dict(records), [], []
    async for page in _stored(tx, actions, records):
        for own in page:
            record = unpaired.pop(own.id, None)
            if (copy := _decode(record) if record else None) and copy != own:
                differing.append((own, copy))
            else:
                yield _Copies(own, copy, own)
    for copy in map(_decode, unpaired.values()):
        if copy.action == Action.ERASE:
            new_erasures.append(copy)
        yield _Copies(None, copy, copy)
    if differing:
        erasures = Erasures.from_log(await store.read_entries(tx, [Action.ERASE]) + new_erasures)
        for own, copy in differing:
            if (entry := more_erased(own, copy, erasures.all)) is None:
                raise log_altered(own.id)
            yield _Copies(own, copy, entry)


async def _stored(
    tx: Transaction, actions: Collection[str] | None, ids: Collection[str]
) -> AsyncIterator[list[LogEntry]]:
    if actions is None:
        async for page in store.pages(tx):
            yield page
    else:
        yield await store.read_entries(tx, actions, also=ids)


async def _published(unread: Unread) -> dict[str, bytes]:
    """Reads each entry's latest record, by the entry's id. A record is smaller than its entry."""
    return {
        entry.id: value
        async for _, batch in unread.batches()
        for message in batch.messages
        if (entry := _entry_in(value := message.value or b""))
    }


def _entry_in(value: bytes) -> LogEntry | None:
    try:
        return _decode(value)
    except (msgspec.DecodeError, UnicodeError):  # not one of ours
        return None


async def _publish(cluster: Cluster, entries: Collection[LogEntry]) -> None:
    kafka = cluster.settings
    async with contextlib.aclosing(Publisher(kafka, kafka.topics.log)) as publisher:
        # Without its erasure, a rewritten entry would look altered.
        erasures = [entry for entry in entries if entry.action == Action.ERASE]
        others = [entry for entry in entries if entry.action != Action.ERASE]
        for some in filter(None, (erasures, others)):
            await publisher.publish((e.id, msgspec.json.encode(e)) for e in some)
