"""What an output topic can still prove.

A worker announces in the order of its bets, and a replay's events come later still. So if a
worker's event for an earlier bet is still on the topic, any event for this bet would be too, and
finding none proves that there never was one. Without such a proof, a missing event may merely have
expired.
"""

import contextlib
import sys
from dataclasses import dataclass

from worker.core.events.answers import Event
from worker.services.history.scope import Place, place_at, place_of
from worker.stores.kafka.cluster import Bounds, Cluster
from worker.stores.kafka.headers import is_late
from worker.stores.kafka.outputs import event_in, first_timely, read_answers
from worker.stores.ledger.marks import Marks

_NEAR_ENOUGH_OFFSETS = 2000


@dataclass(frozen=True)
class Output:
    """One partition of an output topic."""

    cluster: Cluster
    topic: str
    partition: int
    bounds: Bounds
    position: int = 0
    """The offset saved with the marks. The ledger has had a row for every event below it."""
    floor: Place | None = None
    """The topic was sent every event from this place on. See `standing.outputs`."""

    async def proof_from(self, marks: Marks, position: int | None) -> Place:
        """Finds the place from which a missing event proves that none was ever sent.

        0 means that this holds for every bet. `position` is the offset saved with the marks, or
        None if they may not refer to this very topic.
        """
        if self.floor is not None and self.bounds.start == 0:
            return self.floor
        places = [sys.maxsize]
        if position is not None and self.bounds.start <= position <= self.bounds.end:
            places.append(place_at(marks.epoch, marks.announced))
        if (first := await self.first_timely(self.bounds.start)) is not None:
            places.append(first)
        return max(min(places), self.floor or 0)

    async def seek(self, place: Place) -> int:
        """Finds an offset below which there is no event for `place` or for any later one."""
        low, high = self.bounds.start, self.bounds.stable
        while place and high - low > _NEAR_ENOUGH_OFFSETS:
            middle = (low + high) // 2
            first = await self.first_timely(middle)
            low, high = (middle, high) if first is not None and first < place else (low, middle)
        return low

    async def seek_unrecorded(self, place: Place, announced: Place) -> int:
        """As `seek`, and also at or below every late event that the ledger may lack."""
        position = max(self.position, self.bounds.start)
        if place >= announced and position <= self.bounds.end:
            return position
        return min(position, await self.seek(place))

    async def position_for(self, place: Place, known: int) -> int:
        """Finds the highest offset that provably has no event for `place` or later below it.

        `known` is an offset already known to have none. It is returned if too much of the topic has
        expired to prove a higher one.
        """
        start = max(known, await self.seek(place))
        reaches_back = known >= self.bounds.start or start > self.bounds.start
        batches = self.cluster.read(self.topic, self.partition, start, self.bounds.stable)
        async with contextlib.aclosing(batches):
            async for batch in batches:
                for message in batch.messages:
                    if (event := event_in(message)) is None:
                        continue
                    if place_of(event.source) >= place:
                        return message.offset if reaches_back else known
                    reaches_back |= not is_late(message.headers)
        return max(start, self.bounds.stable) if reaches_back else known

    async def offset_at(self, time_ms: int) -> int:
        """Finds the offset of the first event sent at or after that time, or else the end."""
        found = await self.cluster.offset_at(self.topic, self.partition, time_ms)
        return self.bounds.end if found is None else min(found, self.bounds.end)

    async def last_event(self, end: int) -> Event | None:
        """Finds, among the events below offset `end`, the one whose bet came last."""
        last: Event | None = None
        found_timely = False
        while end > self.bounds.start and not found_timely:
            start = max(self.bounds.start, end - _NEAR_ENOUGH_OFFSETS)
            async for answers in read_answers(self.cluster, self.topic, self.partition, start, end):
                found_timely |= bool(answers.timely)
                events = [*answers.timely, *answers.late, *([last] if last else [])]
                last = max(events, key=lambda event: place_of(event.source), default=None)
            end = start
        return last

    async def first_timely(self, start: int) -> Place | None:
        """Finds the first event that a worker sent from offset `start` on, and its bet's place."""
        end = self.bounds.stable
        first = await first_timely(self.cluster, self.topic, self.partition, start, end)
        return place_of(first) if first else None
