"""Which of a pipeline's partitions may be fetched, and which must be taken over first.

A partition is *waiting* until it has been taken over. After that it is *free*, or *busy* with a
batch. Any failure puts the partitions that it touched back to waiting.
"""

import asyncio
from collections.abc import Collection, Mapping

from worker.services.stream.retry import Backoff, failed, recovered
from worker.status import PartitionActivity, Status
from worker.stores.ledger.marks import Marks


class Roster:
    def __init__(self, activities: Mapping[int, PartitionActivity], status: Status) -> None:
        self.waiting = set(activities)
        self.free: dict[int, None] = {}
        """An ordered set. The partitions that have gone longest without a batch come first."""
        self.has_newcomers = False
        """Whether any partition has been taken over since the last fetch."""
        self.backoff = Backoff()
        """When the waiting partitions may next be taken over."""
        self.changed = asyncio.Event()
        self._activities = activities
        self._status = status

    @property
    def taken_over(self) -> set[int]:
        return self._activities.keys() - self.waiting

    def make_free(self, partitions: Collection[int]) -> None:
        self.has_newcomers |= not self.waiting.isdisjoint(partitions)
        self.waiting.difference_update(partitions)
        self.free |= dict.fromkeys(partitions)
        self.changed.set()

    def make_busy(self, partitions: Collection[int]) -> None:
        for partition in partitions:
            del self.free[partition]

    def set_aside(self, partitions: Collection[int], error: Exception) -> None:
        """Puts partitions back to waiting, to be taken over again after a pause."""
        activities = [self._activities[partition] for partition in partitions]
        self.backoff.schedule(afresh=any(activity.problem is None for activity in activities))
        failed(error, *activities)
        self._status.retries += len(partitions)
        self.waiting.update(partitions)
        for partition in partitions:
            self.free.pop(partition, None)
        self.changed.set()

    def blame(self, marks: Marks, error: Exception) -> None:
        """Sets a partition aside, and remembers that its batch at these marks failed."""
        self._activities[marks.partition].failed_at = marks.recorded_to
        self.set_aside([marks.partition], error)

    def is_suspect(self, marks: Marks) -> bool:
        """Whether the partition's next batch has failed before."""
        return self._activities[marks.partition].failed_at == marks.recorded_to

    def note_working(self, everyone: Collection[Marks]) -> None:
        """Reports the partitions as ready, except the suspects.

        A suspect stays unready until its batch is settled, so that an alert keeps firing.
        """
        recovered(*(self._activities[m.partition] for m in everyone if not self.is_suspect(m)))
