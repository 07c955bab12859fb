"""Taking partitions over: fence their last owners, then find out where they stand."""

from collections.abc import Collection

from worker.broker.cluster import Cluster
from worker.broker.outputs import outputs_id
from worker.broker.topics import grow_outputs
from worker.errors import FairsettleError, UnavailableError
from worker.ledger.marks import open_partitions
from worker.registry import offer_games
from worker.standing.assess import assess, resume
from worker.standing.claims import Claims
from worker.standing.holds import require_current_ledger
from worker.standing.observe import observe
from worker.stream.context import Context
from worker.stream.settler import Settler


async def take_over(
    context: Context,
    cluster: Cluster,
    claims: Claims,
    settler: Settler,
    partitions: Collection[int],
) -> dict[int, FairsettleError]:
    """Hands the settler the partitions that may go on, and returns why the others may not.

    A hold on every partition is raised instead.
    """
    database = context.reserved
    await grow_outputs(cluster)
    bets, outputs = await cluster.topic(context.kafka.topics.bets), await outputs_id(cluster)
    problems: dict[int, FairsettleError] = {
        partition: UnavailableError(f"partition {partition} of the bets topic has no leader")
        for partition in partitions
        if bets.leaders.get(partition, 0) < 0
    }
    partitions = [partition for partition in partitions if partition not in problems]
    async with database.transaction() as tx:
        await open_partitions(tx, partitions, bets.id, outputs)
    await claims.take(cluster, partitions)

    # The marks name the database's incarnation, and are read before anything is checked. So if the
    # database is swapped at any point from here on, the first batch will fail to record.
    observed = await observe(cluster, database, closely=partitions)
    await context.vault.check()
    await offer_games(cluster, database, context.rules.games)
    if not observed.keys() >= set(partitions):
        raise UnavailableError("the output topics do not have every partition yet")

    problems |= {p: holds[0].error() for p in partitions if (holds := assess(*observed[p]))}
    if sound := [resume(*observed[p]) for p in partitions if p not in problems]:
        require_current_ledger(observed)
        unannounced = [verdict for _, verdicts in sound for verdict in verdicts]
        await settler.resume([marks for marks, _ in sound], unannounced)
        await settler.checkpoint([marks.partition for marks, _ in sound])
    return problems
