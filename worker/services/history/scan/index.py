"""Indexes of the topics, so that a narrow scan reads only the messages that bear on it.

A bet's duplicate or its adjustment may lie anywhere after it, and the ledger cannot be trusted to
say where. So each message must be read, but only once: the first scan that needs a stretch of a
topic notes a few numbers for every message in it, and stores them in Postgres for later scans.

A stored part is only ever a shortcut. Unless all of this holds, its messages are read again:

- It opens with the vault's key, so it was not written or changed in SQL.
- It was sealed for these very offsets of this very topic, by this release.
- Its last message is still on the topic. A log that is cut short loses its end first.
- Retention has taken none of its messages. Or it would go on telling who sent them.
"""

import contextlib
import zlib
from collections.abc import AsyncGenerator, Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worker.core.errors import FairsettleError
from worker.services.history.context import Context
from worker.stores.kafka.records import Message
from worker.stores.ledger import topic_indexes as store
from worker.stores.ledger.topic_indexes import Part

Entries = NDArray[np.int64]
"""A row for each entry: its message's offset, then its keys."""

_MOST_MESSAGES = 100_000
_LEAST_MESSAGES = 200
"""Fewer new messages than this are quicker to read again than to store."""
_DIGEST_BYTES = 32
_RELEASE = version("fairsettle")


class Index(NamedTuple):
    kind: str
    key_count: int
    keys_of: Callable[[Message], Iterable[tuple[int, ...]]]
    """Gives the keys of each of a message's entries. They must fit 64 bits."""


async def entries_of(
    context: Context, index: Index, topic: str, partition: int, start: int, end: int
) -> AsyncGenerator[Entries]:
    """Yields the entries of every committed message from `start` up to `end`, in order."""
    if start >= end:
        return
    wanted = Part(topic, partition, index.kind, start, end)
    parts = await context.database.ask(partial(store.parts_in, wanted=wanted))
    bounds = await context.cluster.bounds(topic, partition)
    topic_id = (await context.cluster.topic(topic)).id
    log = range(bounds.start, bounds.end)
    indexer = _Indexer(context, index, topic_id, log, wanted._replace(end=start))
    for part in parts:
        is_on_log = bounds.start <= part.start < part.end <= bounds.stable
        if not is_on_log or (found := await indexer.open(part)) is None:
            continue
        async for entries in indexer.read(start, part.start):
            yield entries
        yield found[(found[:, 0] >= start) & (found[:, 0] < end)]
        indexer.go_on_from(part, found)
        start = max(start, part.end)
    async for entries in indexer.read(start, end):
        yield entries


@dataclass
class _Indexer:
    context: Context
    index: Index
    topic_id: str
    log: range
    """The offsets that the topic has."""
    _part: Part
    """The part that is being filled."""
    _entries: list[Entries] = field(default_factory=list)

    def go_on_from(self, part: Part, entries: Entries) -> None:
        """Adds what is read next to this part if it has room, so that parts do not stay small."""
        if len(entries) < _MOST_MESSAGES:
            self._part, self._entries = part, [entries]
        else:
            self._part, self._entries = part._replace(start=part.end), []

    async def read(self, start: int, end: int) -> AsyncGenerator[Entries]:
        """Makes entries from the topic itself, and stores them."""
        if start != self._part.end:
            self._part, self._entries = self._part._replace(start=start, end=start), []
        keys_of, width = self.index.keys_of, 1 + self.index.key_count
        unsaved, last = 0, None
        async for messages, _ in self.context.cluster.read(*self._part[:2], start, end):
            rows = [(message.offset, *keys) for message in messages for keys in keys_of(message)]
            entries = np.array(rows, np.int64).reshape(-1, width)
            self._entries.append(entries)
            unsaved, last = unsaved + len(messages), messages[-1] if messages else last
            if last and unsaved and sum(map(len, self._entries)) >= _MOST_MESSAGES:
                await self._save(last)
                unsaved = 0
            yield entries
        if last and unsaved >= _LEAST_MESSAGES:
            await self._save(last)

    async def _save(self, last: Message) -> None:
        part, entries = self._part._replace(end=last.offset + 1), np.concatenate(self._entries)
        steps = np.diff(entries.T, prepend=0)  # mostly alike, so they compress well
        clear = _digest(last) + zlib.compress(steps.astype("<i8").tobytes(), 1)
        sealed = self.context.vault.keyring.encrypt(self._name(part), clear)
        # A scan works without it: say on a read-only database, or if another scan was quicker.
        with contextlib.suppress(FairsettleError):
            async with self.context.database.transaction() as tx:
                await store.save_part(tx, part, sealed, self.log)
        self.go_on_from(part, entries)

    async def open(self, part: Part) -> Entries | None:
        """Reads a stored part. None unless it can be trusted."""
        context = self.context
        sealed = await context.database.ask(partial(store.read_part, part=part))
        if not (sealed and (clear := context.vault.keyring.decrypt(self._name(part), sealed))):
            return None
        batches = context.cluster.read(part.topic, part.partition, part.end - 1, part.end)
        last = [_digest(message) async for batch in batches for message in batch.messages]
        if last != [clear[:_DIGEST_BYTES]]:
            return None
        steps = np.frombuffer(zlib.decompress(clear[_DIGEST_BYTES:]), "<i8")
        return steps.reshape(1 + self.index.key_count, -1).cumsum(axis=1).T

    def _name(self, part: Part) -> str:
        return "/".join(map(str, ("index", _RELEASE, self.topic_id, *part)))


def _digest(message: Message) -> bytes:
    return sha256(b"%d %s" % (message.timestamp_ms, message.value or b"")).digest()
