"""Decides whether a partition may be settled or must hold. Every such rule is here, with no I/O.

The ledger's marks say where to resume. Everything else is evidence that can contradict them:

- The bets topic must be the one that the marks refer to, and must go on from `recorded`.
- Kafka must show no answer beyond `recorded`, and no late event (one that a replay sent) that the
  ledger lacks. If it does, the database went back in time.
- Verdicts between `announced` and `recorded` are announced again unless an output topic has them,
  so the output topics must still reach back to where they would be.
- The group's offset never decides where to resume, since anyone may move it. Workers commit it up
  to a second late, with a `Note`. An offset with a note proves that everything below it was
  announced, and says nothing of what lies above.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from worker.core.errors import HoldError, HoldReason
from worker.core.events.answers import FIRST_POSITION, Source, position_of
from worker.services.standing.outputs import Floors
from worker.settings import Topics
from worker.stores.kafka.cluster import Bounds, Committed
from worker.stores.ledger.marks import Marks, Note

REPLAY = "run `fairsettle replay`, then again with --apply"
ACKNOWLEDGE = f"{REPLAY} --acknowledge-loss"
CATCH_UP = "run `fairsettle replay --since-backup --apply`"


@dataclass(frozen=True)
class Evidence:
    """What Kafka and the ledger show of one partition, besides its marks."""

    topics: Topics
    topic_id: str
    log: Bounds | None
    """The partition's bounds on the bets topic. None if it is not there, or was not looked up."""
    outputs_id: str
    outputs: dict[str, Bounds]
    group: Committed | None
    """The group's offset. It is read before the marks, which a live worker moves first."""
    answered: Sequence[Source]
    """The first answer on each output topic that the marks do not cover."""
    latest_marks: Marks
    """The marks, read again after `answered`, since a live worker may have sent those answers."""
    unseen: Sequence[Source] = ()
    """The bets between the two marks whose verdicts are not on the output topics, in order."""
    damaged_row: str | None = None
    """Why the verdicts between the two marks could not be read."""
    last_stray: int | None = None
    """The last offset at or above `recorded` that has both a row and a bet."""
    lacks_late_event: bool = False
    """Whether an adjustment or late verdict, sent since the marks' positions, has no row."""
    floors: Floors = field(default_factory=Floors)


class Hold(NamedTuple):
    reason: HoldReason
    detail: str
    lost_evidence: str | None = None
    """A loss that a replay cannot repair, and that an operator must acknowledge."""

    def error(self) -> HoldError:
        return HoldError(self.reason, self.detail)


def assess(marks: Marks, evidence: Evidence) -> list[Hold]:
    """Every reason why the partition must wait, the most basic first. Empty if it may go on."""
    return [
        *_of_the_ledger(marks, evidence),
        *_of_the_bets_topic(marks, evidence),
        *_of_skipped_bets(marks, evidence),
        *_of_the_outputs(marks, evidence),
    ]


def resume(marks: Marks, evidence: Evidence) -> tuple[Marks, list[Source]]:
    """Returns a partition's updated marks, and the verdicts to announce before it goes on.

    Call it only for a partition with no hold.
    """
    payouts, rejected = (bounds.end for bounds in evidence.outputs.values())
    current = replace(
        marks, outputs_id=evidence.outputs_id, payouts_position=payouts, rejected_position=rejected
    )
    return current, _unannounced(marks, evidence)


def output_positions(topics: Topics, marks: Marks, outputs_id: str) -> dict[str, int]:
    """Per output topic, where to look for answers at or above the `announced` mark."""
    same = marks.outputs_id == outputs_id
    return {
        topics.payouts: marks.payouts_position if same else 0,
        topics.rejected: marks.rejected_position if same else 0,
    }


def _of_the_ledger(marks: Marks, evidence: Evidence) -> Iterator[Hold]:
    if marks.mending:
        yield Hold(
            HoldReason.REPLAY_UNFINISHED,
            f"a replay is repairing partition {marks.partition}; "
            "if it was interrupted, run it again",
        )
    answered = [*evidence.answered, *filter(None, [_last_committed(marks, evidence)])]
    latest = evidence.latest_marks
    # A floor is logged at or below the `recorded` mark, so it shows how far the ledger once was.
    floors = map(position_of, filter(None, evidence.floors.places))
    is_below_floor = any(latest.recorded_to < floor for floor in floors)
    if evidence.lacks_late_event or is_below_floor or not all(map(latest.covers, answered)):
        yield Hold(
            HoldReason.LEDGER_BEHIND,
            f"partition {marks.partition} has answers that the ledger lacks: the database is older "
            f"than Kafka; {CATCH_UP}",
        )
    if evidence.damaged_row:
        yield Hold(HoldReason.ROW_DAMAGED, evidence.damaged_row)


