"""/v1/totals: a wallet's money by day, to check its own books against."""

import asyncio
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from typing import TypedDict

from aiohttp import web

from worker.core.errors import TooSlowError
from worker.core.events.fields import one_of
from worker.core.rtp.revenue import PeriodKey, PeriodTotals, add_to_periods, period_totals
from worker.core.rtp.tally import Tally
from worker.files.times import read_zone, start_of
from worker.stores.archive.access import Archive, recorded_url
from worker.stores.archive.sums import segment_sums
from worker.stores.ledger.reconciliation import Selection, limit_work, money_groups
from worker.stores.ledger.segments import Segment, read_segments
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.budget import Budget
from worker.web.query import Query, require_order
from worker.web.replies import RequestError, reply
from worker.web.shedding import Gate, archive_turn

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
        # One at a time, since it works in the database that settlement needs.
        self._gate = Gate(budget, at_once=1, most_waiting=_MOST_WAITING)

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/v1/totals/{wallet:[^/]+}", self.get_totals)]

    async def get_totals(self, request: web.Request) -> web.Response:
        wallet_id = self._access.wallet_in_path(request)
        query = Query(request).only("since", "until", "timezone", "by")
        by_game = query.get("by", one_of("game")) is not None
        zone = query.get("timezone", read_zone) or UTC
        until = query.time("until", zone) or datetime.now(UTC)
        yesterday = until.astimezone(zone).date() - timedelta(days=1)
        since = query.time("since", zone) or start_of(yesterday, zone)
        require_order(since, until)
        if until - since > timedelta(days=_MOST_DAYS):
            raise RequestError(
                400, f"since and until are over {_MOST_DAYS} days apart; ask in parts"
            )
        sums = await self._read(request, Selection(since, until, wallet_id), zone)
        rows = period_totals(sums, "day", zone, by_game=by_game)
        since, until = since.astimezone(UTC), until.astimezone(UTC)
        return reply(DailyTotals(timezone=str(zone), since=since, until=until, rows=rows))

    async def _read(
        self, request: web.Request, selection: Selection, zone: tzinfo
    ) -> Tally[PeriodKey]:
        """Adds up the archive's part, and then the ledger's.

        No snapshot is open while the archive is read. If a run archives more meanwhile, the
        snapshot shows other segments, and those are added up before another try.
        """
        listing = partial(read_segments, since=selection.since, until=selection.until)
        segments, parts = await self._database.ask(listing), dict[Segment, Tally[PeriodKey]]()
        archive_until = asyncio.get_running_loop().time() + _MOST_SECONDS
        while True:
            try:
                async with asyncio.timeout_at(archive_until):
                    sums = await self._archived(segments, parts, selection, zone)
            except TimeoutError:
                raise _too_long("the archive") from None
            try:
                async with (
                    self._gate.turn(self._access.reader(request)),
                    self._database.transaction("REPEATABLE READ") as tx,
                ):
                    await limit_work(tx, _MOST_SECONDS)
                    if (latest := await listing(tx)) == segments:
                        add_to_periods(sums, await money_groups(tx, selection, "day", str(zone)))
                        return sums
            except TooSlowError:
                raise _too_long("the ledger") from None
            segments = latest

    async def _archived(
        self,
        segments: list[Segment],
        parts: dict[Segment, Tally[PeriodKey]],
        selection: Selection,
        zone: tzinfo,
    ) -> Tally[PeriodKey]:
        """Adds up these segments. `parts` keeps each one's sums, so that none is read twice."""
        sums: Tally[PeriodKey] = Tally()
        add_up = partial(segment_sums, selection=selection, period="day", zone=zone)
        for segment in segments:
            if segment not in parts:
                url = await self._database.ask(recorded_url)
                async with archive_turn():
                    parts[segment] = await self._archive.read(url, partial(add_up, segment=segment))
            for key, numbers in parts[segment].items():
                sums.add(key, numbers)
        return sums


def _too_long(which: str) -> RequestError:
    return RequestError(
        503, f"{which} took too long to add up; ask for shorter spans, and add those"
    )
