"""Settles what one fetch brought, and keeps one partition's failure from stopping the others."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

from worker.core.draws.work import CARDS_PER_BATCH, Part, ordered_in, split
from worker.core.errors import FairsettleError, TooSlowError, UnavailableError
from worker.core.events.answers import Source
from worker.core.events.bet import MAX_CARDS, BetKey, PayOrder, Ticket
from worker.core.events.binary import Binary, Reader
from worker.core.settlement.facts import receive
from worker.services.stream.context import WorkerContext
from worker.services.stream.roster import Roster
from worker.services.stream.settler import Settler
from worker.stores.kafka.batching import cut
from worker.stores.kafka.cluster import messages_of
from worker.stores.kafka.headers import traceparent
from worker.stores.kafka.records import Batch, Fetched, frames_in
from worker.stores.ledger.marks import Marks
from worker.stores.ledger.tickets import count_cards, most_cards

_LOOK_UP_SECONDS = 2
"""How long a partition's new schemas may keep the others waiting."""


@dataclass(frozen=True)
class Batches:
    context: WorkerContext
    settler: Settler
    roster: Roster
    revoked: asyncio.Event

    async def settle(self, fetched: Mapping[int, Fetched]) -> None:
        """Cuts the fetched messages into batches and settles each.

        The partitions must be busy in the roster. On return each is free or waiting.
        """
        topic, size = self.context.kafka.topics.bets, self.context.pace.size
        marks, sound = self.settler.marks, set(fetched)
        parts = {p: messages_of(f, topic, p, marks[p].recorded, size) for p, f in fetched.items()}
        unreadable: dict[int, Exception] = {}
        async for batch in self._by_work(cut(parts, size, unreadable), unreadable):
            if before := {partition: marks[partition] for partition in batch.keys() & sound}:
                failures = await self._together_or_alone({p: batch[p] for p in before})
                for partition, error in failures.items():
                    self.roster.blame(before[partition], error)
                sound -= failures.keys()
        for partition in unreadable.keys() & sound:
            self.roster.blame(marks[partition], unreadable[partition])
        self.roster.make_free(sound - unreadable.keys())

    async def _by_work(
        self, cuts: Iterable[Mapping[int, Batch]], unreadable: dict[int, Exception]
    ) -> AsyncIterator[dict[int, Part]]:
        """Reads each batch's messages, and cuts it further if it has too many cards.

        It stops when the partitions are revoked. A partition whose next message needs a schema that
        cannot be had goes no further, and is added to `unreadable`.
        """
        stopped: set[int] = set()
        for each in cuts:
            batch = {}
            for partition in (p for p in each if p not in stopped):
                part, error = await self._read(self.settler.marks[partition], each[partition])
                if error:
                    stopped.add(partition)
                    unreadable[partition] = error
                if part.received or not error:
                    batch[partition] = part
            kinds = {type(item.reading) for part in batch.values() for item in part.received}
            has_cards = Ticket in kinds or PayOrder in kinds
            for piece in split(batch, await self._ordered(batch)) if has_cards else [batch]:
                if self.revoked.is_set():
                    return
                yield piece

    async def _read(self, marks: Marks, batch: Batch) -> tuple[Part, Exception | None]:
        """Reads messages up to the first whose schema cannot be had, and says why it cannot."""
        if not (frames := frames_in(batch.messages)):
            return _receive(marks, batch, {}), None
        readers, error = await self._readers(frame.schema_id for frame in frames.values())
        if error:
            end = next(at for at, frame in frames.items() if frame.schema_id not in readers)
            batch = Batch([message for message in batch.messages if message.offset < end], end)
        binaries = {
            at: Binary(f, readers[f.schema_id]) for at, f in frames.items() if at < batch.end
        }
        return _receive(marks, batch, binaries), error

    async def _readers(self, ids: Iterable[str]) -> tuple[dict[str, Reader], Exception | None]:
        schemas, readers, failure = self.context.schemas, {}, None
        try:
            async for schema_id, reader in schemas.find(ids, _LOOK_UP_SECONDS):
                readers[schema_id] = reader
        except Exception as error:
            failure = error
        try:
            await schemas.keep(readers)
        except Exception as error:
            return {}, error
        return readers, failure

    async def _ordered(self, batch: Mapping[int, Part]) -> dict[BetKey, int]:
        """Bounds the cards of each ticket that a pay order names. It counts only if it must."""
        if not (keys := ordered_in(item for part in batch.values() for item in part.received)):
            return {}
        try:
            async with self.context.reserved.transaction() as tx:
                if (most := await most_cards(tx)) * len(keys) <= CARDS_PER_BATCH:
                    return dict.fromkeys(keys, most)
                return await count_cards(tx, keys)
        except FairsettleError:  # if it lasts, the batch meets it too, and is blamed
            return dict.fromkeys(keys, MAX_CARDS)

    async def _together_or_alone(self, batch: Mapping[int, Part]) -> dict[int, Exception]:
        """Settles a batch, and returns the error of each partition that failed.

        It tries all partitions in one transaction first, unless one of them has failed at this
        offset before. If that attempt fails without changing the ledger, it tries each alone.
        """
        announcer, marks = self.settler.announcer, self.settler.marks
        if len(batch) > 1 and not any(self.roster.is_suspect(marks[p]) for p in batch):
            if (error := await self._attempt(batch)) is None:
                return {}
            # These two failures can come after the Postgres commit, so they need a takeover. Any
            # other has left the ledger as it was, and the parts can be tried again.
            if isinstance(error, UnavailableError) or announcer.failure:
                return dict.fromkeys(batch, error)
        failures: dict[int, Exception] = {}
        for partition, part in batch.items():
            if error := announcer.failure or await self._attempt({partition: part}):
                failures[partition] = error
        return failures

    async def _attempt(self, batch: Mapping[int, Part]) -> Exception | None:
        times = list(chain.from_iterable(part.sent_at_ms for part in batch.values()))
        try:
            await self.settler.settle(batch)
        except Exception as error:
            if isinstance(error, TooSlowError):
                self.context.pace.ran_out_of_time(len(times))
            return error
        self.context.pace.succeeded()
        self.context.status.observe_answered(times)
        self.roster.note_working([self.settler.marks[partition] for partition in batch])
        return None


def _receive(marks: Marks, batch: Batch, binaries: Mapping[int, Binary]) -> Part:
    partition, epoch = marks.partition, marks.epoch
    received = [
        receive(
            Source(partition, message.offset, epoch),
            message.value,
            traceparent(message.headers),
            binaries.get(message.offset) if binaries else None,
        )
        for message in batch.messages
    ]
    return Part(received, [message.timestamp_ms for message in batch.messages], batch.end)
