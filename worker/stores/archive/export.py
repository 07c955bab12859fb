"""An export's rows, from the archive and the ledger together, oldest first.

A day of the archive is sorted in a temporary SQLite file, so memory stays flat.
"""

import asyncio
import sqlite3
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import closing
from datetime import date
from operator import itemgetter
from typing import Any

from msgspec import msgpack

from worker.core.events.answers import Adjustment, Event, Payout, metadata_as_text
from worker.core.events.origin import seed_imported
from worker.core.events.seeds import SealedSeed
from worker.stores.archive.access import Archive
from worker.stores.ledger import seeds
from worker.stores.ledger.reconciliation import EXPORT_COLUMNS, Selection, export_pages
from worker.stores.ledger.segments import File, read_segments
from worker.stores.postgres.database import Transaction

Row = Sequence[Any]
"""The values of EXPORT_COLUMNS, in that order."""

_ORDER = ("decided_at", "source_partition", "source_epoch", "source_offset")
_order_of = itemgetter(*map(EXPORT_COLUMNS.index, _ORDER))


async def export_rows(
    archive: Archive, tx: Transaction, selection: Selection
) -> AsyncIterator[Row]:
    """Merges the archive's rows with the ledger's, oldest first. `tx` must be a snapshot."""
    archived = _archived_rows(archive, tx, selection)
    waiting = await anext(archived, None)
    async for page in export_pages(tx, selection):
        for row in map(tuple, page):
            while waiting and _order_of(waiting) < _order_of(row):
                yield waiting
                waiting = await anext(archived, None)
            yield row
    while waiting:
        yield waiting
        waiting = await anext(archived, None)


async def _archived_rows(
    archive: Archive, tx: Transaction, selection: Selection
) -> AsyncIterator[Row]:
    days: defaultdict[date, list[File]] = defaultdict(list)
    for segment in await read_segments(tx, selection.since, selection.until):
        for file in segment.files:
            if file.last_at >= selection.since and file.first_at < selection.until:
                days[file.first_at.date()].append(file)
    for _, files in sorted(days.items()):
        store = await archive.open(tx)
        with closing(sqlite3.connect("")) as spool:
            spool.execute("CREATE TABLE rows (at, part, epoch, position, sequence, body)")
            for file in files:
                contents = (await asyncio.to_thread(store.contents, [file])).select(selection)
                _spool(spool, contents.all_adjustments(), {})
                for page in contents.pages():
                    named = {v.server_seed_hash for v in page}
                    _spool(spool, page, await seeds.find(tx, filter(None, named)))
            for *_, body in spool.execute("SELECT * FROM rows ORDER BY 1, 2, 3, 4, 5"):
                yield msgpack.decode(body)


def _spool(
    spool: sqlite3.Connection, events: Iterable[Event], known: Mapping[str, SealedSeed]
) -> None:
    entries = []
    for event in events:
        at, *place = _order_of(row := _row(event, known))
        sequence = event.sequence if isinstance(event, Adjustment) else 0
        entries.append(
            (at.isoformat(timespec="microseconds"), *place, sequence, msgpack.encode(row))
        )
    spool.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?)", entries)


def _row(event: Event, known_seeds: Mapping[str, SealedSeed]) -> Row:
    """Builds the same row for an event as the ledger's export query would."""
    values = {name: getattr(event, name, None) for name in EXPORT_COLUMNS}
    source = event.source
    values |= {
        "funding": event.funding or "cash",
        "refund": False,
        "metadata": metadata_as_text(event.metadata),
        **dict(zip(_ORDER[1:], (source.partition, source.epoch, source.offset), strict=True)),
    }
    if not isinstance(event, Adjustment):
        values["seed_imported"] = seed_imported(event, known_seeds)
    if isinstance(event, Payout):
        values |= {"type": "payout", "decided_at": event.settled_at}
        values["picks"] = " ".join(map(str, event.picks)) if event.picks else None
    elif isinstance(event, Adjustment):
        values |= {"type": "adjustment", "decided_at": event.adjusted_at}
    else:
        values |= {"type": "rejection", "decided_at": event.rejected_at, "refund": event.refund}
        values["amount_minor"] = event.stake_minor if event.refund else "0"
        if event.server_seed_hash not in known_seeds:  # it may be a secret, in the wrong field
            values["server_seed_hash"] = None
    return list(values.values())
