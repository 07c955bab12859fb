"""Feeds the log: from the topics, and from the ledger and the archive for what those have lost."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from worker.core.draws.witnessing import record_entry
from worker.core.errors import HoldError
from worker.core.events.answers import Adjustment, Event, encode_event
from worker.core.transparency.entries import Kind, LogKeys, make_entry, second_of, seed_entries
from worker.services.transparency.held import catalogued_pages
from worker.services.transparency.writer import NO_BET, Writer
from worker.services.vault.vault import Vault
from worker.stores.archive.access import Archive
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.draw_topics import records_in
from worker.stores.kafka.records import Batch
from worker.stores.kafka.seed_topic import seeds_in
from worker.stores.ledger import held, seeds
from worker.stores.ledger.marks import have_announced, is_announced, read_marks
from worker.stores.ledger.public_log import Cursor
from worker.stores.postgres.database import Database
from worker.stores.transparency.journal import BetName

_ANSWERS = ("payouts", "rejected")
_BATCH = 4000
_MARKS_PAUSE_SECONDS = 0.5
_TURN_SECONDS = 1
"""How long answers are read before the log is published, and seeds and draws get their turn."""

Entries = dict[bytes, BetName]


class _Unread(NamedTuple):
    role: str
    partition: int
    topic_id: str
    start: int
    end: int
    written_to: int
    """Beyond `end` while a transaction is open, which also hides the committed ones after it."""

    @property
    def name(self) -> str:
        return f"{self.role}/{self.partition}"


class Follower:
    def __init__(
        self, writer: Writer, cluster: Cluster, database: Database, vault: Vault, archive: Archive
    ) -> None:
        self._writer = writer
        self._cluster = cluster
        self._database = database
        self._vault = vault
        self._archive = archive
        self._copy: AsyncGenerator[list[Event]] | None = None
        self._turn = 0
        self._goal: tuple[datetime, list[_Unread]] | None = None
        self.complete_at = writer.head.complete_at if writer.head else None
        """Whatever had been announced by this time has been appended."""

    async def aclose(self) -> None:
        if self._copy:
            await self._copy.aclose()

    async def follow(self, *, with_answers: bool = True) -> bool:
        """Appends what is new, for about a second. Returns whether that was all of it.

        The topics' ends are read in this order, so that the seeds topic has the commitment of
        every answer and draw that is read, and those are then logged after it.
        """
        started_at = datetime.now(UTC)
        answers = [each for role in _ANSWERS if with_answers for each in await self._unread(role)]
        draws = await self._unread("draws")
        await self._flush_seeds()
        for unread in (*await self._unread("seeds"), *draws):
            await self._read(unread, until=None)
        if not with_answers:
            return False
        until, self._turn = time.monotonic() + _TURN_SECONDS, (self._turn + 1) % len(answers)
        for unread in answers[self._turn :] + answers[: self._turn]:  # so that none starves
            if not await self._read(unread, until):
                return False
        if self._writer.progress.copying and not await self._go_on_copying(until):
            return False
        self._note_complete(started_at, answers)
        return True

    def _note_complete(self, started_at: datetime, read: list[_Unread]) -> None:
        """The log is complete as of an earlier look, once it has read all that was written then."""
        blocked = {each.name: each.end for each in read if each.end < each.written_to}
        for at, wanted in filter(None, (self._goal, (started_at, read))):
            if any(blocked.get(each.name, each.written_to) < each.written_to for each in wanted):
                self._goal = at, wanted
                return
            self.complete_at, self._goal = at, None

    async def _unread(self, role: str) -> list[_Unread]:
        name, writer = getattr(self._cluster.settings.topics, role), self._writer
        topic, found = await self._cluster.topic(name), []
        for partition, bounds in (await self._cluster.all_bounds(name, topic.partitions)).items():
            unread = _Unread(role, partition, topic.id, bounds.start, bounds.stable, bounds.end)
            cursor = writer.progress.cursors.get(unread.name)
            if (
                cursor
                and cursor.topic_id == topic.id
                and unread.start <= cursor.offset <= bounds.end
            ):
                found.append(unread._replace(start=cursor.offset))
                continue
            if role == "seeds":
                await self._vault.check()  # queues them all, if the topic has lost any
                await self._flush_seeds()
                unread = unread._replace(end=(await self._cluster.bounds(name, partition)).stable)
            elif role in _ANSWERS and (cursor or bounds.start or await self._outputs_are_new()):
                await self.aclose()
                self._copy, writer.progress = None, replace(writer.progress, copying=True)
            self._move(unread, unread.start)
            found.append(unread)
        return found

    async def _flush_seeds(self) -> None:
        """A wallet that imports a seed can bet on it before the topic has it."""
        if await self._database.ask(seeds.any_queued):
            with contextlib.suppress(HoldError):  # a damaged seed is withheld
                await self._vault.flush()

    async def _outputs_are_new(self) -> bool:
        """Whether the output topics were replaced before the log first read them."""
        if self._writer.progress.cursors.keys() & {f"{role}/0" for role in _ANSWERS}:
            return False
        return not all(m.outputs_original for m in (await self._database.ask(read_marks)).values())

    async def _read(self, unread: _Unread, until: float | None) -> bool:
        topic = getattr(self._cluster.settings.topics, unread.role)
        batches = self._cluster.read(topic, unread.partition, unread.start, unread.end, _BATCH)
        async with contextlib.aclosing(batches):
            async for batch in batches:
                await self._writer.append(await asyncio.to_thread(self._entries, unread, batch))
                self._move(unread, batch.end)
                if until and time.monotonic() > until and batch.end < unread.end:
                    return False
        return True

    def _entries(self, unread: _Unread, batch: Batch) -> Entries:
        if unread.role in _ANSWERS:
            return dict(_sealed(self._writer.log.keys, (m.value or b"" for m in batch.messages)))
        if unread.role == "seeds":
            return {entry: NO_BET for seed in seeds_in(batch) for entry in seed_entries(seed)}
        entries = (record_entry(key, value) for key, value in records_in(batch).items())
        return dict.fromkeys(filter(None, entries), NO_BET)

    def _move(self, unread: _Unread, offset: int) -> None:
        progress = self._writer.progress
        cursors = progress.cursors | {unread.name: Cursor(unread.topic_id, offset)}
        self._writer.progress = replace(progress, cursors=cursors)

    async def _go_on_copying(self, until: float) -> bool:
        writer, self._copy = self._writer, self._copy or self._announced_events()
        async for events in self._copy:
            sealed = _sealed(writer.log.keys, map(encode_event, events))
            # In order of time, so that they take few rows of the index.
            in_order = await asyncio.to_thread(sorted, sealed, key=lambda e: second_of(e[0]))
            await writer.append(dict(in_order))
            if not events or time.monotonic() > until:
                return False
        await writer.append({make_entry(Kind.COPIED, datetime.now(UTC)): NO_BET})
        self._copy, writer.progress = None, replace(writer.progress, copying=False)
        return True

    async def _announced_events(self) -> AsyncGenerator[list[Event]]:
        """Yields what the ledger and the archive hold, less what a restore could still undo."""
        # The marks lag, so a verdict that they do not cover yet may be among those that were lost.
        at_loss = await self._database.ask(read_marks)
        while not have_announced(await self._database.ask(read_marks), at_loss):
            await asyncio.sleep(_MARKS_PAUSE_SECONDS)
            yield []
        async with (
            self._database.another_pool(1) as own,
            own.transaction("REPEATABLE READ", deadline=False) as tx,
        ):
            marks, finished_at = await read_marks(tx), await held.last_finished_run(tx)
            yield []  # the topics are read once more, so each seed of this snapshot comes first

            def is_final(event: Event) -> bool:
                if isinstance(event, Adjustment):
                    return finished_at is not None and event.adjusted_at <= finished_at
                return is_announced(event.source, marks)

            async for page in catalogued_pages(self._archive, tx):
                yield [event for event in page if not isinstance(event, held.Unreadable)]
            async for page in held.event_pages(tx, None):
                yield [e for e in page if not isinstance(e, held.Unreadable) and is_final(e)]


def _sealed(keys: LogKeys, events: Iterable[bytes]) -> Iterator[tuple[bytes, BetName]]:
    for event in events:
        try:
            sealed = keys.seal(event)
        except (msgspec.DecodeError, ValueError):  # it is not one of ours
            continue
        yield sealed.entry, (sealed.wallet_id, sealed.bet_id)
