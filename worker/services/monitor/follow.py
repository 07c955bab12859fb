"""The next rounds and refunds to look at, from all partitions, in the order they were decided.

A stake may depend on earlier results, never on later ones, and the checks rely on that. So no
partition is taken further in time than the others. What was read beyond that time must be read
again, so pages are small, and only the partition that is furthest behind gets another.
"""

import heapq
from bisect import bisect_right
from datetime import UTC, datetime
from itertools import accumulate
from operator import attrgetter

from worker.core.events.answers import Source
from worker.services.monitor.rests import step
from worker.stores.ledger import monitor as store
from worker.stores.ledger.monitor import Refund, Round, Span
from worker.stores.postgres.database import Transaction

_PAGES_PER_PARTITION = 10
_LOWEST_OFFSET, _HIGHEST_OFFSET = -(2**63), 2**63 - 1
_EARLIEST, _LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
_time_of = attrgetter("settled_at")


class _Reading:
    """What a pass has read of one partition."""

    def __init__(self, cursor: Source, end: Source) -> None:
        self.rows: list[Round | Refund] = []
        self.reached = _EARLIEST
        """The latest time that was read, or `_LATEST` once there is no more to read."""
        self._end, self._epoch, self._offset = end, cursor.epoch, cursor.offset

    @property
    def next_span(self) -> Span:
        stop = _HIGHEST_OFFSET if self._epoch < self._end.epoch else self._end.offset
        return Span(self._end.partition, self._epoch, self._offset, stop)

    def add(self, page: list[Round | Refund], is_full: bool) -> None:
        self.rows += page
        self.reached = max([self.reached, *map(_time_of, page)])
        if is_full:
            self._offset = page[-1].offset + 1
        elif self._epoch < self._end.epoch:
            self._epoch, self._offset = self._epoch + 1, _LOWEST_OFFSET
        else:
            self.reached = _LATEST

    def cut(self, horizon: datetime) -> Source | None:
        """Drops the rows from the first one after that time. Returns the cursor, if it moves."""
        kept = bisect_right(list(accumulate(map(_time_of, self.rows), max)), horizon)
        if self.reached == _LATEST and kept == len(self.rows):
            return self._end
        del self.rows[kept:]
        if not self.rows:
            return None
        return Source(self._end.partition, self.rows[-1].offset + 1, self.rows[-1].epoch)


async def next_rounds(
    tx: Transaction, unread: list[tuple[Source, Source]], most: int
) -> tuple[list[Round | Refund], bool]:
    """Reads the next rounds and refunds, about `most` at most, and moves the cursors past them.

    Also returns whether more are waiting.
    """
    readings = [_Reading(cursor, end) for cursor, end in unread if cursor != end]
    limit = max(1, most // (_PAGES_PER_PARTITION * max(1, len(readings))))
    while (horizon := min((each.reached for each in readings), default=_LATEST)) < _LATEST:
        if horizon > _EARLIEST and sum(len(each.rows) for each in readings) >= most:
            break
        behind = [each for each in readings if each.reached == horizon]
        async with step():
            pages = await store.rounds(tx, [each.next_span for each in behind], limit)
            for each, page in zip(behind, pages, strict=True):
                each.add(page, len(page) == limit)
    await store.move_cursors(tx, [cursor for each in readings if (cursor := each.cut(horizon))])
    return list(heapq.merge(*(each.rows for each in readings), key=_time_of)), horizon < _LATEST
