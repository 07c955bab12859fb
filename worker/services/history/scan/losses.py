"""Keeps bets whose verdicts are lost for good from being answered a second time.

Their messages say which ids and nonces were used. The log keeps the range, so every later rebuild
reads those messages again, for as long as the bets topic has them.
"""

from collections.abc import Iterable
from dataclasses import replace

from worker.core.events.answers import Source, position_of
from worker.core.events.bet import Malformed, PayOrder
from worker.core.events.framing import frame_of
from worker.core.events.log_entry import Action, Change, LogEntry
from worker.core.settlement.facts import all_readings, keys_of, receive
from worker.services.controls.log import logged
from worker.services.history.context import Context
from worker.services.history.mender import Mender
from worker.services.history.scan import streams
from worker.services.history.scan.plan import Plan, Span
from worker.services.history.scan.readings import open_frames
from worker.services.history.scope import place_at, source_at
from worker.services.history.turn import Turn
from worker.stores.kafka.headers import schema_header
from worker.stores.ledger.archived_bets import remember_lost
from worker.stores.ledger.operator_log import write_entry
from worker.stores.ledger.tickets import find_tickets


def logged_losses(log: Iterable[LogEntry], partition: int) -> tuple[Span, ...]:
    return tuple(
        Span(place_at(*entry.subject["from"]), place_at(*entry.subject["until"]))
        for entry in log
        if entry.action == Action.VERDICTS_LOST and entry.subject["partition"] == partition
    )


async def log_loss(turn: Turn, start: Source, end: Source) -> None:
    subject = {"partition": start.partition, "from": position_of(start), "until": position_of(end)}
    async with logged(turn.cluster, turn.database, turn.transaction) as tx:
        await write_entry(tx, turn.author, Change(Action.VERDICTS_LOST, subject, None, None))


async def use_up_lost_ids(context: Context, mender: Mender, plan: Plan) -> Plan:
    """Logs the loss that releasing this partition accepts, and uses up every lost id in it."""
    if plan.hold and (span := plan.hold.unknown) and span not in plan.lost:
        await log_loss(mender, *(source_at(plan.partition, place) for place in span))
        plan = replace(plan, lost=(*plan.lost, span))
    count = 0
    for span in plan.lost:
        async for page in streams.messages(context, replace(plan, start=span.start, end=span.end)):
            frames = {at: f for at, m in page if (f := frame_of(m.value, schema_header(m.headers)))}
            binaries = await open_frames(context.schemas, frames)
            batch = [
                receive(source_at(plan.partition, place), sent.value, None, binaries.get(place))
                for place, sent in page
            ]
            readings = [each for each in all_readings(batch) if not isinstance(each, Malformed)]
            async with mender.transaction() as tx:
                # A ticket whose draw is unfinished was answered only if its pay order was read.
                waiting = await find_tickets(tx, keys_of(readings))
                answered = [
                    each
                    for each in readings
                    if isinstance(each, PayOrder) or (each.wallet_id, each.bet_id) not in waiting
                ]
                await remember_lost(tx, answered)
            count += len(answered)
    if count:
        context.findings.notes.append(
            f"partition {plan.partition}: the ids of {count:,} messages with lost verdicts "
            "stay used"
        )
    return plan
