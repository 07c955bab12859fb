"""Takes the log over, and appends to its journal, its tiles and its index."""

import hmac
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Self
from uuid import UUID

from worker.core.errors import HoldError, UnavailableError
from worker.core.transparency.entries import BLOCK, Kind, make_entry, seconds_of, span_entry
from worker.core.transparency.notes import Checkpoint
from worker.core.transparency.tiles import CHECKPOINT_PATH, Edge, Tiles, outgrown
from worker.core.transparency.tree import UnprovenError
from worker.services.transparency.log import PublicLog, Stop
from worker.stores.kafka.publisher import Publisher
from worker.stores.ledger import public_log as store
from worker.stores.ledger.public_log import Head, Progress
from worker.stores.postgres.database import Database
from worker.stores.transparency.journal import Append, BetName, Journal, fits

_AT_ONCE = 4000
NO_BET: BetName = None, None


class Writer:
    """After any failure it must be replaced, since what it has in memory may be stale."""

    def __init__(
        self, log: PublicLog, database: Database, journal: Journal, publisher: Publisher
    ) -> None:
        self.log = log
        self.progress = Progress()
        self.published: Checkpoint | None = None
        self.head: Head | None = None
        """As it was at the takeover."""
        self._database = database
        self._journal = journal
        self._publisher = publisher
        self._edge = Edge()
        self._block_seconds: list[int] = []
        """The earliest and the latest time in the last block, unless that is full."""
        self._progress_at = 0
        """The log's size when `progress` was noted."""
        self._version = UUID(int=0)
        self._published_text: bytes | None = None
        self._indexed = self._written = self._signed = 0
        """How many entries the index, the partial tiles, and any checkpoint are known to have."""

    @property
    def size(self) -> int:
        return self._edge.size

    async def take_over(self) -> Self:
        await self._read_published()  # so that a wrong setting changes nothing
        recorded = await self._take_head()
        await self._read_published()  # the last writer may have gone on until now
        signed = [each for each in (self.published, recorded) if each]
        self._signed = max((each.size for each in signed), default=0)
        with suppress(UnprovenError):  # the tiles are damaged, so all are written again
            await self._go_on_from(await self.log.files.run(lambda: self.log.tiles(self.published)))
        is_current = self.head and recorded and self.size >= recorded.size
        await self._journal.seek(self.head.journal if self.head and is_current else None)
        await self._read_journal()
        if self.size < self._signed:
            raise HoldError(
                Stop.LOST,
                f"a checkpoint of {self._signed:,} entries has been signed, but the journal and "
                f"the files at {self.log.files.url} have only {self.size:,}; put the files back",
            )
        tiles = await self.write_tiles()
        if not await self.log.files.run(lambda: all(tiles.extends(c.size, c.root) for c in signed)):
            raise _forked("a checkpoint that was signed is not part of the log as it now is")
        if not self.size:
            await self.append({make_entry(Kind.BEGUN, datetime.now(UTC)): NO_BET})
        return self

    async def append(self, entries: Mapping[bytes, BetName]) -> None:
        """Appends those that the log does not have yet."""
        if not entries:
            return
        fresh = await self._database.ask(partial(store.unlogged, entries=entries))
        while fresh:
            count = min(_AT_ONCE, BLOCK - 1 - self.size % BLOCK)
            while not fits(append := self._record(fresh[:count], entries)):
                count //= 2
            await self._journal.write(self._publisher, append)
            if await self._read_journal() != append:
                raise UnavailableError("another worker is appending to the public log")
            del fresh[:count]

    async def write_tiles(self) -> Tiles:
        """Writes the partial tiles that a checkpoint needs, and reads them back."""
        files, edge = self.log.files, self._edge
        await files.run(lambda: files.write(edge.partial_files(self._written)))
        self._written = edge.size
        return await files.run(lambda: Tiles(edge.size, edge.root, files.read))

    async def publish(self, checkpoint: Checkpoint) -> None:
        files, old, new = self.log.files, self._published_text, str(checkpoint).encode()

        def swap() -> bool:
            if old == new:
                return files.read(CHECKPOINT_PATH) == old
            return files.swap(CHECKPOINT_PATH, old, new)

        if not await files.run(swap):
            raise UnavailableError("the public log's checkpoint has been replaced or deleted")
        old_size = self.published.size if self.published else 0
        self.published, self._published_text, self._signed = checkpoint, new, checkpoint.size
        await files.run(lambda: files.clear(outgrown(old_size, checkpoint.size)))

    async def save(
        self, complete_at: datetime | None, witnesses: list[str], list_proofs: dict[str, str]
    ) -> None:
        """Tells the other processes of the checkpoint that was just published."""
        state = str(self.published), self._journal.cursor, self.progress
        seal = self._journal.seal(*state)
        head = Head(str(self.log.key), self.size, *state, seal, complete_at, witnesses, list_proofs)
        self._version = await self._database.ask(lambda tx: store.save(tx, self._version, head))

    async def require_turn(self) -> None:
        """Raises if another writer has taken over."""
        self._version = await self._database.ask(lambda tx: store.save(tx, self._version))

    async def _read_published(self) -> None:
        log = self.log
        self._published_text = text = await log.files.run(lambda: log.files.read(CHECKPOINT_PATH))
        try:
            self.published = None if text is None else log.checkpoint_in(text)
        except UnprovenError as error:
            raise HoldError(
                Stop.FOREIGN,
                f"at {log.files.url}, {error}; check FAIRSETTLE_TRANSPARENCY_URL and "
                "FAIRSETTLE_TRANSPARENCY_ORIGIN",
            ) from None

    async def _take_head(self) -> Checkpoint | None:
        """Takes the index back to the ledger's last checkpoint, and returns that."""
        log, recorded = self.log, None
        async with self._database.transaction(deadline=False) as tx:
            self._version, head = await store.take_head(tx)
            with suppress(UnprovenError):  # it is of a log that has been given up
                recorded = Checkpoint.read(head.checkpoint, log.key) if head else None
            if head and recorded and self._is_sealed(head):
                self.head, self.progress = head, head.progress
                self._indexed = self._progress_at = recorded.size
            elif head and not recorded:
                await store.forget_head(tx)
            await store.forget_from(tx, self._indexed)
        return recorded

    def _is_sealed(self, head: Head) -> bool:
        seal = self._journal.seal(head.checkpoint, head.journal, head.progress)
        return hmac.compare_digest(head.seal, seal)

    async def _go_on_from(self, tiles: Tiles) -> None:
        async def read(start: int, stop: int) -> list[bytes]:
            return await self.log.files.run(lambda: list(tiles.entries(range(start, stop))))

        while self._indexed < tiles.size:
            stop = min(tiles.size, self._indexed + _AT_ONCE)
            await self._index(self._indexed, await read(self._indexed, stop))
        last_block = await read(tiles.size - tiles.size % BLOCK, tiles.size)
        self._edge = await self.log.files.run(lambda: Edge(tiles))
        self._written, self._block_seconds = tiles.size, self._seconds_with(last_block)

    async def _read_journal(self) -> Append | None:
        """Takes in the records that go on from our tree, and returns the last of them."""
        last = None
        async for append in self._journal.read():
            self._signed = max(self._signed, append.signed_size)
            goes_on = append.size == self.size and append.root == self._edge.root
            if goes_on or self._progress_at <= append.size < self.size:
                self.progress, self._progress_at = append.progress, append.size
            if goes_on:
                await self._take_in(last := append)
            elif append.size == append.signed_size == self.size:
                raise _forked("the journal goes on from another tree than the published one")
        return last

    async def _take_in(self, append: Append) -> None:
        files, entries = self.log.files, append.entries
        await self._index(append.size, entries)
        await files.run(lambda: files.write(self._edge.append(entries)))
        self._block_seconds = self._seconds_with(entries) if self.size % BLOCK else []

    async def _index(self, start: int, entries: Sequence[bytes]) -> None:
        if new := entries[self._indexed - start :]:
            async with self._database.transaction() as tx:
                self._version = await store.save(tx, self._version)
                await store.add_to_index(tx, self._indexed, new)
            self._indexed += len(new)

    def _record(self, entries: list[bytes], bets: Mapping[bytes, BetName]) -> Append:
        if (self.size + len(entries) + 1) % BLOCK == 0:
            first, last = self._seconds_with(entries)
            entries = [*entries, span_entry(range(first, last + 1))]
        names = [bets.get(entry, NO_BET) for entry in entries]
        return Append(self.size, self._edge.root, self._signed, self.progress, entries, names)

    def _seconds_with(self, entries: Sequence[bytes]) -> list[int]:
        seconds = [*self._block_seconds, *seconds_of(entries)]
        return [min(seconds), max(seconds)] if seconds else []


def _forked(why: str) -> HoldError:
    return HoldError(Stop.FORKED, f"{why}; put this log's own files back, or start a new log")
