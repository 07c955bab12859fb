"""Whether the ledger has every answer, for commands that report from it."""

import os

from worker.broker.cluster import Cluster
from worker.cli.output import stderr
from worker.errors import HoldError, HoldReason
from worker.ledger.database import Database
from worker.ledger.marks import read_marks
from worker.settings import Settings
from worker.settings.environment import Environment
from worker.standing.holds import check_ledger


async def require_whole_ledger(settings: Settings, database: Database) -> bool:
    """Raises if the ledger lacks answers. Returns False, and warns, with no Kafka to ask."""
    async with database.transaction() as tx:
        mending = [marks.partition for marks in (await read_marks(tx)).values() if marks.mending]
    if mending:
        raise HoldError(
            HoldReason.REPLAY_UNFINISHED,
            f"a replay has not finished mending partition {min(mending)}, so the ledger may lack "
            "answers; wait for it or, if it has died, run it again",
        )
    if not Environment(os.environ).get("KAFKA"):
        warn("FAIRSETTLE_KAFKA is not set, so whether the ledger has every answer was not checked")
        return False
    async with Cluster(settings.kafka()) as cluster:
        await check_ledger(cluster, database)
    return True


def warn(text: str) -> None:
    stderr.print(f"Warning: {text}.", style="yellow", soft_wrap=True)
