"""GET /v1/receipts."""

import contextlib
from collections.abc import Iterator

import structlog
from aiohttp import web

from worker.core.errors import UnavailableError
from worker.core.events import fields
from worker.core.transparency.tree import UnprovenError
from worker.services.transparency.receipts import NotAsLoggedError, Receipts
from worker.services.vault.erasing import KnownErasures
from worker.stores.archive.lookup import Lookup
from worker.stores.ledger.verdicts import DamagedRowError
from worker.stores.ledger.waiting import announced_ticket
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.budget import Budget
from worker.web.replies import RequestError, reply
from worker.web.requests import path_part
from worker.web.shedding import Gate, archive_turn, leave_slot

_AT_ONCE = 2

log = structlog.get_logger()


def receipts_route(
    receipts: Receipts | None,
    database: Database,
    lookup: Lookup,
    erasures: KnownErasures,
    access: Access,
    budget: Budget,
) -> web.RouteDef:
    gate = Gate(budget, _AT_ONCE)

    async def get(request: web.Request) -> web.Response:
        wallet_id = access.wallet_in_path(request)
        bet_id = path_part(request, "bet_id", fields.identifier)
        if receipts is None:
            raise RequestError(404, "this installation keeps no public log")
        async with database.transaction() as tx:  # first, since a paid ticket's row is deleted
            ticket = await announced_ticket(tx, wallet_id, bet_id)
        try:
            bet = await lookup.bet(wallet_id, bet_id, archive_turn)
        except DamagedRowError:
            raise RequestError(409, str(NotAsLoggedError())) from None
        if not bet:
            if not ticket:
                raise RequestError(404, "this bet has no verdict, or none yet")
            return _pending("this ticket waits for its draw")
        known = await erasures.open()
        await leave_slot()  # so that a store that hangs delays only those who need it
        with _explained():
            async with gate.turn(wallet_id):
                receipt = await receipts.make(bet, known)
        return reply(receipt) if receipt else _pending("no checkpoint covers this verdict yet")

    return web.get("/v1/receipts/{wallet}/{bet_id:.+}", get)


def _pending(detail: str) -> web.Response:
    response = reply({"status": "pending", "detail": f"{detail}; ask again"}, 202)
    response.headers["Retry-After"] = "1"
    return response


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except NotAsLoggedError as error:
        raise RequestError(409, str(error)) from None
    except (UnavailableError, UnprovenError) as error:
        log.warning("request failed", detail=str(error))
        raise RequestError(503, "the public log cannot be read; try again later") from None
