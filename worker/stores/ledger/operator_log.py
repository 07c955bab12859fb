"""The ledger's copy of the operators' log, and the controls that it adds up to."""

import uuid
from collections.abc import AsyncIterator, Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple, NewType

import msgspec

from worker.core.events.log_entry import Author, Change, LogEntry, log_altered
from worker.core.settlement.controls import CONTROL_ACTIONS, Controls
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

Logged = NewType("Logged", Transaction)
"""A transaction that `logged` has opened, so that what it writes to the log reaches Kafka."""

_SQL = load_queries(__name__)
_PAGE = 500
_BEFORE_ALL = -(2**63)
_decode = msgspec.json.Decoder(LogEntry).decode


async def take_lock(tx: Transaction) -> None:
    """Locks the log, so that no other transaction can add an entry until `tx` ends."""
    await tx.execute(_SQL["take_lock"])


async def write_entry(tx: Logged, author: Author, change: Change) -> LogEntry:
    """Logs a change in the transaction that makes it, so that neither happens without the other."""
    await take_lock(tx)
    stamp = str(uuid.uuid4()), await tx.fetchval(_SQL["next_time"])
    fields = (*msgspec.structs.astuple(author), *msgspec.structs.astuple(change))
    await add_entries(tx, [entry := LogEntry(*stamp, *fields)])
    await queue(tx, [entry.id])
    return entry


async def add_entries(tx: Transaction, entries: Iterable[LogEntry]) -> None:
    """Adds entries, skipping any that the ledger already has."""
    await take_lock(tx)
    rows = [
        (e.id, e.at, e.by, e.reason, e.action, _json(e.subject), _json(e.before), _json(e.after))
        for e in entries
    ]
    await tx.executemany(_SQL["add"], rows)


async def replace_entry(tx: Transaction, entry: LogEntry) -> None:
    """Overwrites an entry. Only an erasure may do this."""
    parts = map(_json, (entry.subject, entry.before, entry.after))
    await tx.execute(_SQL["replace"], entry.id, entry.reason, *parts)
    await queue(tx, [entry.id])


async def queue(tx: Transaction, ids: Collection[str]) -> None:
    """Notes that the log topic may lack these entries."""
    await tx.execute(_SQL["queue"], list(ids))


async def queue_all(tx: Transaction) -> None:
    await tx.execute(_SQL["queue_all"])


async def unqueue(tx: Transaction, ids: Collection[str]) -> None:
    await tx.execute(_SQL["unqueue"], list(ids))


async def queued(tx: Transaction) -> set[str]:
    return {row[0] for row in await tx.fetch(_SQL["queued"])}


async def any_queued(tx: Transaction) -> bool:
    return bool(await tx.fetchval(_SQL["any_queued"]))


async def written_here(tx: Transaction) -> list[LogEntry]:
    """Reads the entries that `tx` has written."""
    ids = [row[0] for row in await tx.fetch(_SQL["written_here"])]
    return await read_entries(tx, (), also=ids)


async def read_entries(
    tx: Transaction,
    actions: Collection[str] | None = None,
    since: datetime | None = None,
    *,
    also: Collection[str] = (),
) -> list[LogEntry]:
    """Reads the entries with these actions, and `also` those with these ids, the oldest first."""
    if actions is None:
        return in_order([e async for page in pages(tx) for e in page if not since or e.at >= since])
    return list(map(_entry, await tx.fetch(_SQL["entries"], list(actions), since, list(also))))


async def pages(tx: Transaction, after: int = _BEFORE_ALL) -> AsyncIterator[list[LogEntry]]:
    """Reads the entries beyond this serial number, so few at a time that other tasks go on."""
    while rows := await tx.fetch(_SQL["page"], after, _PAGE):
        yield list(map(_entry, rows))
        after = rows[-1]["serial"]


def in_order(entries: Iterable[LogEntry]) -> list[LogEntry]:
    return sorted(entries, key=lambda entry: (entry.at, entry.id))


class Stamp(NamedTuple):
    """The table's rows at one moment."""

    serial: int = 0
    """The last row's."""
    digest: int = 0
    """Changes if any of them is updated, deleted or replaced."""


async def read_stamp(tx: Transaction, earlier: Stamp) -> tuple[Stamp, bool]:
    """Stamps the table, and says whether the rows of the `earlier` stamp are untouched."""
    ((of_earlier, serial, digest),) = await tx.fetch(_SQL["stamp"], earlier.serial)
    return Stamp(serial, int(digest)), of_earlier == earlier.digest


async def read_latest(tx: Transaction, action: str) -> object:
    """A value that changes whenever an entry with this action is added."""
    return await tx.fetchval(_SQL["latest"], action)


async def read_controls(tx: Transaction) -> Controls:
    return Controls.from_log(await read_entries(tx, CONTROL_ACTIONS))


async def read_version(tx: Transaction) -> object:
    """A value that changes whenever an entry is added."""
    return await tx.fetchval(_SQL["version"])


class ControlsCache:
    """Caches the controls, so that a batch needs only one short query while they stay the same."""

    def __init__(self) -> None:
        self._known: tuple[object, Controls] = None, Controls()

    async def for_batch(self, tx: Transaction) -> Controls:
        """Returns the controls in force, and lists `tx` among the `open_batches` until it ends."""
        version = await tx.fetchval(_SQL["version_for_batch"])
        known = self._known
        if version != known[0]:
            self._known = known = version, await read_controls(tx)
        return known[1]


async def open_batches(tx: Transaction) -> set[str]:
    """Names the transactions that have read the controls in order to decide bets."""
    return {row[0] for row in await tx.fetch(_SQL["open_batches"])}


async def end_silent_batches(tx: Transaction, batches: Collection[str]) -> None:
    """Rolls back the batches that are waiting on their worker. Their bets are decided again."""
    await tx.execute(_SQL["end_silent_batches"], list(batches))


def _entry(row: Any) -> LogEntry:
    try:
        return _decode(row[0])
    except msgspec.DecodeError:
        raise log_altered(row[1]) from None


def _json(value: object) -> str | None:
    return None if value is None else msgspec.json.encode(value).decode()
