"""The auditor's check: the log has only grown, and ledger and archive hold just what it has.

The log is read from its published files, and nothing that Postgres says of it is believed.
"""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import msgspec

from worker.core.draws.keys import listed_key, step_key
from worker.core.draws.record import FINISHED
from worker.core.draws.witnessing import draw_id_in, record_entry
from worker.core.errors import FairsettleError
from worker.core.events.answers import encode_event
from worker.core.events.erasure import Erasures
from worker.core.transparency.entries import (
    ALL_TIME,
    EVENT_KINDS,
    Kind,
    kind_of,
    second_of,
    time_of,
)
from worker.core.transparency.notes import Checkpoint
from worker.core.transparency.periods import entries_of
from worker.core.transparency.tiles import CHECKPOINT_PATH, Tiles
from worker.core.transparency.tree import UnprovenError
from worker.polling import polling
from worker.services.controls.log import read_published
from worker.services.transparency.comparison import Comparison, Difference, Held
from worker.services.transparency.held import found_pages
from worker.services.transparency.log import PublicLog
from worker.services.vault.erasing import open_erasures
from worker.services.vault.kept_secrets import KeptSecrets
from worker.stores.archive.access import Archive
from worker.stores.ledger import held
from worker.stores.ledger.marks import Marks, have_announced, read_marks
from worker.stores.ledger.public_log import read_head
from worker.stores.ledger.segments import logged_manifests, read_segments
from worker.stores.postgres.database import Transaction
from worker.stores.transparency.journal import Journal

_DRAW_KINDS = Kind.DRAW.value, Kind.LIST.value
_DRAWS_AT_ONCE = 500
_LEDGER = "ledger"
_POLL_SECONDS, _PATIENCE_SECONDS, _SILENCE_SECONDS = 0.2, 90, 5
_PUBLISHED_WITHIN = timedelta(seconds=1)  # for adjustments and draws, which have no marks
_MOST_CLOCK_ERROR_SECONDS = 3600


@dataclass
class Summary:
    checkpoint: Checkpoint | None = None
    begun_at: datetime | None = None
    copied_at: list[datetime] = field(default_factory=list)
    compared: int = 0
    """How many verdicts, adjustments and steps the ledger and the archive hold."""
    is_behind: bool = False
    """Whether what is not in the log may only be waiting for it."""


