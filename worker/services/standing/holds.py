"""The holds that concern every partition, and every reader of the ledger."""

from collections.abc import Iterable

from worker.core.errors import HoldError, HoldReason
from worker.core.events.erasure import Erasures
from worker.core.events.log_entry import Action, LogEntry
from worker.services.controls.log import read_log
from worker.services.standing.assess import CATCH_UP, assess
from worker.services.standing.observe import Observed, observe
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.erasing import any_not_done, not_done
from worker.stores.ledger.marks import read_marks
from worker.stores.postgres.database import Database


def require_current_ledger(observed: Observed) -> None:
    """Raises a hold if the ledger is behind Kafka on any partition.

    That stops them all, since a repeat of a bet that the ledger has lost can arrive on any.
    """
    for marks, evidence in observed.values():
        for hold in assess(marks, evidence):
            if hold.reason is HoldReason.LEDGER_BEHIND:
                raise hold.error()


async def check_ledger(cluster: Cluster, database: Database) -> None:
    """Raises a hold if any of the topics is missing, or the ledger is behind them."""
    for topic in cluster.settings.topics.all:
        await cluster.topic(topic)
    log = await read_log(cluster, database, [Action.OUTPUTS])
    require_current_ledger(await observe(cluster, database, closely=(), log=log))


async def require_no_mending(database: Database) -> None:
    async with database.transaction() as tx:
        mending = [marks.partition for marks in (await read_marks(tx)).values() if marks.mending]
    if mending:
        raise HoldError(
            HoldReason.REPLAY_UNFINISHED,
            f"a replay has not finished repairing partition {min(mending)}, so the ledger may lack "
            "answers; wait for it or, if it has died, run it again",
        )


async def require_erasures_done(database: Database, log: Iterable[LogEntry] = ()) -> None:
    """Raises a hold if a restore has brought back a player whom the log says was erased.

    `log` must have any entries that the ledger's copy lacks.
    """
    async with database.transaction() as tx:
        if await any_not_done(tx) or await not_done(tx, Erasures.from_log(log)):
            raise HoldError(
                HoldReason.LEDGER_BEHIND,
                f"the database is older than an erasure, and may name that player; {CATCH_UP}",
            )
