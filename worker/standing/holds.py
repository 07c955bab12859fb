"""The one hold that a single partition puts on all of them."""

from worker.broker.cluster import Cluster
from worker.errors import HoldReason
from worker.ledger.database import Database
from worker.standing.assess import ACKNOWLEDGE, REPLAY, assess
from worker.standing.observe import Observed, observe

__all__ = ["ACKNOWLEDGE", "REPLAY", "check_ledger", "require_current_ledger"]


def require_current_ledger(observed: Observed) -> None:
    """Holds if any partition's ledger is behind: a repeat of a forgotten bet can arrive on any."""
    for marks, evidence in observed.values():
        for hold in assess(marks, evidence):
            if hold.reason is HoldReason.LEDGER_BEHIND:
                raise hold.error()


async def check_ledger(cluster: Cluster, database: Database) -> None:
    require_current_ledger(await observe(cluster, database, closely=()))
