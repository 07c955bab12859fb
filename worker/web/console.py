"""The routes that exist for the operators' page: viewer, pipeline, announced and erased."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypedDict

from aiohttp import web

from worker.core.events import fields
from worker.services.vault.erasing import KnownErasures
from worker.stores.ledger.figures import wallets_that_played
from worker.stores.ledger.public_log import read_head
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.announced import Announcements
from worker.web.links import link
from worker.web.pipeline import Pipeline
from worker.web.replies import reply
from worker.web.requests import path_part

_MOST_WALLETS = 1000


class KeptLog(TypedDict):
    """`key` is the public log's verifier key, or null until the log has begun. `verify_url` opens
    the public verifier's check of a receipt, with that key filled in.
    """

    key: str | None
    verify_url: str


class Viewer(TypedDict):
    """`wallet_id` is the token's, or null for an operator's. `wallets` are some that it may read.
    `decimals` has, for each known currency, how many of an amount's digits follow the point.
    `log` is null if the installation keeps no public log.
    """

    wallet_id: str | None
    wallets: list[str]
    decimals: Mapping[str, int]
    log: KeptLog | None


class Erased(TypedDict):
    """Whether a player of this id was erased. It leaves out their pseudonym, and the time."""

    erased: bool


@dataclass(frozen=True)
class Console:
    database: Database
    access: Access
    decimals: Mapping[str, int]
    pipeline: Pipeline
    announcements: Announcements
    erasures: KnownErasures
    keeps_log: bool
    verifier_url: str

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/v1/viewer", self.get_viewer),
            web.get("/v1/pipeline", self.get_pipeline),
            web.get("/v1/announced/{wallet}/{bet_id:.+}", self.announcements.get),
            web.get(r"/v1/erased/{wallet:[^/]+}/{player:[\s\S]+}", self.get_erased),
        ]

    async def get_erased(self, request: web.Request) -> web.Response:
        wallet_id = self.access.wallet_in_path(request)
        player_id = path_part(request, "player", fields.identifier)
        erasures = await self.erasures.open()
        return reply(Erased(erased=erasures.has_erased(wallet_id, player_id)))

    async def get_pipeline(self, request: web.Request) -> web.Response:
        self.access.reader(request)
        return reply(await self.pipeline.state())

    async def get_viewer(self, request: web.Request) -> web.Response:
        if wallet_id := self.access.reader(request):
            wallets = [wallet_id]
        else:
            async with self.database.transaction() as tx:
                played = await wallets_that_played(tx, _MOST_WALLETS)
            wallets = sorted({*played, *self.access.wallets})
        log = await self._kept_log() if self.keeps_log else None
        return reply(Viewer(wallet_id=wallet_id, wallets=wallets, decimals=self.decimals, log=log))

    async def _kept_log(self) -> KeptLog:
        _, head = await self.database.ask(read_head)
        key = head.key if head else None
        return KeptLog(key=key, verify_url=link(self.verifier_url, {"log_key": key or ""}))
