"""Finding out where a partition stands, after fencing its last owner and before reading a bet.

The ledger's marks say where to resume. The group's offset, which anyone may move, is only
evidence: one that was rewound, deleted or renamed changes nothing and is simply put back.
"""

from worker.broker.cluster import Cluster
from worker.broker.outputs import outputs_id
from worker.errors import HoldError
from worker.events.answers import Verdict
from worker.ledger.marks import Marks, open_partition, read_marks
from worker.registry import offer_games
from worker.standing.holds import REPLAY, check_ledger, check_log, check_rows
from worker.standing.pending import find_unannounced
from worker.stream.context import Context


async def take_over(
    context: Context, cluster: Cluster, partition: int
) -> tuple[Marks, list[Verdict]]:
    """The partition's marks and the verdicts still to be announced, or a HoldError."""
    topics, database = context.kafka.topics, context.database
    bets, outputs = await cluster.topic(topics.bets), await outputs_id(cluster)
    async with database.transaction() as tx:
        await open_partition(tx, partition, bets.id, outputs)
        # These marks name the database's incarnation, so if it is swapped at any point of the
        # checks below, the first batch will fail to record.
        marks = (await read_marks(tx))[partition]
    committed = await cluster.committed()
    await context.vault.check()
    await offer_games(cluster, database, context.rules.games)
    if marks.mending:
        raise HoldError(
            "replay_unfinished",
            f"a replay is mending partition {partition}; if it was interrupted, run it again",
        )
    await check_ledger(cluster, database)
    await check_log(cluster, marks)
    await check_rows(cluster, database, partition)
    if (group := committed.get(partition)) and group.offset > marks.recorded:
        raise HoldError(
            "offsets_ahead",
            f"the group's offset on partition {partition} is {group.offset}, but the ledger has "
            f"recorded only up to {marks.recorded}: bets were skipped; {REPLAY}",
        )
    return await find_unannounced(cluster, database, marks, group)
