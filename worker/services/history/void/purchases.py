"""Finds the tickets that were bought in a void's range, whenever their draws were paid.

A payout does not say when its ticket was bought, so they are read from the accepted topic.
"""

import sys
from typing import NamedTuple

from worker.core.events.answers import Payout, Source
from worker.services.history.context import Context, chunks
from worker.services.history.scan.lookups import tickets_bought
from worker.services.history.scope import place_at
from worker.services.history.void.rulings import Request
from worker.stores.kafka.draw_topics import tickets_in
from worker.stores.ledger.verdicts import first_verdicts

_EARLIER_MS = 3_600_000  # in case the broker stamps events, by a clock that is behind the worker's


class Purchases(NamedTuple):
    payouts: frozenset[Source]
    """Where the payouts of those tickets are."""
    may_lack_some: bool
    """The topic no longer reaches back to the start of the range."""


async def find_purchases(context: Context, request: Request) -> Purchases:
    scope, cluster = request.scope, context.cluster
    if scope.until is None and scope.to_offset is None:
        return Purchases(frozenset(), False)  # what was bought in the range was also paid in it
    name = cluster.settings.topics.accepted
    since_ms = max(0, int(scope.since.timestamp() * 1000) - _EARLIER_MS) if scope.since else 0
    partitions = list(filter(scope.selects, (await cluster.topic(name)).partitions))
    payouts, may_lack_some = set[Source](), False
    for partition in partitions:
        bounds = await cluster.bounds(name, partition)
        start = await cluster.offset_at(name, partition, since_ms)
        start = bounds.stable if start is None else start
        may_lack_some |= start <= bounds.start and bounds.start > 0
        limits = _limits(request, partition)
        async for batch in tickets_bought(context, partition, start, bounds.stable, *limits):
            for chunk in chunks(filter(request.admits_ticket, tickets_in(batch))):
                async with context.database.transaction() as tx:
                    verdicts = await first_verdicts(tx, {(t.wallet_id, t.bet_id) for t in chunk})
                payouts.update(each.source for each in verdicts if isinstance(each, Payout))
    return Purchases(frozenset(payouts), may_lack_some)


def _limits(request: Request, partition: int) -> tuple[range, range]:
    """The places, and the whole seconds, that come no later than the end of the range."""
    until, to_offset = request.scope.until, request.scope.to_offset
    place = sys.maxsize
    if to_offset is not None and partition in request.epochs:
        place = place_at(request.epochs[partition], to_offset + 1)
    second = int(until.timestamp()) + 1 if until else sys.maxsize
    return range(-sys.maxsize, place), range(-sys.maxsize, second)
