"""How far to replay each partition, and what would lift its hold. No I/O: `planner` does that."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from worker.core.events.answers import Source
from worker.services.history.scan.evidence import Output
from worker.services.history.scope import Place, Scope, place_at, place_of, source_at
from worker.stores.kafka.cluster import Bounds, Committed
from worker.stores.ledger.marks import Marks, Note

NO_LOG = Bounds(0, 0, 0)


class Span(NamedTuple):
    start: Place
    end: Place
    """Excluded."""


@dataclass(frozen=True)
class Gap:
    """A partition that no worker will settle until a replay has brought its marks to `resume`."""

    resume: Marks
    loss: str | None
    """Describes what has been lost, if anything. An operator must acknowledge it first."""
    loses_events: bool = False
    """Whether the output topics may lack events of verdicts that the ledger has."""
    unknown: Span | None = None
    """The bets that were answered, though neither the ledger nor Kafka can say how."""


@dataclass(frozen=True)
class Plan:
    marks: Marks
    epoch: int
    """The epoch of the messages on the bets topic and in the dump."""
    log: Bounds
    start: Place
    end: Place
    worked: Place
    """A worker has seen every message below this."""
    outputs: tuple[Output, Output]
    proofs: tuple[Place, Place]
    """For payouts and for rejections, the place that `Output.proof_from` gives."""
    hold: Gap | None = None
    """The partition's hold, if this plan can lift it."""
    left_held: bool = False
    """The partition is held, and the operator's range or filter leaves out part of its gap."""
    selected: bool = True
    catches_up: bool = False
    """Whether to read late events for bets below `start`, if sent since the marks were saved."""
    outputs_id: str = ""
    lost: tuple[Span, ...] = ()
    """Where an operator has accepted that verdicts are lost."""
    is_narrow: bool = False
    """Whether the operator asked for less than everything, so the topics' indexes may be used."""
    picked: tuple[Place, ...] | None = None
    """The only places in the range that can fit the filters, in order, if those are known."""

    @property
    def partition(self) -> int:
        return self.marks.partition

    @property
    def announced(self) -> Place:
        return place_at(self.marks.epoch, self.marks.announced)

    @property
    def floor(self) -> Place:
        """The `archived` mark. No rows or events are looked for below it."""
        return place_of(self.marks.archived)

    @property
    def reached(self) -> Source:
        """The first message that no worker is known to have read."""
        recorded = place_at(self.marks.epoch, self.marks.recorded)
        return source_at(self.partition, max(recorded, self.worked))

    def picked_in(self, start: Place, end: Place) -> Sequence[Place] | None:
        if self.picked is None:
            return None
        return self.picked[bisect_left(self.picked, start) : bisect_left(self.picked, end)]

    def is_lost(self, source: Source) -> bool:
        return any(span.start <= place_of(source) < span.end for span in self.lost)

    def is_earlier(self, source: Source) -> bool:
        """Whether a bet lies below the range. That happens only in a plan that `catches_up`."""
        return place_of(source) < self.start


def offsets_of(plan: Plan) -> tuple[int, int]:
    """The plan's start and end as offsets in `plan.epoch`, leaving out earlier epochs."""
    first = place_at(plan.epoch, 0)
    return max(0, plan.start - first), max(0, plan.end - first)


def follow_workers(
    plan: Plan, hold: Gap, group: Committed | None, last: Source | None
) -> tuple[Plan, Gap]:
    """Extends a held plan to all that workers have seen. `last` is the last bet answered."""
    worked = [plan.announced, *(output.floor for output in plan.outputs if output.floor)]
    if group and (note := Note.read(group.note)):
        worked.append(place_at(note.epoch, group.offset))
    if last:
        worked.append(place_of(last) + 1)
    plan = replace(plan, worked=max(worked))

    marks = plan.marks
    recorded = place_at(marks.epoch, marks.recorded)
    moved_on = plan.worked > recorded or (group is not None and group.offset > marks.recorded)
    if moved_on and max(plan.proofs) > recorded:
        # Resuming without these verdicts would answer a repeat of their bets a second time.
        unknown = Span(recorded, min(plan.worked, max(plan.proofs)))
        hold = _with_loss(
            replace(hold, unknown=unknown if unknown.start < unknown.end else None),
            f"cannot tell how bets from offset {marks.recorded} on were answered: the ledger "
            "lacks them, and the output topics no longer reach back that far",
        )
    return replace(plan, epoch=plan.reached.epoch), hold


