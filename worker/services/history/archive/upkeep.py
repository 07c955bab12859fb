"""Brings the ledger and the archive up to the log, after a kill or a restore of either."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from worker.core.errors import FairsettleError
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.services.controls.log import read_log
from worker.services.history.archive import catalogue
from worker.services.history.archive.catalogue import Keeper, Survey
from worker.services.history.archive.sweeping import find_leftovers
from worker.services.history.context import Context
from worker.services.history.findings import Difference, Kind
from worker.services.history.scan.losses import log_loss
from worker.services.history.turn import Turn
from worker.stores.archive.access import ID_PATH, ArchiveError, DamagedFileError
from worker.stores.ledger import replay_runs, segments
from worker.stores.ledger.archived_bets import NOBODY, player_hash, segments_of_players
from worker.stores.ledger.games import all_games
from worker.stores.ledger.marks import open_partitions
from worker.stores.ledger.players import Player
from worker.stores.ledger.segments import KINDS, File, Segment, logged_manifests

if TYPE_CHECKING:
    from worker.stores.archive.store import Store
    from worker.stores.archive.tables import Contents


@dataclass
class Upkeep:
    """One run's dealings with the archive. Without a `turn` it only reports."""

    context: Context
    turn: Turn | None
    accepts_loss: bool = False
    supplied: set[str] = field(default_factory=set)
    """The segments that `catch_up` found the ledger to lack."""
    spoilt: set[str] = field(default_factory=set)
    """The segments that have been reported as damaged, or as naming an erased player."""
    _is_unreachable: bool = False
    _revised: set[str] = field(default_factory=set)

    async def catch_up(self, *, always: bool = True) -> None:
        """Reports the segments that the ledger or the archive lacks.

        With a `turn` it also supplies them. If the ledger lacks none, an archive that cannot be
        opened is only noted, and it is not tried unless `always`.
        """
        context, turn = self.context, self.turn
        log = await read_log(context.cluster, context.database, catalogue.ACTIONS)
        if not (place := catalogue.last_run(log)):
            return
        if turn:
            async with turn.transaction() as tx:
                await segments.set_place(tx, place["to"])
        async with context.database.transaction() as tx:
            indexed = set(await segments.read_segments(tx)) - set(await segments.read_unindexed(tx))
        stored = {each.name: each for each in indexed}
        logged = catalogue.current(logged_manifests(log))
        is_current = bool(logged) and indexed.issuperset(logged)
        if is_current and not always:
            return
        try:
            store = await self._open(place["to"], place["archive_id"])
            found = await catalogue.survey(store, context.database, log)
        except ArchiveError as error:
            if not is_current or self.accepts_loss:
                raise
            context.findings.notes.append(f"the archive was not checked: {error}")
            self._is_unreachable = True
            return
        if turn and not logged and found.segments:
            await (await self.keeper(store)).log(found.segments)
        due = [each for each in found.segments if each not in indexed or found.missing(each)]
        for segment in due:
            await self._supply(store, found, segment, stored.get(segment.name))

    async def _open(self, url: str, archive_id: str) -> "Store":
        store = await self.context.archive.open_at(url)
        if self.accepts_loss and await catalogue.read_id(store) is None:
            await asyncio.to_thread(store.write, ID_PATH, archive_id.encode())
        await catalogue.require_id(store, archive_id)
        return store

    async def _supply(
        self, store: "Store", found: Survey, segment: Segment, stored: Segment | None
    ) -> None:
        """`stored` is the ledger's revision of the segment."""
        is_stored = stored == segment
        if not is_stored:
            self.supplied.add(segment.name)
        if not is_stored and not await self._is_being_archived(segment):
            self.report(Kind.MISSING_SEGMENT, segment, segment.name, mended=bool(self.turn))
        if missing := found.missing(segment):
            kind, damage = Kind.DAMAGED_FILE, f"the archive's file {missing[0]} is missing"
            if segment.name in found.replaced():
                kind, damage = Kind.MISSING_ERASURE, f"{damage}, and an older one is in its place"
            await self.mend(store, found.manifests, segment, kind, damage, is_stored=is_stored)
        elif self.turn:
            keeper = await self.keeper(store)
            try:
                if stored:
                    await keeper.finish_revision(segment)
                else:
                    contents = await asyncio.to_thread(store.contents, segment.files)
                    if not await self._take_back(store, found.manifests, segment):
                        await keeper.finish(segment, contents)
            except DamagedFileError as error:
                kind = Kind.DAMAGED_FILE
                await self.mend(store, found.manifests, segment, kind, str(error), is_stored=False)

    async def _take_back(
        self, store: "Store", manifests: Sequence[Segment], segment: Segment
    ) -> bool:
        """Revises a segment that has lost rows, if a restore has brought any of them back.

        Cataloguing it as it is would delete them from the ledger, which may be their last copy.
        """
        from worker.services.history.archive.remaking import (  # these need pyarrow
            gather,
            write_files,
        )

        revisions = [each for each in manifests if each.name == segment.name]
        if all(each.rows(*KINDS) <= segment.rows(*KINDS) for each in revisions):
            return False
        contents, _ = await gather(self.context, store, segment, revisions)
        if (back := len(contents.verdicts) + len(contents.adjustments) - segment.rows(*KINDS)) <= 0:
            return False
        files = await write_files(store, segment.name, contents)
        await self._revise(store, segment, files, contents)
        self.context.findings.notes.append(
            f"{back:,} rows of segment {segment.name} had been lost, and are in the archive again"
        )
        return True

    async def _is_being_archived(self, segment: Segment) -> bool:
        """Whether an archive run of this very ledger has logged the segment, and not finished."""
        async with self.context.database.transaction() as tx:
            return await replay_runs.left_by_archiving(tx, segment.end)

    async def mend(
        self,
        store: "Store",
        manifests: Sequence[Segment],
        segment: Segment,
        kind: Kind,
        damage: str,
        *,
        is_stored: bool,
    ) -> None:
        """Reports a spoilt segment and, with a `turn`, writes it again from all that remains."""
        from worker.services.history.archive.remaking import (  # these need pyarrow
            gather,
            write_files,
        )

        mended = False
        self.spoilt.add(segment.name)
        if self.turn:
            revisions = [each for each in manifests if each.name == segment.name]
            contents, lacking = await gather(self.context, store, segment, revisions)
            if lacking:
                damage += f", and {lacking:,} of its rows are nowhere else"
            if lacking and not is_stored and not self.accepts_loss:
                raise FairsettleError(
                    f"{damage}; put it back from a copy, or go on without those bets with "
                    "`fairsettle replay --apply --acknowledge-loss`"
                )
            # If the ledger has the segment's ids and totals, nothing is gained by giving up on it.
            if mended := not (lacking and is_stored):
                if lacking:
                    await _accept_loss(self.turn, segment)
                await self._revise(
                    store, segment, await write_files(store, segment.name, contents), contents
                )
        self.report(kind, segment, damage, mended=mended)
        self.context.findings.notes.append(damage)

    async def erase(self, players: Collection[Player]) -> None:
        """Takes players whom the context's erasures cover out of every file, in one pass."""
        context = self.context
        await self.catch_up()
        async with context.database.transaction() as tx:
            if await segments.read_place(tx) is None:
                return
            store, hashes = await context.archive.open(tx), [player_hash(*p) for p in players]
            candidates = await segments_of_players(
                tx, [*hashes, NOBODY], EARLIEST_TIME, LATEST_TIME
            )
        ids = {player.player_id for player in players}
        for segment in candidates:
            erase = partial(store.erase, segment.name, player_ids=ids, erasures=context.erasures)
            files = tuple([await asyncio.to_thread(erase, file) for file in segment.files])
            if files != segment.files:
                await self._revise(store, segment, files, None)
        await self.sweep()
        findings, damaged = context.findings, Kind.DAMAGED_FILE
        if self._is_unreachable or findings.found[damaged] > findings.mended[damaged]:
            raise FairsettleError(
                f"the archive may still name the player: {findings.notes[-1]}; mend that, and run "
                "this again"
            )

    async def _revise(
        self, store: "Store", segment: Segment, files: tuple[File, ...], contents: "Contents | None"
    ) -> None:
        revised = replace(segment, revision=segment.revision + 1, files=files)
        await (await self.keeper(store)).commit(revised, contents, kept=segment.files)
        self._revised.add(segment.name)

    async def sweep(self) -> None:
        """Reports unlisted files that name an erased player or may be the last copy of a bet.

        With a `turn` it deletes all but the last copies, and writes any missing manifest.
        """
        context, turn = self.context, self.turn
        log = await read_log(context.cluster, context.database, catalogue.ACTIONS)
        if self._is_unreachable or not (place := catalogue.last_run(log)):
            return
        store = await self._open(place["to"], place["archive_id"])
        found = await catalogue.survey(store, context.database, log)
        leftovers = await find_leftovers(
            store, context.database, found, context.erasures, self._revised
        )
        if turn:
            keeper = await self.keeper(store)  # after the listing, which so has no later run's file
            for segment in found.segments:
                if segment.manifest_path not in found.paths:
                    await keeper.publish(segment)
        for path, is_spare, names_erased in leftovers:
            if turn and is_spare:
                await asyncio.to_thread(store.delete, path)
            if not is_spare:
                detail = (
                    f"no manifest lists the archive's file {path}, yet it has bets that the ledger "
                    "lacks; settle them with the wallet, and move it out of the archive"
                )
                context.findings.add(Difference(kind=Kind.DAMAGED_FILE, detail=detail))
                context.findings.notes.append(detail)
            elif names_erased:
                found_back = Difference(kind=Kind.MISSING_ERASURE, mended=bool(turn), detail=path)
                context.findings.add(found_back)

    async def keeper(self, store: "Store") -> Keeper:
        """Raises if a later run has taken over."""
        if self.turn is None:
            raise RuntimeError("a dry run cannot change the archive")
        context, begin = self.context, self.turn.long_transaction
        async with begin() as tx:
            games = await all_games(tx, context.rules.games)
        return Keeper(context.cluster, context.database, store, begin, games)

    def report(self, kind: Kind, segment: Segment, detail: str, *, mended: bool) -> None:
        where = segment.start.partition
        self.context.findings.add(
            Difference(kind=kind, partition=where, mended=mended, detail=detail)
        )


async def _accept_loss(turn: Turn, segment: Segment) -> None:
    """Logs the loss, and holds the partition. Releasing it then uses up the lost bets' ids."""
    partition, kafka = segment.start.partition, segment.kafka
    async with turn.transaction() as tx:
        await open_partitions(tx, [partition], kafka.topic_id, kafka.outputs_id)
        await replay_runs.start_mending(tx, partition)
    await log_loss(turn, segment.start, segment.end)
