"""Asks which partitions are held, by the workers' own checks."""

from collections.abc import Mapping, Sequence

from worker.broker.cluster import Cluster, Committed
from worker.errors import HoldError
from worker.ledger.database import Database
from worker.ledger.marks import Marks
from worker.standing.holds import check_log, check_rows, partitions_behind
from worker.standing.pending import find_unannounced


async def find_held(
    cluster: Cluster,
    database: Database,
    everyone: Sequence[Marks],
    committed: Mapping[int, Committed],
) -> dict[int, str | None]:
    """Each held partition, with what is already known to be lost there."""
    behind = await partitions_behind(cluster, database, everyone, committed)
    held = {}
    for marks in everyone:
        group = committed.get(marks.partition)
        loss = await _lost_evidence(cluster, database, marks, group)
        skipped = group is not None and group.offset > marks.recorded
        is_held = marks.partition in behind or skipped or loss or marks.mending
        if is_held or not await _log_is_sound(cluster, database, marks):
            held[marks.partition] = loss
    return held


async def _log_is_sound(cluster: Cluster, database: Database, marks: Marks) -> bool:
    bets = await cluster.topic(cluster.settings.topics.bets)
    if marks.partition not in bets.partitions:
        return bets.id == marks.topic_id
    try:
        await check_log(cluster, marks)
        await check_rows(cluster, database, marks.partition)
    except HoldError:
        return False
    return True


async def _lost_evidence(
    cluster: Cluster, database: Database, marks: Marks, group: Committed | None
) -> str | None:
    try:
        await find_unannounced(cluster, database, marks, group)
    except HoldError as hold:
        if hold.reason == "log_truncated":
            return "an output topic has lost its last events"
        return (
            f"cannot tell whether offsets {marks.announced} to {marks.recorded - 1} were announced"
        )
    return None
