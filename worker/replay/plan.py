"""How far to replay each partition, and whether it is held."""

from dataclasses import dataclass, replace
from datetime import datetime

from worker.broker.cluster import Bounds, Committed
from worker.broker.outputs import outputs_id
from worker.errors import FairsettleError, HoldError
from worker.events.answers import Event
from worker.events.decode import read_bet
from worker.ledger.marks import Marks, Note, read_marks
from worker.replay.context import Context
from worker.replay.evidence import Output
from worker.replay.scope import Place, place_at, place_of, source_at
from worker.standing.holds import check_log, output_positions, partitions_behind
from worker.standing.pending import find_unannounced

_NO_LOG = Bounds(0, 0, 0)


@dataclass(frozen=True)
class Hold:
    """A partition that no worker will settle until a replay has brought its marks to `resume`."""

    resume: Marks
    loss: str | None
    """What an operator must first accept is gone."""


@dataclass(frozen=True)
class Plan:
    marks: Marks
    epoch: int
    """Of the messages on the topic and in the archive."""
    log: Bounds
    start: Place
    end: Place
    worked: Place
    """A worker has seen every message below this."""
    outputs: tuple[Output, Output]
    proofs: tuple[Place, Place]
    """For payouts and for rejections: see `Output.proof_from`."""
    hold: Hold | None = None
    selected: bool = True

    @property
    def partition(self) -> int:
        return self.marks.partition

    @property
    def announced(self) -> Place:
        return place_at(self.marks.epoch, self.marks.announced)


async def make_plans(context: Context) -> list[Plan]:
    """For every partition: evidence on one that is not selected can still bear on one that is."""
    cluster, topics = context.cluster, context.cluster.settings.topics
    bets, outputs = await cluster.topic(topics.bets), await outputs_id(cluster)
    partitions = (await cluster.topic(topics.payouts)).partitions
    if unknown := set(context.scope.partitions) - set(partitions):
        raise FairsettleError(f"there is no partition {min(unknown)}; the last is {partitions[-1]}")
    # The group's offsets come first. A live worker records before it commits, so an offset above
    # marks that were read later is never its doing.
    committed = await cluster.committed()
    async with context.database.transaction() as tx:
        known = await read_marks(tx)
    everyone = [known.get(p) or Marks(p, bets.id, outputs) for p in partitions]
    behind = await partitions_behind(cluster, context.database, everyone, committed)
    return [
        await _plan(context, marks, committed.get(marks.partition), marks.partition in behind)
        for marks in everyone
    ]


async def _plan(context: Context, marks: Marks, group: Committed | None, behind: bool) -> Plan:
    cluster, partition = context.cluster, marks.partition
    bets, outputs_now = await cluster.topic(cluster.settings.topics.bets), await outputs_id(cluster)
    log = _NO_LOG
    if partition in bets.partitions:
        log = await cluster.bounds(cluster.settings.topics.bets, partition)
    note = group and Note.read(group.note)
    same = marks.outputs_id == outputs_now
    original = same and marks.outputs_original and not (note and note.outputs_id != outputs_now)
    outputs, proofs = [], []
    for topic, position in output_positions(cluster, marks, outputs_now).items():
        output = Output(cluster, topic, partition, await cluster.bounds(topic, partition))
        # Marks that have never been used say nothing of where the topic stood.
        known_position = position if same and (marks.announced or marks.epoch or original) else None
        outputs.append(output)
        proofs.append(await output.proof_from(marks, known_position, original))
    announced = place_at(marks.epoch, marks.announced)
    plan = Plan(
        marks,
        marks.epoch,
        log,
        0,
        announced,
        announced,
        (outputs[0], outputs[1]),
        (proofs[0], proofs[1]),
    )

    undecided = await _undecided(context, marks, group)
    skipped = group is not None and group.offset > marks.recorded
    if behind or skipped or undecided or marks.mending or not await _log_goes_on(context, plan):
        resume = replace(
            marks,
            topic_id=bets.id,
            outputs_id=outputs_now,
            outputs_original=original,
            mending=False,
        )
        plan = await _reach_beyond(context, plan, group, Hold(resume, undecided))
    return plan


async def _log_goes_on(context: Context, plan: Plan) -> bool:
    if plan.log is _NO_LOG:
        bets = await context.cluster.topic(context.cluster.settings.topics.bets)
        return bets.id == plan.marks.topic_id
    try:
        await check_log(context.cluster, plan.marks)
    except HoldError:
        return False
    return True


async def _undecided(context: Context, marks: Marks, group: Committed | None) -> str | None:
    try:
        await find_unannounced(context.cluster, context.database, marks, group)
    except HoldError as hold:
        if hold.reason == "log_truncated":
            return "an output topic has lost its last events"
        return (
            f"cannot tell whether offsets {marks.announced} to {marks.recorded - 1} were announced"
        )
    return None


