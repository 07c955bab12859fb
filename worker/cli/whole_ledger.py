"""Whether the ledger has every answer, for commands that report from it."""

import os

from worker.cli.output import warn
from worker.services.controls.log import read_unread
from worker.services.standing.holds import check_ledger, require_erasures_done, require_no_mending
from worker.settings import Settings
from worker.settings.environment import Environment
from worker.stores.kafka.cluster import Cluster
from worker.stores.postgres.database import Database


async def require_whole_ledger(settings: Settings, database: Database) -> bool:
    """Raises if the ledger lacks answers, and returns whether it was compared with Kafka.

    If FAIRSETTLE_KAFKA is not set, it warns and returns False.
    """
    await require_no_mending(database)
    if not Environment(os.environ).get("KAFKA"):
        warn("FAIRSETTLE_KAFKA is not set, so whether the ledger has every answer was not checked")
        return False
    async with Cluster(settings.kafka()) as cluster:
        await check_ledger(cluster, database)
        await require_erasures_done(database, await read_unread(cluster, database))
    return True
