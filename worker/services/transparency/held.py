"""The events that the ledger and the archive hold."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING

from worker.core.errors import FairsettleError
from worker.stores.archive.access import Archive, ArchiveError, DamagedFileError
from worker.stores.ledger.held import Page, Period, Unreadable
from worker.stores.ledger.segments import Segment, read_manifest, read_segments
from worker.stores.postgres.database import Transaction

if TYPE_CHECKING:
    from worker.stores.archive.store import Store


async def archived_pages(
    archive: Archive, tx: Transaction, period: Period | None, *, as_found: bool
) -> AsyncIterator[tuple[str, Page]]:
    """Yields pages of the files that overlap the period, each with its file's path.

    With `as_found`, the files are read as the archive's own manifests list them, checksums or not.
    """
    for segment in await read_segments(tx, *period or ()):
        store = await archive.open(tx)
        pages = _as_found(store, segment, period) if as_found else _as_catalogued(store, segment)
        while page := await asyncio.to_thread(next, pages, None):
            yield page


def _as_catalogued(store: "Store", segment: Segment) -> Iterator[tuple[str, Page]]:
    for file in segment.files:
        for events in store.pages_of(file.path, file.sha256):
            yield file.path, [*events]


def _as_found(
    store: "Store", segment: Segment, period: Period | None
) -> Iterator[tuple[str, Page]]:
    manifest = segment.manifest_path
    try:
        if (found := read_manifest(store.read(manifest))) != segment:
            yield manifest, [Unreadable("it is not the manifest that the ledger has")]
            segment, period = found, None
    except FairsettleError as error:
        if isinstance(error, ArchiveError) and not isinstance(error, DamagedFileError):
            raise
        yield manifest, [Unreadable(str(error))]
    for file in segment.files:
        if not period or (file.last_at >= period[0] and file.first_at < period[1]):
            try:
                for events in store.pages_of(file.path):
                    yield file.path, [*events]
            except DamagedFileError as error:
                yield file.path, [Unreadable(str(error))]
            except (ValueError, TypeError, KeyError):
                yield file.path, [Unreadable("a row of it cannot be read")]
