"""Reads a partition's messages, rows and events, and spools where they do not plainly agree."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import Any

from msgspec.structs import replace

from worker.core.events.answers import Adjustment, Payout, Rejection, Verdict
from worker.core.events.bet import Reading
from worker.core.events.erasure import is_erased
from worker.services.history.context import Context
from worker.services.history.scan import streams
from worker.services.history.scan.derive import derive_payouts, require_games
from worker.services.history.scan.judge import fits_message, quotes
from worker.services.history.scan.plan import Plan, offsets_of
from worker.services.history.scan.readings import read_all_as_decided
from worker.services.history.scan.spool import Case
from worker.services.history.scan.streams import Stream
from worker.services.history.scope import Place, place_of, source_at
from worker.stores.kafka.headers import schema_header, traceparent
from worker.stores.ledger.replay_rows import adjustments_at, adjustments_between, wrong_lines


async def scan(context: Context, plan: Plan, advance: Callable[[int], object]) -> None:
    async with AsyncExitStack() as stack:
        pages: list[streams.Pages[Any]] = [
            streams.messages(context, plan),
            streams.rows(context, plan),
        ]
        pages += [streams.events(context, plan, output) for output in plan.outputs]
        accounts = [await stack.enter_async_context(Stream(each)) for each in pages]
        without_message = 0
        async for start, end, found in streams.side_by_side(plan, accounts):
            messages, rows, payouts, rejections = found
            context.spool.add_compared(plan.partition, start, rows.values())
            twice = payouts.keys() & rejections.keys()
            context.spool.add_late(rejections[place] for place in twice)
            events = rejections | payouts
            await _compare(context, plan, start, end, messages, rows, events)
            without_message += len((rows.keys() | events.keys()) - messages.keys())
            advance(len(messages))
    _note_eaten(context, plan, without_message)
    if plan.catches_up and plan.start:
        _note_late_events_gone(context, plan)


async def _compare(
    context: Context,
    plan: Plan,
    start: Place,
    end: Place,
    messages: dict[Place, streams.Sent],
    rows: dict[Place, Verdict],
    events: dict[Place, Verdict],
) -> None:
    scope, games = context.scope, context.rules.games
    sent = (
        (place, message, schema_header(headers), events.get(place) or rows.get(place))
        for place, (message, headers) in messages.items()
    )
    readings = await read_all_as_decided(context.schemas, sent)
    places = messages.keys() | rows.keys() | events.keys()
    if scope.filters:
        places = {p for p in places if scope.admits(readings.get(p), rows.get(p), events.get(p))}
    context.findings.checked += len(places)

    paid: list[tuple[Payout, Reading | None]] = []
    agreed: set[Place] = set()
    for place in places:
        if (event := events.get(place)) is None or event != rows.get(place):
            continue
        if isinstance(event, Rejection):
            if place not in messages or quotes(event, messages[place].value):
                agreed.add(place)
        elif is_erased(event):
            agreed.add(place)
        elif place not in messages or fits_message(event, messages[place].value, readings[place]):
            paid.append((event, readings.get(place)))

    bad_lines, adjustments = await _beside_rows(context, plan, start, end)
    require_games([event for event in events.values() if isinstance(event, Payout)], games)
    for source, right in (await derive_payouts(context, paid)).items():
        event = events[place := place_of(source)]
        if isinstance(event, Payout) and event == replace(right, settled_at=event.settled_at):
            agreed.add(place)

    suspect = (places - agreed) | bad_lines | {place_of(a.source) for a in adjustments}
    cases = {
        place: Case(
            source_at(plan.partition, place),
            messages[place].value if place in messages else None,
            rows.get(place),
            [events[place]] if place in events else [],
            lines_are_wrong=place in bad_lines,
            traceparent=traceparent(messages[place].headers) if place in messages else None,
            schema_header=schema_header(messages[place].headers) if place in messages else None,
        )
        for place in sorted(suspect)
    }
    for adjustment in adjustments:
        cases[place_of(adjustment.source)].adjustment_rows.append(adjustment)
    context.spool.add_cases(cases.values())
    context.spool.remember(e for case in cases.values() for e in case.events if e != case.row)


async def _beside_rows(
    context: Context, plan: Plan, start: Place, end: Place
) -> tuple[set[Place], list[Adjustment]]:
    """Reads where the lines are wrong in a stretch, and its adjustments."""
    at = partial(source_at, plan.partition)
    async with context.database.transaction(deadline=plan.picked is None) as tx:
        if (picked := plan.picked_in(start, end)) is None:
            wrong = await wrong_lines(tx, at(start), at(end))
            adjustments = await adjustments_between(tx, at(start), at(end))
        else:
            wrong = [each for p in picked for each in await wrong_lines(tx, at(p), at(p + 1))]
            adjustments = await adjustments_at(tx, list(map(at, picked)))
    return set(map(place_of, wrong)), adjustments


def _note_eaten(context: Context, plan: Plan, without_message: int) -> None:
    start, end = offsets_of(plan)
    gap_end = min(end, plan.log.start)
    expired = start < gap_end and context.spool.first_dumped(plan.partition, start + 1) is None
    # A time before the first message resolves to that message, which hides what went before it.
    hidden = context.scope.since is not None and 0 < start == plan.log.start
    has_lost_messages = plan.log.start > 0 or plan.epoch > 0
    if expired or hidden or (without_message and has_lost_messages):
        context.findings.notes.append(
            f"partition {plan.partition}: retention has eaten part of the range (the topic starts "
            f"at offset {plan.log.start}). {without_message:,} verdicts were checked without "
            "their message; --archive can supply messages"
        )


def _note_late_events_gone(context: Context, plan: Plan) -> None:
    recreated = plan.hold and plan.hold.resume.outputs_id != plan.marks.outputs_id
    if recreated or any(output.position < output.bounds.start for output in plan.outputs):
        context.findings.notes.append(
            f"partition {plan.partition}: the output topics no longer reach back to the ledger's "
            "marks, so adjustments that were sent since then may be missing from the ledger"
        )
