"""The events that the archive holds: as the ledger lists its files, or as a reader finds them."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterator
from typing import TYPE_CHECKING

from worker.core.errors import FairsettleError
from worker.stores.archive.access import Archive, ArchiveError, DamagedFileError
from worker.stores.ledger.held import Page, Period, Unreadable
from worker.stores.ledger.segments import File, Segment, read_manifest, read_place, read_segments
from worker.stores.postgres.database import Transaction

if TYPE_CHECKING:
    from worker.stores.archive.store import Store

Pages = Iterator[tuple[str, Page]]
"""Each with the path of its file."""


async def catalogued_pages(archive: Archive, tx: Transaction) -> AsyncIterator[Page]:
    for file in (file for segment in await read_segments(tx) for file in segment.files):
        pages = (await archive.open(tx)).pages_of(file.path, file.sha256)
        while (events := await asyncio.to_thread(next, pages, None)) is not None:
            yield [*events]


async def found_pages(
    archive: Archive, tx: Transaction, period: Period | None, logged: Collection[Segment]
) -> AsyncIterator[tuple[str, Page]]:
    """Reads what the archive's own manifests list for the period, whatever their checksums.

    `logged` are the manifests on Kafka. A run may have written one and not yet catalogued it.
    """
    if await read_place(tx) is None:
        return
    store, catalogued = await archive.open(tx), await read_segments(tx)
    wanted = set(await read_segments(tx, *period) if period else catalogued)
    pages = _found(store, {each.name: each for each in catalogued}, wanted, period, logged)
    while page := await asyncio.to_thread(next, pages, None):
        yield page


def _found(
    store: "Store",
    catalogued: dict[str, Segment],
    wanted: set[Segment],
    period: Period | None,
    logged: Collection[Segment],
) -> Pages:
    files = {each.name: [f for f in each.files if _overlaps(f, period)] for each in wanted}
    listed = (p for p in store.paths() if p.startswith("manifests/") and p.endswith(".json"))
    others = sorted(set(listed) - {each.manifest_path for each in catalogued.values()})
    for path in (*sorted(each.manifest_path for each in wanted), *others):
        try:
            found = read_manifest(store.read(path))
        except FairsettleError as error:
            if isinstance(error, ArchiveError) and not isinstance(error, DamagedFileError):
                raise
            yield path, [Unreadable(str(error))]
            continue
        own = catalogued.get(found.name)
        is_superseded = own is not None and found.revision < own.revision
        is_harmless = path in others and (is_superseded or found in logged)
        if path != found.manifest_path or not (found == own or is_harmless):
            yield path, [Unreadable("it is not a manifest that the ledger has")]
            files[found.name] = list(found.files)
    for name in sorted(files):
        for file in files[name]:
            yield from _file_pages(store, file.path)


def _overlaps(file: File, period: Period | None) -> bool:
    return not period or (file.last_at >= period[0] and file.first_at < period[1])


def _file_pages(store: "Store", path: str) -> Pages:
    try:
        for events in store.pages_of(path):
            yield path, [*events]
    except DamagedFileError as error:
        yield path, [Unreadable(str(error))]
    except (ValueError, TypeError, KeyError, AttributeError, ArithmeticError):
        yield path, [Unreadable("a row of it cannot be read")]
