"""Keeps the API from answering out of a database that is older than Kafka.

Such a database would call a paid bet unanswered and a revealed seed open, and a wallet would act on
that. A database can go back in time only when it is restored or fails over, and both change its
incarnation (see `read_incarnation`). So it is compared with Kafka once for each incarnation, and a
Kafka outage after that does not stop reads.
"""

import asyncio

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from worker.core.errors import HoldError, HoldReason, UnavailableError
from worker.services.caller.mirror import catch_up
from worker.services.controls.log import restore_log
from worker.services.standing.holds import check_ledger, require_erasures_done
from worker.services.vault.vault import Vault
from worker.status import Status
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.marks import read_incarnation
from worker.stores.postgres.database import Database
from worker.web.requests import BETS_PATH, is_for_api
from worker.web.sharing import shared

_HOLDS_THAT_STOP_THE_API = (
    HoldReason.LEDGER_BEHIND,
    HoldReason.VAULT_BEHIND,
    HoldReason.WRONG_VAULT_KEY,
)
_PATIENCE_SECONDS = 4  # inside a probe's timeout


class Freshness:
    def __init__(self, database: Database, cluster: Cluster, vault: Vault, status: Status) -> None:
        self._database = database
        self._cluster = cluster
        self._vault = vault
        self._status = status
        self._incarnation = shared(lambda: database.ask(read_incarnation))
        self._compared_incarnation: str | None = None
        self._comparing: asyncio.Task[None] | None = None

    async def require(self) -> None:
        """Raises unless the database is known to hold all that Kafka does."""
        self.require_no_hold()
        incarnation = await self._incarnation()
        while incarnation != self._compared_incarnation:
            # Requests share one comparison, which keeps running if they time out.
            if self._comparing is None or self._comparing.done():
                self._comparing = asyncio.create_task(self._compare(incarnation))
            done, _ = await asyncio.wait([self._comparing], timeout=_PATIENCE_SECONDS)
            if not done:
                raise UnavailableError("the database has not been compared with Kafka yet")
            done.pop().result()

    def require_no_hold(self) -> None:
        for activity in (self._status.vault, self._status.ledger):
            if (reason := activity.hold_reason) and reason in _HOLDS_THAT_STOP_THE_API:
                raise HoldError(reason, str(activity.problem))

    async def _compare(self, incarnation: str) -> None:
        await self._vault.check()
        await check_ledger(self._cluster, self._database)
        await restore_log(self._cluster, self._database)
        await require_erasures_done(self._database)
        await catch_up(self._cluster, self._database)
        self._compared_incarnation = incarnation


def refuse_stale_answers(freshness: Freshness) -> Middleware:
    @web.middleware
    async def refuse(request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path == BETS_PATH:  # a new bet's answer comes from Kafka: see `Placing._look`
            freshness.require_no_hold()
        elif is_for_api(request):
            await freshness.require()
        return await handler(request)

    return refuse