async def _reach_beyond(context: Context, plan: Plan, group: Committed | None, hold: Hold) -> Plan:
    """Extends a held partition's plan to all that was answered, skipped or lost."""
    marks, log = plan.marks, plan.log
    lasts = [event for output in plan.outputs if (event := await output.last_event())]
    last = max(lasts, key=lambda event: place_of(event.source), default=None)
    worked = [plan.announced]
    if group and (note := Note.read(group.note)):
        worked.append(place_at(note.epoch, group.offset))
    answered = [place_of(last.source) + 1] if last else []
    furthest = max(place_at(marks.epoch, marks.recorded), *worked, *answered)
    reach = source_at(marks.partition, furthest)
    epoch, offset = reach.epoch, reach.offset
    plan = replace(plan, epoch=epoch, worked=max(*worked, *answered, 0))

    losses = [hold.loss] if hold.loss else []
    recorded = place_at(marks.epoch, marks.recorded)
    moved_on = furthest > recorded or (group is not None and group.offset > marks.recorded)
    if moved_on and max(plan.proofs) > recorded:
        # Resuming without these verdicts would answer a repeat of their bets a second time.
        losses.append(
            f"cannot tell how bets from offset {marks.recorded} on were answered: the ledger "
            "lacks them, and the output topics no longer reach back that far"
        )

    same_topic = hold.resume.topic_id == marks.topic_id or epoch > marks.epoch
    if not same_topic or log.end < offset or not await _is_on_log(context, plan, last):
        # The archive, if there is one, is of the topic that is gone.
        archived = context.spool.archived(marks.partition, offset, 2**62)
        end = max((found + 1 for found, _ in archived), default=offset)
        resume = replace(hold.resume, epoch=epoch + 1, recorded=log.start, announced=log.start)
        losses.append(
            f"the bets topic was recreated or cut short: any bets from offset {end} on are gone"
        )
        hold = Hold(resume, "; ".join(losses))
        return replace(plan, log=_NO_LOG, end=place_at(epoch, end), hold=hold)

    end = max(offset, log.start, min(group.offset, log.stable) if group else 0)
    gone = max(0, log.start - offset) - context.spool.count_archived(
        marks.partition, offset, log.start
    )
    if gone:
        losses.append(f"{gone:,} offsets from {offset} to {log.start - 1} were deleted unread")
    resume = replace(hold.resume, epoch=epoch, recorded=end, announced=end)
    return replace(plan, end=place_at(epoch, end), hold=Hold(resume, "; ".join(losses) or None))


async def _is_on_log(context: Context, plan: Plan, event: Event | None) -> bool:
    """False if the topic has another message where this event's bet stood."""
    if event is None or event.source.epoch != plan.epoch or event.source.offset < plan.log.start:
        return True
    topic, offset = context.cluster.settings.topics.bets, event.source.offset
    found = [
        getattr(read_bet(message.value), "bet_id", None)
        async for batch in context.cluster.read(topic, plan.partition, offset, offset + 1)
        for message in batch.messages
    ]
    return found == [event.bet_id]


async def narrow(context: Context, plan: Plan) -> Plan:
    """Cuts a plan to the operator's range. A hold is lifted by a whole plan or not at all."""
    scope = context.scope
    if scope.partitions and plan.partition not in scope.partitions:
        return replace(plan, selected=False, hold=None)
    starts = [scope.from_offset, await _offset_at(context, plan, scope.since)]
    ends = [await _offset_at(context, plan, scope.until)]
    ends.append(None if scope.to_offset is None else scope.to_offset + 1)
    start = max((place_at(plan.epoch, o) for o in starts if o is not None), default=0)
    end = min([plan.end, *(place_at(plan.epoch, o) for o in ends if o is not None)])
    if plan.hold and (scope.filters or start > plan.announced or end < plan.end):
        context.findings.notes.append(
            f"partition {plan.partition} is held, and this range leaves out part of its gap, so "
            f"nothing from offset {plan.marks.announced} on was checked; replay with no range"
        )
        return replace(plan, start=start, end=min(end, plan.announced), hold=None)
    return replace(plan, start=start, end=end)


async def _offset_at(context: Context, plan: Plan, time: datetime | None) -> int | None:
    if time is None:
        return None
    topic, milliseconds = (
        context.cluster.settings.topics.bets,
        max(0, round(time.timestamp() * 1000)),
    )
    if plan.log is _NO_LOG:
        found = context.spool.first_archived(plan.partition, 2**62, milliseconds)
        return source_at(plan.partition, plan.end).offset if found is None else found
    found = context.spool.first_archived(plan.partition, plan.log.start, milliseconds)
    if found is None:
        found = await context.cluster.offset_at(topic, plan.partition, milliseconds)
    return plan.log.end if found is None else found
