"""Which recorded verdicts have yet to be announced. The last producer must have been fenced."""

from dataclasses import replace

from worker.broker.cluster import Cluster, Committed
from worker.broker.outputs import outputs_id, read_events
from worker.errors import HoldError
from worker.events.answers import Verdict
from worker.ledger.database import Database
from worker.ledger.marks import Marks, Note
from worker.ledger.verdicts import verdicts_between
from worker.standing.holds import ACKNOWLEDGE, output_positions


async def find_unannounced(
    cluster: Cluster, database: Database, marks: Marks, group: Committed | None
) -> tuple[Marks, list[Verdict]]:
    """The marks with their output positions brought up to date, and those verdicts in order."""
    async with database.transaction() as tx:
        pending = await verdicts_between(
            tx, marks.partition, marks.epoch, marks.announced, marks.recorded
        )
    unseen = {verdict.source: verdict for verdict in pending}
    outputs = await outputs_id(cluster)
    evidence_is_whole = marks.outputs_id == outputs
    ends = []
    for topic, position in output_positions(cluster, marks, outputs).items():
        bounds = await cluster.bounds(topic, marks.partition)
        ends.append(bounds.end)
        if bounds.end < position - 1:  # the last commit's marker may not be written yet
            raise HoldError(
                "log_truncated",
                f"{topic} partition {marks.partition} ends at {bounds.end}, but answers were "
                f"written up to {position}: Kafka has lost some; {ACKNOWLEDGE}",
            )
        evidence_is_whole &= bounds.start <= position <= bounds.end
        if pending:
            start = max(position, bounds.start)
            async for event in read_events(cluster, topic, marks.partition, start, bounds.end):
                unseen.pop(event.source, None)

    if unseen and not evidence_is_whole:
        if not (group and Note.read(group.note)):
            raise HoldError(
                "cannot_tell",
                f"offsets {marks.announced} to {marks.recorded - 1} of partition "
                f"{marks.partition} are recorded, but neither the output topics nor the group's "
                f"offset can tell whether they were announced; {ACKNOWLEDGE}",
            )
        unseen = {source: v for source, v in unseen.items() if source.offset >= group.offset}
    marks = replace(marks, outputs_id=outputs, payouts_position=ends[0], rejected_position=ends[1])
    return marks, list(unseen.values())
