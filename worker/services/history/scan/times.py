"""Turns `--since` and `--until` into a span of one partition.

A bet's Kafka timestamp may come from a wallet's clock, so it can be wrong and out of order. Its row
may be missing or altered, and its event may have expired. So the span runs from the first bet to
the last that any of the three puts in the range.
"""

import sys
from datetime import datetime

from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.services.history.context import Context
from worker.services.history.scan.evidence import Output
from worker.services.history.scan.lookups import last_stamped
from worker.services.history.scan.plan import NO_LOG, Plan, Span, cover
from worker.services.history.scope import place_at, place_of, source_at
from worker.stores.ledger.replay_rows import decided_between

_NOTHING = Span(0, 0)


async def span_in_time(context: Context, plan: Plan) -> Span | None:
    """Finds the span that `--since` and `--until` select, or None if neither applies here."""
    scope = context.scope
    if not (scope.since or scope.until) or not scope.selects(plan.partition):
        return None
    since, until = scope.since or EARLIEST_TIME, scope.until or LATEST_TIME
    since_ms, until_ms = _milliseconds(since), _milliseconds(until)
    spans = [await _stamped(context, plan, since_ms, until_ms)]
    spans += [await _announced(output, since_ms, until_ms) for output in plan.outputs]
    async with context.database.transaction(deadline=False) as tx:
        if decided := await decided_between(tx, plan.partition, since, until):
            spans.append(Span(place_of(decided[0]), place_of(decided[1]) + 1))
    start, end = cover(spans)
    return Span(start if scope.since else 0, end if scope.until else plan.end)


def _milliseconds(time: datetime) -> int:
    return max(0, round(time.timestamp() * 1000))


async def _stamped(context: Context, plan: Plan, since_ms: int, until_ms: int) -> Span:
    start = await _first_stamped(context, plan, since_ms) if context.scope.since else 0
    end = await _first_stamped(context, plan, until_ms)
    # Kafka finds only the first later stamp. Earlier ones may follow it, so the rest is searched.
    in_range = range(since_ms, until_ms)
    last = context.spool.last_dumped(plan.partition, _archive_end(plan), in_range)
    if context.scope.until:
        stop = min(plan.log.stable, plan.end - place_at(plan.epoch, 0))
        later = await last_stamped(
            context, plan.partition, max(end, plan.log.start), stop, in_range
        )
        last = last if later is None else later
    if last is not None:
        end = max(end, last + 1)
    return Span(place_at(plan.epoch, start), place_at(plan.epoch, end))


async def _first_stamped(context: Context, plan: Plan, time_ms: int) -> int:
    """The first offset stamped at or after that time, or else the end."""
    found = context.spool.first_dumped(plan.partition, _archive_end(plan), time_ms)
    if found is not None:
        return found
    if plan.log is NO_LOG:
        return source_at(plan.partition, plan.end).offset
    topic = context.cluster.settings.topics.bets
    found = await context.cluster.offset_at(topic, plan.partition, time_ms)
    return plan.log.end if found is None else found


def _archive_end(plan: Plan) -> int:
    """The offset up to which the dump is used: where the topic's own messages start."""
    return sys.maxsize if plan.log is NO_LOG else plan.log.start


async def _announced(output: Output, since_ms: int, until_ms: int) -> Span:
    start, end = await output.offset_at(since_ms), await output.offset_at(until_ms)
    if start >= end:
        return _NOTHING
    first, last = await output.first_timely(start), await output.last_event(end)
    return _NOTHING if first is None or last is None else Span(first, place_of(last.source) + 1)
