"""Settles what one fetch brought, and keeps one partition's failure from stopping the others."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from worker.core.errors import TooSlowError, UnavailableError
from worker.services.stream.context import Context
from worker.services.stream.roster import Roster
from worker.services.stream.settler import Settler
from worker.stores.kafka.batching import cut
from worker.stores.kafka.cluster import messages_of
from worker.stores.kafka.records import Batch, Fetched


@dataclass(frozen=True)
class Batches:
    context: Context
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
        for batch in cut(parts, size, unreadable):
            if self.revoked.is_set():
                break
            if before := {partition: marks[partition] for partition in batch.keys() & sound}:
                failures = await self._together_or_alone({p: batch[p] for p in before})
                for partition, error in failures.items():
                    self.roster.blame(before[partition], error)
                sound -= failures.keys()
        for partition in unreadable.keys() & sound:
            self.roster.blame(marks[partition], unreadable[partition])
        self.roster.make_free(sound - unreadable.keys())

    async def _together_or_alone(self, batch: Mapping[int, Batch]) -> dict[int, Exception]:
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

    async def _attempt(self, batch: Mapping[int, Batch]) -> Exception | None:
        times = [message.timestamp_ms for part in batch.values() for message in part.messages]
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
