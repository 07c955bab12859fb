"""/v1/log: what operators did."""

from typing import TypedDict

from aiohttp import web

from worker.core.events.log_entry import BOOKKEEPING, LogEntry
from worker.stores.ledger.operator_log import read_entries
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.query import Query
from worker.web.replies import RequestError, reply


class Log(TypedDict):
    """The latest entries, newest first. `fairsettle log` shows all."""

    entries: list[LogEntry]
    total: int


def log_route(database: Database, access: Access) -> web.RouteDef:
    async def get_log(request: web.Request) -> web.Response:
        if access.reader(request) is not None:
            raise RequestError(403, "the log is about every wallet; use an operator's token")
        limit = Query(request).only("limit").limit()
        entries = [e for e in await database.ask(read_entries) if e.action not in BOOKKEEPING]
        return reply(Log(entries=entries[::-1][:limit], total=len(entries)))

    return web.get("/v1/log", get_log)
