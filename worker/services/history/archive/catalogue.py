"""Keeps the operators' log, the archive's files and the ledger's catalogue the same.

The log decides which segments there are and what their files' checksums are, since it is on Kafka,
where neither the archive's writer nor a restore can change it. A segment, or a new revision of one,
is made in four steps:

1. Its files are written. They have new names, and nothing lists them yet.
2. Its manifest is logged. From now on it exists, and any later run finishes the last two steps.
3. Its manifest is written to the archive, for those who query the files.
4. One transaction catalogues it, and deletes its rows from the ledger.

So a row leaves the ledger only when Kafka and the archive both say where it went.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from worker.core.errors import FairsettleError
from worker.core.events.answers import Source
from worker.core.events.log_entry import FAIRSETTLE, Action, Change, LogEntry
from worker.core.games.catalog import Game
from worker.services.controls.log import Begin, logged
from worker.stores.archive.access import ID_PATH, ArchiveError, DamagedFileError
from worker.stores.archive.intake import take_in
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger import segments as catalogued
from worker.stores.ledger.archived_bets import forget_players, remember
from worker.stores.ledger.operator_log import write_entry
from worker.stores.ledger.replay_runs import TakenOverError
from worker.stores.ledger.segments import (
    File,
    Segment,
    logged_manifests,
    read_manifest,
    segment_name,
)
from worker.stores.postgres.database import Database

if TYPE_CHECKING:
    from worker.stores.archive.store import Store
    from worker.stores.archive.tables import Contents

_NAME = r"(?P<name>p\d+-e\d+-\d+)"
_MANIFEST = re.compile(rf"manifests/{_NAME}-r(?P<revision>\d+)\.json")
_OURS = re.compile(
    rf"(manifests|(verdicts|adjustments)/day=[\d-]+)/{_NAME}-\w+\.(json|parquet)(\.partial)?"
)

ACTIONS = (Action.ARCHIVE, Action.SEGMENT)
"""What a `log` must have here."""


def last_run(log: Sequence[LogEntry]) -> dict[str, str]:
    """Gives the archive's URL as `to`, and its `archive_id`. Empty if no archive is in use."""
    return next((entry.subject for entry in reversed(log) if entry.action == Action.ARCHIVE), {})


def current(manifests: Sequence[Segment]) -> list[Segment]:
    """Follows each partition's segments from its start, taking the latest revision of each.

    Of two manifests with one revision, the later in the list counts.
    """
    latest = {each.name: each for each in sorted(manifests, key=lambda each: each.revision)}
    chain = []
    for partition in sorted({each.start.partition for each in manifests}):
        start = Source(partition, 0)
        while segment := latest.pop(segment_name(start), None):
            chain.append(segment)
            start = segment.end
    return chain


@dataclass(frozen=True)
class Survey:
    """What the archive should hold, and what it does."""

    manifests: Sequence[Segment]
    """Every revision that is known."""
    paths: frozenset[str]

    @property
    def segments(self) -> list[Segment]:
        return current(self.manifests)

    def missing(self, segment: Segment) -> list[str]:
        return [file.path for file in segment.files if file.path not in self.paths]

    def unlisted(self) -> list[str]:
        """Finds what killed runs have left, or later revisions have replaced."""
        listed = {segment.manifest_path for segment in self.segments}
        listed |= {file.path for segment in self.segments for file in segment.files}
        return sorted(filter(_OURS.fullmatch, self.paths - listed))

    def replaced(self) -> dict[str, list[str]]:
        """Finds, by segment, the files of earlier revisions that are still there or are back."""
        found: defaultdict[str, list[str]] = defaultdict(list)
        unlisted = set(self.unlisted())
        for manifest in self.manifests:
            found[manifest.name] += [file.path for file in manifest.files if file.path in unlisted]
        return {name: paths for name, paths in found.items() if paths}


