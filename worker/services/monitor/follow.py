"""The next rounds and refunds to look at, from all partitions, in the order they were decided."""

import heapq
from itertools import takewhile
from operator import attrgetter

from worker.core.events.answers import Source
from worker.stores.ledger import monitor as store
from worker.stores.ledger.monitor import Refund, Round
from worker.stores.postgres.database import Transaction


async def next_rounds(
    tx: Transaction, unread: list[tuple[Source, Source]], most: int
) -> tuple[list[Round | Refund], bool]:
    """Reads the next rounds and refunds, and moves the cursors past them.

    Also returns whether more are waiting.
    """
    behind = [(cursor, end) for cursor, end in unread if cursor != end]
    limit = max(1, most // max(1, len(behind)))
    pages = [await store.rounds(tx, cursor, end, limit) for cursor, end in behind]
    # A stake may depend on earlier results, never on later ones, and the checks rely on that. So
    # no partition is read further in time than the others.
    full = [max(r.settled_at for r in page) for page in pages if len(page) == limit]
    taken = []
    for (cursor, end), page in zip(behind, pages, strict=True):
        kept = list(takewhile(lambda r: r.settled_at <= min(full), page)) if full else page
        if len(kept) == len(page) < limit:
            await store.move_cursor(tx, end)
        elif kept:
            await store.move_cursor(
                tx, Source(cursor.partition, kept[-1].offset + 1, kept[-1].epoch)
            )
        taken.append(kept)
    return list(heapq.merge(*taken, key=attrgetter("settled_at"))), bool(full)