class Audit:
    def __init__(
        self,
        log: PublicLog,
        secrets: KeptSecrets,
        archive: Archive,
        seconds: range,
        report: Callable[[Difference], None],
    ) -> None:
        self._log = log
        self._secrets = secrets
        self._database = secrets.database
        self._archive = archive
        self._seconds = seconds
        self._period = time_of(seconds.start), time_of(seconds.stop)
        self._report = report
        self._comparison = Comparison()
        self._draw_ids: set[str] = set()
        self._summary = Summary()

    async def run(self, kept: bytes | None) -> Summary:
        """`kept` is an earlier checkpoint. Nothing is compared with a log that is not sound."""
        with closing(self._comparison):
            try:
                tiles = await self._log.files.run(lambda: self._read_log(kept))
                marks = await self._read_held()
                if self._comparison.any_unlogged():
                    await self._await_log(tiles, marks)
            except UnprovenError as error:
                self._report(Difference(kind="log_altered", detail=str(error)))
                return self._summary
            if (earliest := self._comparison.find_unheld()) is not None:
                with suppress(FairsettleError):  # without Kafka they go by index and time
                    await self._name_unheld(earliest)
            for difference in self._comparison.differences():
                self._report(difference)
        return self._summary

    def _read_log(self, kept: bytes | None) -> Tiles:
        tiles = self._grown_from(None)
        if kept is not None:
            try:
                old = self._log.checkpoint_in(kept)
            except UnprovenError as error:
                raise UnprovenError(f"of the file that was kept, {error}") from None
            _require_growth(tiles, old.size, old.root)
        self._summary.begun_at = time_of(second_of(tiles.entry(0)))
        self._comparison.add_logged(self._to_compare(tiles, 0), is_due=True)
        return tiles

    def _grown_from(self, old: Tiles | None) -> Tiles:
        if (published := self._log.files.read(CHECKPOINT_PATH)) is None:
            raise UnprovenError(f"there is no checkpoint at {self._log.files.url}")
        self._summary.checkpoint = self._log.checkpoint_in(published)
        tiles = self._log.tiles(self._summary.checkpoint)
        if old:
            _require_growth(tiles, old.size, old.root)
        return tiles

    def _to_compare(self, tiles: Tiles, start: int) -> Iterator[tuple[int, bytes]]:
        for index, entry in entries_of(tiles, self._seconds, start):
            if (kind := kind_of(entry)) in EVENT_KINDS:
                yield index, entry
            elif kind in _DRAW_KINDS:
                self._draw_ids.add(draw_id_in(entry))
                yield index, entry
            elif kind == Kind.COPIED:
                self._summary.copied_at.append(time_of(second_of(entry)))

    async def _read_held(self) -> dict[int, Marks]:
        """Returns the marks as they were then."""
        period = None if self._seconds == ALL_TIME else self._period
        async with self._database.transaction("REPEATABLE READ", deadline=False) as tx:
            marks, segments = await read_marks(tx), set(await read_segments(tx, *period or ()))
            # After the snapshot has begun, so that it has every erasure that the snapshot shows.
            log = await read_published(self._secrets.cluster, self._database)
            erasures = await open_erasures(self._secrets, log)
            logged = set(logged_manifests(log))
            await self._read_draws(tx)
            async for page in held.event_pages(tx, period):
                self._comparison.add_held(self._sealed(page, _LEDGER, erasures))
            async for path, page in found_pages(self._archive, tx, period, logged):
                self._comparison.add_held(self._sealed(page, path, erasures))
        if not segments <= set(await self._database.ask(read_segments)):
            raise FairsettleError("an erasure or a replay replaced files meanwhile; run this again")
        return marks

    def _sealed(self, page: held.Page, holder: str, erasures: Erasures) -> Iterator[Held]:
        for event in page:
            try:
                if isinstance(event, held.Unreadable):
                    raise ValueError(event.detail)
                entry = self._log.keys.seal(encode_event(event)).entry
            except (msgspec.MsgspecError, ValueError, OverflowError) as error:
                self._report(
                    Difference(
                        kind="unreadable",
                        detail=str(error),
                        wallet_id=event.wallet_id,
                        bet_id=event.bet_id,
                        held_in=holder,
                    )
                )
                continue
            if second_of(entry) in self._seconds:
                self._summary.compared += 1
                is_erased = erasures.has_scrubbed(event)
                yield Held(entry, is_erased, event.wallet_id, event.bet_id, holder)

    async def _read_draws(self, tx: Transaction) -> None:
        draw_ids = sorted(self._draw_ids | await held.draws_opened(tx, self._period))
        for at in range(0, len(draw_ids), _DRAWS_AT_ONCE):
            keys = [
                key
                for draw_id in draw_ids[at : at + _DRAWS_AT_ONCE]
                for key in (
                    listed_key(draw_id),
                    *(step_key(draw_id, n) for n in range(FINISHED + 1)),
                )
            ]
            records = (await held.draw_records(tx, keys)).items()
            entries = filter(None, (record_entry(key, value) for key, value in records))
            steps = [
                Held(e, False, None, None, _LEDGER)
                for e in entries
                if second_of(e) in self._seconds
            ]
            self._summary.compared += len(steps)
            self._comparison.add_held(steps)

    async def _await_announcements(self, held_at: dict[int, Marks]) -> bool:
        async for _ in polling(_POLL_SECONDS, _SILENCE_SECONDS):
            if have_announced(await self._database.ask(read_marks), held_at):
                return True
        return False

    async def _await_log(self, tiles: Tiles, held_at: dict[int, Marks]) -> None:
        """Gives the workers time to announce what the ledger held, and then to log it."""
        is_announced, announced_by = await self._await_announcements(held_at), datetime.now(UTC)
        last, heard_at, self._summary.is_behind = None, time.monotonic(), True
        async for _ in polling(_POLL_SECONDS, _PATIENCE_SECONDS):
            version, head = await self._database.ask(read_head)
            if head and head.complete_at and head.complete_at > announced_by + _PUBLISHED_WITHIN:
                self._summary.is_behind = not is_announced
                break
            if version != last:
                last, heard_at = version, time.monotonic()
            elif time.monotonic() > heard_at + _SILENCE_SECONDS:
                break
        newer = await self._log.files.run(lambda: self._grown_from(tiles))
        entries = self._to_compare(newer, tiles.size)
        await asyncio.to_thread(self._comparison.add_logged, entries, is_due=False)

    async def _name_unheld(self, earliest_second: int) -> None:
        journal = Journal(self._secrets.cluster, self._log.keys.journal)
        await journal.seek_time(earliest_second - _MOST_CLOCK_ERROR_SECONDS)
        async with aclosing(journal.read()) as appends:
            async for append in appends:
                if not self._comparison.name_unheld(zip(append.entries, append.bets, strict=True)):
                    return


def _require_growth(tiles: Tiles, size: int, root: bytes) -> None:
    if size > tiles.size:
        raise UnprovenError(f"the log has shrunk from {size:,} entries to {tiles.size:,}")
    if not tiles.extends(size, root):
        raise UnprovenError(
            f"the log's first {size:,} entries are no longer those that were signed"
        )
