"""/v1/totals: a wallet's money by day, to check its own books against."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import TypedDict

from aiohttp import web

from worker.archive.access import Archive
from worker.archive.sums import period_sums
from worker.errors import TooSlowError
from worker.files.times import read_zone, start_of
from worker.ledger.database import Database
from worker.ledger.reconciliation import PeriodTotals, Selection, limit_work, period_totals
from worker.web.access import Access
from worker.web.budget import Budget
from worker.web.query import Query, require_order
from worker.web.replies import RequestError, reply
from worker.web.shedding import Gate

_MOST_DAYS = 32  # any month, with a change of the clocks
_MOST_SECONDS = 20
_MOST_WAITING = 4  # for each caller


class DailyTotals(TypedDict):
    """What was decided at or after `since` and before `until`. A row's period is a day."""

    timezone: str
    since: datetime
    until: datetime
    rows: list[PeriodTotals]


class Totals:
    def __init__(
        self, database: Database, archive: Archive, access: Access, budget: Budget
    ) -> None:
        self._database = database
        self._archive = archive
        self._access = access
        # One at a time: a request reads every row of its span, in the database that settlement
        # needs.
        self._gate = Gate(budget, at_once=1, most_waiting=_MOST_WAITING)

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/v1/totals/{wallet:[^/]+}", self.get_totals)]

    async def get_totals(self, request: web.Request) -> web.Response:
        wallet_id = self._access.wallet_in_path(request)
        query = Query(request).only("since", "until", "timezone")
        zone = query.get("timezone", read_zone) or UTC
        until = query.time("until", zone) or datetime.now(UTC)
        yesterday = until.astimezone(zone).date() - timedelta(days=1)
        since = query.time("since", zone) or start_of(yesterday, zone)
        require_order(since, until)
        if until - since > timedelta(days=_MOST_DAYS):
            raise RequestError(
                400, f"since and until are over {_MOST_DAYS} days apart; ask in parts"
            )
        async with self._gate.turn(self._access.reader(request)):
            rows = await self._read(Selection(since, until, wallet_id), zone)
        since, until = since.astimezone(UTC), until.astimezone(UTC)
        return reply(DailyTotals(timezone=str(zone), since=since, until=until, rows=rows))

    async def _read(self, selection: Selection, zone: tzinfo) -> list[PeriodTotals]:
        try:
            async with self._database.transaction("REPEATABLE READ") as tx:
                await limit_work(tx, _MOST_SECONDS)
                archived = await period_sums(self._archive, tx, selection, "day", zone)
                return await period_totals(tx, selection, "day", str(zone), archived)
        except TooSlowError:
            raise RequestError(
                503, "the ledger took too long to add up; ask for shorter spans, and add those"
            ) from None
