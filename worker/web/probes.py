"""The probes and /metrics. They can be served with no token, so they name no player or server."""

from typing import TypedDict

from aiohttp import web

from worker.core.errors import FairsettleError
from worker.core.settlement.rules import Rules
from worker.metrics.exposition import CONTENT_TYPE, render_metrics
from worker.status import Activity, Status
from worker.stores.postgres.database import Database
from worker.web.budget import Budget
from worker.web.freshness import Freshness
from worker.web.replies import reply
from worker.web.sharing import shared


class Health(TypedDict):
    alive: bool


class Problem(TypedDict):
    """`reason` is a hold's, or `waiting`."""

    activity: str
    reason: str
    detail: str


class Readiness(TypedDict):
    ready: bool
    problems: list[Problem]


class Probes:
    def __init__(
        self,
        database: Database,
        rules: Rules,
        status: Status,
        freshness: Freshness,
        installation: str = "",
    ) -> None:
        self.status = status
        self.freshness = freshness
        budget = Budget()  # separate from the API's, so that a busy API delays no scrape
        self._scrape = shared(
            lambda: budget.run(render_metrics(database, rules, status, installation))
        )

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/healthz", self.health),
            web.get("/readyz", self.readiness),
            web.get("/readyz/api", self.api_readiness),
            web.get("/metrics", self.metrics),
        ]

    async def health(self, request: web.Request) -> web.Response:
        """Reports the process as alive, even in an outage or a hold: a restart fixes neither."""
        return reply(Health(alive=True))

    async def readiness(self, request: web.Request) -> web.Response:
        return _readiness(self.status.problems())

    async def api_readiness(self, request: web.Request) -> web.Response:
        """Reports whether the API's answers are up to date. One held partition does not fail it."""
        try:
            await self.freshness.require()
        except FairsettleError as error:
            return _readiness([Activity("api", error)])
        return _readiness([])

    async def metrics(self, request: web.Request) -> web.Response:
        return web.Response(body=await self._scrape(), headers={"Content-Type": CONTENT_TYPE})


def _readiness(failing: list[Activity]) -> web.Response:
    problems = list(map(_describe, failing))
    return reply(Readiness(ready=not problems, problems=problems), 503 if problems else 200)


def _describe(activity: Activity) -> Problem:
    reason = activity.hold_reason
    return {
        "activity": activity.name,
        "reason": reason or "waiting",
        "detail": str(activity.problem) if reason else "starting or retrying; see the log",
    }