async def survey(store: "Store", database: Database, log: Sequence[LogEntry]) -> Survey:
    """Lists the archive's files beside its manifests.

    Release 0.2.0 logged none. So the archive's own manifests, and then the catalogue's, count until
    the log has one. After that they count only as revisions older than the log's.
    """
    paths, in_log = await asyncio.to_thread(store.paths), logged_manifests(log)
    oldest = {each.name: each.revision for each in reversed(in_log)}
    released = [
        read_manifest(await asyncio.to_thread(store.read, match[0]))
        for match in filter(None, map(_MANIFEST.fullmatch, paths))
        if not in_log or int(match["revision"]) < oldest.get(match["name"], 0)
    ]
    stored = in_log or await database.ask(catalogued.read_segments)
    return Survey([*released, *stored], frozenset(paths))


async def read_id(store: "Store") -> str | None:
    try:
        return (await asyncio.to_thread(store.read, ID_PATH)).decode(errors="replace").strip()
    except DamagedFileError:
        return None


async def require_id(store: "Store", archive_id: str) -> None:
    """Raises unless this is the installation's own archive, not another's or an empty place."""
    if (found := await read_id(store)) != archive_id:
        if_lost = (
            ". If the archive is lost, `fairsettle replay --apply --acknowledge-loss` writes it "
            "again from the events on Kafka"
        )
        raise ArchiveError(
            f"{store.url} does not hold this installation's archive; check the place, and set "
            f"FAIRSETTLE_ARCHIVE if this machine has it elsewhere{'' if found else if_lost}"
        )


@dataclass(frozen=True)
class Keeper:
    """Takes the steps that follow the writing of a segment's files."""

    cluster: Cluster
    database: Database
    store: "Store"
    begin: Begin
    """Raises if a later run has taken over."""
    games: Mapping[str, Game]

    async def commit(
        self, segment: Segment, contents: "Contents | None", kept: Collection[File] = ()
    ) -> None:
        """Takes all three steps. `kept` are those of its files that an earlier revision has too.

        An erasure's revision needs no `contents`.
        """
        try:
            async with self.begin():
                pass
        except TakenOverError:
            # The later run may be an erasure, which has looked for these files too early.
            for file in set(segment.files).difference(kept):
                await asyncio.to_thread(self.store.delete, file.path)
            raise
        await self.log([segment])
        if contents:
            await self.finish(segment, contents)
        else:
            await self.finish_revision(segment, only_erased=True)

    async def log(self, segments: Sequence[Segment]) -> None:
        async with logged(self.cluster, self.database, self.begin) as tx:
            for each in segments:
                manifest = msgspec.json.decode(each.manifest)
                change = Change(Action.SEGMENT, {"name": each.name}, None, manifest)
                await write_entry(tx, FAIRSETTLE, change)

    async def finish(self, segment: Segment, contents: "Contents") -> None:
        await self.publish(segment)
        index = await asyncio.to_thread(contents.index)
        async with self.begin() as tx:
            segment_id = await catalogued.replace_segment(tx, segment)
            segment_id = segment_id or await take_in(tx, segment, contents, self.games)
            await forget_players(tx, segment_id)
            await remember(tx, segment_id, index)

    async def finish_revision(self, segment: Segment, *, only_erased: bool = False) -> None:
        """Like `finish`, for a segment that the catalogue has. It reads the files in parts."""
        await self.publish(segment)
        indexes = self.store.indexes(segment.files, only_erased=only_erased)
        async with self.begin() as tx:
            if (segment_id := await catalogued.replace_segment(tx, segment)) is None:
                raise FairsettleError("the database has been replaced meanwhile; run this again")
            await forget_players(tx, segment_id)
            while index := await asyncio.to_thread(next, indexes, None):
                await remember(tx, segment_id, index)

    async def publish(self, segment: Segment) -> None:
        await asyncio.to_thread(self.store.write, segment.manifest_path, segment.manifest)
