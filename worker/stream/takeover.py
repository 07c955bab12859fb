"""Finding out where a partition stands, after fencing its last owner and before reading a bet.

The ledger's marks say where to resume. The group's offset, which anyone may move, is only
evidence: one that was rewound, deleted or renamed changes nothing and is simply put back.
"""

from dataclasses import replace

from worker.broker.cluster import Cluster, Committed
from worker.broker.outputs import outputs_id, read_events
from worker.errors import HoldError
from worker.events.answers import Source, Verdict
from worker.ledger.marks import Marks, is_workers_note, open_partition, read_marks
from worker.ledger.verdicts import verdicts_between
from worker.stream.context import Context

_REPLAY = "run `fairsettle replay`, then again with --apply"
_ACKNOWLEDGE = "run `fairsettle replay`, then again with --apply --acknowledge-loss"


async def take_over(
    context: Context, cluster: Cluster, partition: int
) -> tuple[Marks, list[Verdict]]:
    """The partition's marks and the verdicts still to be announced, or a HoldError."""
    bets, outputs = await cluster.topic(context.kafka.topics.bets), await outputs_id(cluster)
    async with context.database.transaction() as tx:
        await open_partition(tx, partition, bets.id, outputs)
        known = await read_marks(tx)
    # These marks name the database's incarnation, so if it is swapped at any point of the checks
    # below, the first batch will fail to record.
    marks = known[partition]
    committed = await cluster.committed()
    await context.vault.check()
    everyone = [known.get(p) or Marks(p, bets.id, outputs) for p in bets.partitions]
    await _check_ledger(context, cluster, everyone, outputs, committed)
    await check_log(cluster, marks)
    if (ours := committed.get(partition)) and ours.offset > marks.recorded:
        raise HoldError(
            "offsets_ahead",
            f"the group's offset on partition {partition} is {ours.offset}, but the ledger has "
            f"recorded only up to {marks.recorded}: bets were skipped; {_REPLAY}",
        )
    return await _find_unannounced(context, cluster, marks, outputs, ours)


async def check_log(cluster: Cluster, marks: Marks) -> None:
    """Holds unless the bets topic still goes on from where the ledger stopped."""
    topic, partition = cluster.settings.topics.bets, marks.partition
    if (await cluster.topic(topic)).id != marks.topic_id:
        raise HoldError(
            "topic_recreated",
            f"{topic} is not the topic that this ledger has been reading: it was recreated or "
            f"replaced; {_ACKNOWLEDGE}",
        )
    bounds = await cluster.bounds(topic, partition)
    if bounds.end < marks.recorded:
        raise HoldError(
            "log_truncated",
            f"{topic} partition {partition} ends at {bounds.end}, but the ledger has recorded up "
            f"to {marks.recorded}: Kafka has lost messages; {_ACKNOWLEDGE}",
        )
    if bounds.start > marks.recorded:
        raise HoldError(
            "bets_expired",
            f"offsets {marks.recorded} to {bounds.start - 1} of {topic} partition {partition} "
            f"were deleted before they were read; {_ACKNOWLEDGE}",
        )


async def _check_ledger(
    context: Context,
    cluster: Cluster,
    everyone: list[Marks],
    outputs: str,
    committed: dict[int, Committed],
) -> None:
    """Holds if Kafka shows an answer, on any partition, that the ledger has not recorded.

    Every partition holds then: a repeat of a forgotten bet could arrive on any of them.
    """
    beyond = {marks.partition: await _first_beyond(cluster, marks, outputs) for marks in everyone}
    # Read after the evidence, because other workers are moving both.
    async with context.database.transaction() as tx:
        latest = await read_marks(tx)
    for marks in everyone:
        now = latest.get(marks.partition, marks)
        group = committed.get(marks.partition)
        if not all(map(now.covers, beyond[marks.partition])) or (
            group and is_workers_note(group.note) and group.offset > now.recorded
        ):
            raise HoldError(
                "ledger_behind",
                f"bets on partition {marks.partition} were answered beyond offset {now.recorded}, "
                f"where the ledger stops: the database is older than Kafka; {_REPLAY}",
            )


async def _first_beyond(cluster: Cluster, marks: Marks, outputs: str) -> list[Source]:
    """From each output topic, the first answer that the marks do not cover."""
    found = []
    for topic, position in _positions(cluster, marks, outputs).items():
        bounds = await cluster.bounds(topic, marks.partition)
        start = max(position, bounds.start)
        async for event in read_events(cluster, topic, marks.partition, start, bounds.stable):
            if not marks.covers(event.source):
                found.append(event.source)
                break
    return found


def _positions(cluster: Cluster, marks: Marks, outputs: str) -> dict[str, int]:
    topics = cluster.settings.topics
    same = marks.outputs_id == outputs
    return {
        topics.payouts: marks.payouts_position if same else 0,
        topics.rejected: marks.rejected_position if same else 0,
    }


async def _find_unannounced(
    context: Context, cluster: Cluster, marks: Marks, outputs: str, group: Committed | None
) -> tuple[Marks, list[Verdict]]:
    async with context.database.transaction() as tx:
        pending = await verdicts_between(
            tx, marks.partition, marks.epoch, marks.announced, marks.recorded
        )
    unseen = {verdict.source: verdict for verdict in pending}
    evidence_is_whole = marks.outputs_id == outputs
    ends = []
    for topic, position in _positions(cluster, marks, outputs).items():
        bounds = await cluster.bounds(topic, marks.partition)
        ends.append(bounds.end)
        evidence_is_whole &= bounds.start <= position <= bounds.end
        if pending:
            start = max(position, bounds.start)
            async for event in read_events(cluster, topic, marks.partition, start, bounds.end):
                unseen.pop(event.source, None)

    if unseen and not evidence_is_whole:
        if not (group and is_workers_note(group.note)):
            raise HoldError(
                "cannot_tell",
                f"offsets {marks.announced} to {marks.recorded - 1} of partition "
                f"{marks.partition} are recorded, but neither the output topics nor the group's "
                f"offset can tell whether they were announced; {_ACKNOWLEDGE}",
            )
        unseen = {source: v for source, v in unseen.items() if source.offset >= group.offset}
    marks = replace(marks, outputs_id=outputs, payouts_position=ends[0], rejected_position=ends[1])
    return marks, list(unseen.values())
