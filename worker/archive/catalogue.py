"""Keeps the ledger's catalogue and the archive's manifests the same.

A segment's files are written first. One transaction then catalogues it and deletes its rows, and
its manifest is written last. So a kill leaves one of two things: files that nothing lists, which
are deleted later, or a segment with no manifest yet, which the next run writes. A manifest that the
ledger lacks means that the database was restored or lost.
"""

import asyncio
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, NamedTuple

from worker.archive.access import ArchiveError, DamagedFileError
from worker.archive.intake import take_in
from worker.events.answers import Source
from worker.events.log_entry import Action
from worker.games.catalog import Game
from worker.ledger import segments as store
from worker.ledger.database import Transaction
from worker.ledger.operator_log import read_entries
from worker.ledger.segments import Segment, read_manifest, segment_name

if TYPE_CHECKING:
    from worker.archive.store import Store

ID_PATH = "archive-id"
_NAME = r"(?P<name>p(?P<partition>\d+)-e\d+-\d+)"
_MANIFEST = re.compile(rf"manifests/{_NAME}-r(?P<revision>\d+)\.json")
_OURS = re.compile(
    rf"(manifests|(verdicts|adjustments)/day=[\d-]+)/{_NAME}-\w+\.(json|parquet)(\.partial)?"
)

Begin = Callable[[], AbstractAsyncContextManager[Transaction]]
"""Opens a transaction, and raises if a later run has taken over."""


class Survey(NamedTuple):
    unknown: list[str]
    """Manifests that the catalogue lacks, in order. Some may be later revisions."""
    unpublished: list[Segment]
    orphans: list[str]
    """Files that killed runs have left, or that an erasure has replaced."""
    unexplained: list[str]
    """Files beyond the catalogue's last segment. Their manifests may have been lost."""


def manifest_path(segment: Segment) -> str:
    return f"manifests/{segment.name}-r{segment.revision}.json"


def survey(paths: Sequence[str], segments: Sequence[Segment]) -> Survey:
    """Compares the archive's files with the catalogue. `segments` are in order."""
    revisions = {segment.name: segment.revision for segment in segments}
    latest: dict[str, tuple[int, str]] = {}
    for match in filter(None, map(_MANIFEST.fullmatch, paths)):
        if (revision := int(match["revision"])) > revisions.get(match["name"], 0):
            latest[match["name"]] = max(latest.get(match["name"], (0, "")), (revision, match[0]))

    present, ends = set(paths), {segment.end.partition: segment.end for segment in segments}
    listed = {file.path for s in segments for file in s.files} | set(map(manifest_path, segments))
    found = Survey([path for _, (_, path) in sorted(latest.items())], [], [], [])
    found.unpublished.extend(s for s in segments if manifest_path(s) not in present)
    for match in filter(None, map(_OURS.fullmatch, sorted(present - listed))):
        partition = int(match["partition"])
        next_name = segment_name(ends.get(partition, Source(partition, 0)))
        if match["name"] <= next_name:
            found.orphans.append(match[0])
        else:
            found.unexplained.append(match[0])
    return found


async def look(archive: "Store", begin: Begin) -> Survey:
    # List the files before reading the catalogue, so that a file written by a later run cannot be
    # taken for an orphan.
    paths = await asyncio.to_thread(archive.paths)
    async with begin() as tx:
        return survey(paths, await store.read_segments(tx))


async def require_id(archive: "Store", archive_id: str) -> None:
    """Raises unless this is the installation's own archive, not another's or an empty place."""
    try:
        found = (await asyncio.to_thread(archive.read, ID_PATH)).decode(errors="replace").strip()
    except DamagedFileError:
        found = None
    if found != archive_id:
        raise ArchiveError(
            f"{archive.url} does not hold this installation's archive; check the place, and set "
            "FAIRSETTLE_ARCHIVE if this machine has it elsewhere"
        )


async def publish(archive: "Store", segment: Segment) -> None:
    await asyncio.to_thread(archive.write, manifest_path(segment), segment.manifest)


async def learn(archive: "Store", begin: Begin, games: Mapping[str, Game]) -> list[Segment]:
    """Adds to the catalogue the manifests that it lacks, and returns their segments."""
    learnt = []
    paths = (await look(archive, begin)).unknown
    async with begin() as tx:
        known = await store.read_segments(tx)
        finished = await read_entries(tx, [Action.ARCHIVE_FINISHED])
    names, ends = {s.name for s in known}, {s.end.partition: s.end for s in known}
    for path in paths:
        segment = read_manifest(await asyncio.to_thread(archive.read, path))
        start = segment.start
        if segment.name in names:
            async with begin() as tx:
                await store.replace_segment(tx, segment)
        elif start == (expected := ends.get(start.partition, Source(start.partition, 0))):
            contents = await asyncio.to_thread(archive.contents, segment.files)
            async with begin() as tx:
                await take_in(tx, segment, contents, games)
            ends[start.partition] = segment.end
            names.add(segment.name)
        else:
            raise _lost_manifest(segment_name(expected))
        learnt.append(segment)
    # If a partition's last segment lost its manifest, its files would look like a killed run's. The
    # log names those segments, so check it.
    logged = {name for entry in finished for name in (entry.after or {})["last_segments"]}
    if logged - names:
        raise _lost_manifest(min(logged - names))
    if unexplained := (await look(archive, begin)).unexplained:
        raise _lost_manifest(f"that lists {unexplained[0]}")
    return learnt


async def tidy(archive: "Store", begin: Begin) -> None:
    """Writes the missing manifests, and deletes orphaned files. Call `learn` first."""
    found = await look(archive, begin)
    if found.unknown:
        raise ArchiveError(f"{found.unknown[0]} has appeared in the archive; run this again")
    for segment in found.unpublished:
        await publish(archive, segment)
    for path in found.orphans:
        await asyncio.to_thread(archive.delete, path)


def _lost_manifest(which: str) -> DamagedFileError:
    return DamagedFileError(f"the archive lacks the manifest {which}; put it back from a copy")
