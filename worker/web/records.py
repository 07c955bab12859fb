"""Serves the record of a settled or cancelled draw with no token, for the public verifier.

Anyone can call it, so it has a small budget of its own, and uses one database connection at most.
"""

import asyncio
import time

import msgspec
from aiohttp import web

from worker.core.draws.refusals import NoSuchDrawError
from worker.core.events import fields
from worker.services.caller.showing import decided_record
from worker.stores.postgres.database import Database
from worker.web.budget import Budget
from worker.web.page import RECORD_PATH
from worker.web.replies import RequestError
from worker.web.requests import path_part
from worker.web.shedding import Gate

_SHARE = 0.05
_AT_ONCE, _MOST_WAITING = 8, 200
_KEPT_SECONDS = 60
_MOST_BYTES_KEPT = 32 * 1024 * 1024  # a full draw's record fits
_PART_BYTES = 64 * 1024
_MOST_SENDING_SECONDS = 120
_HEADERS = {
    "Content-Type": "application/json",
    "Cache-Control": f"public, max-age={_KEPT_SECONDS}",
    "X-Content-Type-Options": "nosniff",
}


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._budget = Budget(share=_SHARE)
        self._gate = Gate(self._budget, _AT_ONCE, _MOST_WAITING)
        self._reading = asyncio.Lock()
        self._kept: dict[str, bytes] = {}
        self._kept_since = time.monotonic()

    def route(self) -> web.RouteDef:
        return web.get(RECORD_PATH, self._get, allow_head=False)

    async def _get(self, request: web.Request) -> web.StreamResponse:
        draw_id = path_part(request, "draw_id", fields.identifier)
        async with self._gate.turn(None):
            body = await self._budget.spend(self._body(draw_id))
            return await self._budget.spend(self._send(request, body))

    async def _body(self, draw_id: str) -> bytes:
        """A draw's players ask together, so its record is kept for a while."""
        async with self._reading:
            is_stale = time.monotonic() > self._kept_since + _KEPT_SECONDS
            if is_stale or sum(map(len, self._kept.values())) > _MOST_BYTES_KEPT:
                self._kept, self._kept_since = {}, time.monotonic()
            if draw_id not in self._kept:
                await self._budget.wait()
                try:
                    record = await decided_record(self._database, draw_id)
                except NoSuchDrawError:
                    raise RequestError(404, "no settled or cancelled draw has this id") from None
                self._kept[draw_id] = msgspec.json.encode(record)
            return self._kept[draw_id]

    async def _send(self, request: web.Request, body: bytes) -> web.StreamResponse:
        """Sends it in parts, so that a slow reader needs no copy of its own."""
        response = web.StreamResponse(headers=_HEADERS)
        response.content_length = len(body)
        try:
            async with asyncio.timeout(_MOST_SENDING_SECONDS):
                await response.prepare(request)
                for at in range(0, len(body), _PART_BYTES):
                    await self._budget.wait()
                    await response.write(body[at : at + _PART_BYTES])
        except (TimeoutError, ConnectionError):
            response.force_close()
        return response
