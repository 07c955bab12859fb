"""/v1/draws and /v1/schedules. They name no player, so a wallet reads all that are open to it."""

from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, TypedDict

from aiohttp import web
from msgspec import Meta

from worker.core.draws.record import Draw, State
from worker.core.draws.refusals import DEFAULT_SALE, NoSuchDrawError, rules_for
from worker.core.draws.schedules import Schedule, Terms, read_name
from worker.core.events import fields
from worker.core.events.document import Object
from worker.core.events.log_entry import Author
from worker.files.times import read_duration
from worker.services.caller.relay import prove_beacon
from worker.services.caller.scheduling import new_schedule, read_schedules, set_schedule
from worker.services.caller.showing import list_draws, public_record, seen_by
from worker.services.caller.steps import Caller
from worker.stores.ledger.draws import DrawFilter, DrawPosition
from worker.stores.ledger.wallets import has_wallet
from worker.web.access import Access
from worker.web.query import Query, cursor_at
from worker.web.replies import RequestError, reply
from worker.web.requests import optional, path_part, read_body, required

_TERMS = ("game", "currency", "price_minor", "prize_cap_minor", "wallets")
_SWITCH = fields.one_of("true", "false")


class DrawList(TypedDict):
    """The newest first."""

    draws: list[Draw]
    cursor: Annotated[str | None, Meta(description="Pass it as `cursor` for older ones.")]


class ScheduleList(TypedDict):
    schedules: list[Schedule]


class Draws:
    def __init__(self, caller: Caller, access: Access) -> None:
        self._caller = caller
        self._database = caller.database
        self._rules = caller.rules
        self._access = access

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/v1/draws", self.list_draws),
            web.post("/v1/draws", self.open),
            web.get("/v1/draws/{draw_id}", self.show),
            web.post("/v1/draws/{draw_id}/close", self.close),
            web.post("/v1/draws/{draw_id}/cancel", self.cancel),
            web.get("/v1/schedules", self.list_schedules),
            web.post("/v1/schedules", self.schedule),
            web.post("/v1/schedules/{name}/stop", self.stop_schedule),
        ]

    async def list_draws(self, request: web.Request) -> web.Response:
        wallet_id = self._access.reader(request)
        query = Query(request).only("game", "state", "unfinished", "limit", "cursor")
        before = query.cursor(DrawPosition) or DrawPosition(fields.LATEST_TIME, "")
        limit = query.limit()
        wanted = DrawFilter(
            query.get("unfinished", _SWITCH) == "true",
            query.get("game", fields.identifier),
            query.get("state", fields.one_of(*State)),
        )
        found = await list_draws(self._database, before, limit + 1, wanted)
        page = found[:limit]
        cursor = cursor_at((page[-1].opened_at, page[-1].draw_id)) if found[limit:] else None
        seen = [each for draw in page if (each := seen_by(wallet_id, draw))]
        return reply(DrawList(draws=seen, cursor=cursor))

    async def show(self, request: web.Request) -> web.Response:
        wallet_id = self._access.reader(request)
        values = Query(request).only("values").get("values", _SWITCH) == "true"
        record = await public_record(self._database, _draw_id(request), values=values)
        if (seen := seen_by(wallet_id, record)) is None:
            raise NoSuchDrawError
        return reply(seen)

    async def open(self, request: web.Request) -> web.Response:
        self._access.draw_operator(request)
        body = await _read_only(request, *_TERMS, "closes_in")
        terms = await self._terms(body)
        sale = optional(body, "closes_in", read_duration)
        sale = DEFAULT_SALE if sale is None else sale
        rules = rules_for(self._rules, terms, sale)
        draw = await self._caller.open(rules, terms, datetime.now(UTC) + sale)
        return reply(await public_record(self._database, draw.draw_id), 201)

    async def close(self, request: web.Request) -> web.Response:
        return await self._end(request, self._caller.close)

    async def cancel(self, request: web.Request) -> web.Response:
        return await self._end(request, self._caller.cancel)

    async def _end(
        self, request: web.Request, step: Callable[[str, Author], Awaitable[Draw]]
    ) -> web.Response:
        by = self._access.draw_operator(request)
        return reply(
            await step(_draw_id(request), _author(by, await _read_only(request, "reason")))
        )

    async def list_schedules(self, request: web.Request) -> web.Response:
        wallet_id = self._access.reader(request)
        schedules = (await self._database.ask(read_schedules)).values()
        seen = [each for schedule in schedules if (each := seen_by(wallet_id, schedule))]
        return reply(ScheduleList(schedules=seen))

    async def schedule(self, request: web.Request) -> web.Response:
        by = self._access.draw_operator(request)
        body = await _read_only(request, *_TERMS, "name", "every", "ahead", "reason")
        name, every = optional(body, "name", read_name), required(body, "every", read_duration)
        ahead, terms = optional(body, "ahead", fields.whole_number), await self._terms(body)
        schedule = new_schedule(self._rules, name, terms, every, 1 if ahead is None else ahead)
        await prove_beacon(self._caller.beacon)
        cluster, author = self._caller.cluster, _author(by, body)
        await set_schedule(cluster, self._database, self._rules, author, schedule.name, schedule)
        return reply(schedule)

    async def stop_schedule(self, request: web.Request) -> web.Response:
        author = _author(self._access.draw_operator(request), await _read_only(request, "reason"))
        name = path_part(request, "name", read_name)
        await set_schedule(self._caller.cluster, self._database, self._rules, author, name, None)
        return await self.list_schedules(request)

    async def _terms(self, body: Object) -> Terms:
        wallets = optional(body, "wallets", _wallets) or []
        for name in sorted(set(wallets) - self._access.wallets):
            if not await self._database.ask(partial(has_wallet, wallet_id=name)):
                raise RequestError(400, "wallets names one that has no token, seed or bet")
        return Terms.of(
            required(body, "game", fields.identifier),
            required(body, "currency", fields.currency),
            optional(body, "price_minor", fields.stake),
            optional(body, "prize_cap_minor", fields.stake),
            wallets,
        )


def _draw_id(request: web.Request) -> str:
    return path_part(request, "draw_id", fields.identifier)


async def _read_only(request: web.Request, *names: str) -> Object:
    """Reads the body, and refuses any field that is not in `names`.

    Ignoring a misspelt field would open a draw on terms that the caller did not mean.
    """
    body, known = await read_body(request), {*names, *map(fields.camel_case, names)}
    if any(name not in known for name, _ in body.pairs):
        raise RequestError(400, f"this path takes only the fields {', '.join(names)}")
    return body


def _wallets(value: object) -> list[str]:
    if not (isinstance(value, list) and value):
        raise fields.FieldError("must be a list of wallets' ids; leave it out for every wallet")
    return list(map(fields.identifier, value))


def _author(by: str, body: Object) -> Author:
    return Author(by, optional(body, "reason", lambda value: fields.text(value, 2000)) or "")