def _of_the_bets_topic(marks: Marks, evidence: Evidence) -> Iterator[Hold]:
    topic, partition, log = evidence.topics.bets, marks.partition, evidence.log
    if evidence.topic_id != marks.topic_id:
        yield Hold(
            HoldReason.TOPIC_RECREATED,
            f"{topic} is not the topic that this ledger has been reading: it was recreated or "
            f"replaced; {ACKNOWLEDGE}",
        )
    elif log and log.end < marks.recorded:
        yield Hold(
            HoldReason.LOG_TRUNCATED,
            f"{topic} partition {partition} ends at {log.end}, but the ledger has recorded up "
            f"to {marks.recorded}: Kafka has lost messages; {ACKNOWLEDGE}",
        )
    elif log and log.start > marks.recorded:
        yield Hold(
            HoldReason.BETS_EXPIRED,
            f"offsets {marks.recorded} to {log.start - 1} of {topic} partition {partition} "
            f"were deleted before they were read; {ACKNOWLEDGE}",
        )


def _of_skipped_bets(marks: Marks, evidence: Evidence) -> Iterator[Hold]:
    if evidence.group and evidence.group.offset > marks.recorded:
        yield Hold(
            HoldReason.OFFSETS_AHEAD,
            f"the group's offset on partition {marks.partition} is {evidence.group.offset}, but "
            f"the ledger has recorded only up to {marks.recorded}: bets were skipped; {REPLAY}",
        )
    if evidence.last_stray is not None:
        yield Hold(
            HoldReason.STRAY_ROWS,
            f"the ledger has rows that no worker recorded, the last at offset "
            f"{evidence.last_stray} of partition {marks.partition}; {REPLAY}",
        )


def _of_the_outputs(marks: Marks, evidence: Evidence) -> Iterator[Hold]:
    for topic, position in output_positions(evidence.topics, marks, evidence.outputs_id).items():
        end = evidence.outputs[topic].end
        if end < position - 1:  # the last commit's marker may not be written yet
            yield Hold(
                HoldReason.LOG_TRUNCATED,
                f"{topic} partition {marks.partition} ends at {end}, but answers were written up "
                f"to {position}: Kafka has lost some; {ACKNOWLEDGE}",
                "an output topic has lost its last events",
            )
            return
    if _may_have_lost_everything(marks, evidence):
        yield Hold(
            HoldReason.CANNOT_TELL,
            f"an output topic was recreated before this database had recorded anything on "
            f"partition {marks.partition}, so nothing can tell which bets were answered; "
            f"{ACKNOWLEDGE}",
            "cannot tell which bets were answered: those on the topic will be answered as new",
        )
    if _unannounced(marks, evidence) and not _outputs_reach_back(marks, evidence):
        offsets = f"offsets {marks.announced} to {marks.recorded - 1}"
        yield Hold(
            HoldReason.CANNOT_TELL,
            f"{offsets} of partition {marks.partition} are recorded, but neither the output "
            f"topics nor the group's offset can tell whether they were announced; {ACKNOWLEDGE}",
            f"cannot tell whether {offsets} were announced",
        )


def _may_have_lost_everything(marks: Marks, evidence: Evidence) -> bool:
    """Whether the ledger, the output topics and the group's offset are all newer than the bets."""
    floors, has_bets = evidence.floors, bool(evidence.log and evidence.log.end)
    is_new = marks.outputs_original and marks.outputs_id == evidence.outputs_id
    is_unused = is_new and marks.recorded_to == FIRST_POSITION
    is_replaced = floors.log_has_others and not floors.are_logged
    return has_bets and is_unused and is_replaced and not _last_committed(marks, evidence)


def _outputs_reach_back(marks: Marks, evidence: Evidence) -> bool:
    """Whether finding no event for a recorded verdict proves that none was sent."""
    positions = output_positions(evidence.topics, marks, evidence.outputs_id)
    return marks.outputs_id == evidence.outputs_id and all(
        evidence.outputs[topic].start <= position for topic, position in positions.items()
    )


def _unannounced(marks: Marks, evidence: Evidence) -> list[Source]:
    last = _last_committed(marks, evidence)
    if _outputs_reach_back(marks, evidence) or not last or last.epoch != marks.epoch:
        return list(evidence.unseen)
    return [source for source in evidence.unseen if source.offset > last.offset]


def _last_committed(marks: Marks, evidence: Evidence) -> Source | None:
    """The last message that the group's offset proves answered, if a worker committed it."""
    if evidence.group and (note := Note.read(evidence.group.note)):
        return Source(marks.partition, evidence.group.offset - 1, note.epoch)
    return None