def log_goes_on(plan: Plan, topic_id: str) -> bool:
    """Whether the topic's id and length fit the log that the workers were reading."""
    # Events of a later epoch show that the new topic was acknowledged before.
    same_topic = topic_id == plan.marks.topic_id or plan.epoch > plan.marks.epoch
    return same_topic and plan.log.end >= plan.reached.offset


def resume_on_new_log(plan: Plan, hold: Gap, last_dumped: int | None) -> Plan:
    """Plans the replay of a partition whose bets topic was recreated or cut short.

    The old messages come from the dump, if it has them. Work resumes in the next epoch.
    """
    end = plan.reached.offset
    if last_dumped is not None:
        end = max(end, last_dumped + 1)
    start = plan.log.start
    resume = replace(hold.resume, epoch=plan.epoch + 1, recorded=start, announced=start)
    loss = f"the bets topic was recreated or cut short: any bets from offset {end} on are gone"
    hold = _with_loss(replace(hold, resume=resume), loss)
    return replace(plan, log=NO_LOG, end=place_at(plan.epoch, end), hold=hold)


def resume_on_same_log(
    plan: Plan, hold: Gap, group: Committed | None, archived: int, stray: int | None = None
) -> Plan:
    """Plans the replay of a held partition whose bets topic still continues the same log.

    The plan covers all that was answered, skipped or deleted, and runs through the last `stray`
    row. `archived` is how many of the offsets that were deleted unread are in the dump.
    """
    offset, log = plan.reached.offset, plan.log
    end = max(offset, log.start, min(group.offset, log.stable) if group else 0)
    if stray is not None:
        end = max(end, stray + 1)
    if gone := max(0, log.start - offset) - archived:
        loss = f"{gone:,} offsets from {offset} to {log.start - 1} were deleted unread"
        hold = _with_loss(hold, loss)
    resume = replace(hold.resume, epoch=plan.epoch, recorded=end, announced=end)
    return replace(plan, end=place_at(plan.epoch, end), hold=replace(hold, resume=resume))


def _with_loss(hold: Gap, loss: str) -> Gap:
    return replace(hold, loss=f"{hold.loss}; {loss}" if hold.loss else loss)


def cover(spans: Sequence[Span]) -> Span:
    """The shortest span that holds them all. If all are empty, the first."""
    filled = [span for span in spans if span.start < span.end] or spans[:1]
    return Span(min(span.start for span in filled), max(span.end for span in filled))


def reach_back(plan: Plan, in_time: Span, unrecorded: Sequence[Source]) -> Span:
    """Moves a held partition's time span back to start at the `announced` mark.

    It does so only if the span starts at or before everything that the ledger lacks. The mark
    trails the rows, so it lies a little before the time at which a backup was taken. `unrecorded`
    has the first answer on each output topic that the ledger lacks.
    """
    recorded = place_at(plan.marks.epoch, plan.marks.recorded)
    if plan.hold and in_time.start <= min(map(place_of, unrecorded), default=recorded):
        return Span(min(in_time.start, plan.announced), in_time.end)
    return in_time


def narrow(plan: Plan, scope: Scope, in_time: Span | None) -> Plan:
    """Cuts a plan to the operator's range. A hold is lifted only if its whole gap is covered."""
    if scope.since_backup:
        return replace(plan, start=plan.announced, selected=plan.hold is not None)
    if not scope.selects(plan.partition):
        return replace(plan, selected=False, hold=None, left_held=plan.hold is not None)
    start, end = in_time or Span(0, plan.end)
    start = max(start, plan.floor)
    if scope.from_offset is not None:
        start = max(start, place_at(plan.epoch, scope.from_offset))
    if scope.to_offset is not None:
        end = min(end, place_at(plan.epoch, scope.to_offset + 1))
    if plan.hold and (scope.filters or start > plan.announced or end < plan.end):
        return replace(plan, start=start, end=min(end, plan.announced), hold=None, left_held=True)
    return replace(plan, start=start, end=min(end, plan.end))
