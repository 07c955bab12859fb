"""The conditions under which a partition must not be settled. `replay` is what mends them."""

from collections.abc import Iterable, Mapping

from worker.broker.cluster import Cluster, Committed
from worker.broker.outputs import outputs_id, read_events
from worker.errors import HoldError
from worker.events.answers import Source
from worker.ledger.database import Database
from worker.ledger.marks import Marks, Note, read_marks
from worker.ledger.verdicts import last_stray_offset

REPLAY = "run `fairsettle replay`, then again with --apply"
ACKNOWLEDGE = f"{REPLAY} --acknowledge-loss"


async def check_log(cluster: Cluster, marks: Marks) -> None:
    """Holds unless the bets topic still goes on from where the ledger stopped."""
    topic, partition = cluster.settings.topics.bets, marks.partition
    if (await cluster.topic(topic)).id != marks.topic_id:
        raise HoldError(
            "topic_recreated",
            f"{topic} is not the topic that this ledger has been reading: it was recreated or "
            f"replaced; {ACKNOWLEDGE}",
        )
    bounds = await cluster.bounds(topic, partition)
    if bounds.end < marks.recorded:
        raise HoldError(
            "log_truncated",
            f"{topic} partition {partition} ends at {bounds.end}, but the ledger has recorded up "
            f"to {marks.recorded}: Kafka has lost messages; {ACKNOWLEDGE}",
        )
    if bounds.start > marks.recorded:
        raise HoldError(
            "bets_expired",
            f"offsets {marks.recorded} to {bounds.start - 1} of {topic} partition {partition} "
            f"were deleted before they were read; {ACKNOWLEDGE}",
        )


async def check_rows(cluster: Cluster, database: Database, partition: int) -> None:
    """Holds if the ledger has a row in the place of a bet that is still to be recorded."""
    bounds = await cluster.bounds(cluster.settings.topics.bets, partition)
    async with database.transaction() as tx:
        offset = await last_stray_offset(tx, partition, bounds.stable)
    if offset is not None:
        raise HoldError(
            "stray_rows",
            f"the ledger has rows that no worker recorded, the last at offset {offset} of "
            f"partition {partition}; {REPLAY}",
        )


async def partitions_behind(
    cluster: Cluster,
    database: Database,
    everyone: Iterable[Marks],
    committed: Mapping[int, Committed],
) -> list[int]:
    """Those for which Kafka shows an answer that the ledger has not recorded."""
    outputs = await outputs_id(cluster)
    evidence = {marks: await _first_beyond(cluster, marks, outputs) for marks in everyone}
    # Read after the evidence, because live workers are moving both.
    async with database.transaction() as tx:
        latest = await read_marks(tx)
    behind = []
    for marks, answered in evidence.items():
        group = committed.get(marks.partition)
        if group and (note := Note.read(group.note)):
            answered.append(Source(marks.partition, group.offset - 1, note.epoch))
        if not all(map(latest.get(marks.partition, marks).covers, answered)):
            behind.append(marks.partition)
    return behind


async def check_ledger(cluster: Cluster, database: Database) -> None:
    """Holds every partition for any one: a repeat of a forgotten bet could arrive on any."""
    topics = cluster.settings.topics
    bets, outputs = await cluster.topic(topics.bets), await outputs_id(cluster)
    counts = [len((await cluster.topic(t)).partitions) for t in (topics.payouts, topics.rejected)]
    async with database.transaction() as tx:
        known = await read_marks(tx)
    everyone = [known.get(p) or Marks(p, bets.id, outputs) for p in range(min(counts))]
    if behind := await partitions_behind(cluster, database, everyone, await cluster.committed()):
        raise HoldError(
            "ledger_behind",
            f"partition {behind[0]} has answers that the ledger lacks: the database is older "
            f"than Kafka; {REPLAY}",
        )


def output_positions(cluster: Cluster, marks: Marks, outputs: str) -> dict[str, int]:
    """Per output topic, where to look for answers at or above the `announced` mark."""
    topics = cluster.settings.topics
    same = marks.outputs_id == outputs
    return {
        topics.payouts: marks.payouts_position if same else 0,
        topics.rejected: marks.rejected_position if same else 0,
    }


async def _first_beyond(cluster: Cluster, marks: Marks, outputs: str) -> list[Source]:
    found = []
    for topic, position in output_positions(cluster, marks, outputs).items():
        bounds = await cluster.bounds(topic, marks.partition)
        start = max(position, bounds.start)
        # To the very end, which waits for a commit that is still under way.
        async for event in read_events(cluster, topic, marks.partition, start, bounds.end):
            if not marks.covers(event.source):
                found.append(event.source)
                break
    return found
