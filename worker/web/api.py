"""/v1: its routes, and the handlers for seeds, single bets and RTP."""

import dataclasses
from functools import lru_cache

import msgspec
from aiohttp import web

from worker.core.events import fields
from worker.core.events.answers import Payout
from worker.core.events.document import Object
from worker.core.events.seeds import SealedSeed, Seed, SeedView
from worker.core.settlement.rules import Rules
from worker.services.vault.rotation import create_pair, rotate
from worker.services.vault.vault import Vault
from worker.stores.archive.access import Archive
from worker.stores.archive.lookup import Lookup
from worker.stores.ledger.corrected_counts import CorrectedCounts
from worker.stores.ledger.games import read_games
from worker.stores.ledger.operator_log import read_controls
from worker.stores.ledger.waiting import announced_ticket
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.bets import find_bet, show_bets, show_waiting
from worker.web.budget import Budget
from worker.web.log import log_route
from worker.web.players import Players
from worker.web.query import Query
from worker.web.replies import RequestError, reply
from worker.web.requests import optional, path_part, read_body, refuse_client_seed, required
from worker.web.rtp import games_body, rtp_body
from worker.web.sharing import Batcher, shared
from worker.web.totals import Totals
from worker.web.values import values_body

_MOST_WALLETS_SHARING = 4096  # bounded, as an operator can ask for any wallet id


class Api:
    def __init__(
        self,
        database: Database,
        vault: Vault,
        rules: Rules,
        access: Access,
        budget: Budget,
        wallets_import: bool = False,
        archive: Archive | None = None,
        verifier_url: str = "",
    ) -> None:
        self._verifier_url = verifier_url
        self._archive = archive or Archive()
        self.lookup = Lookup(database, self._archive)
        self.database = database
        self.vault = vault
        self.access = access
        self._wallets_import = wallets_import
        self._budget = budget
        self._counts = CorrectedCounts()
        self._creations: Batcher[tuple[str, str], SealedSeed] = Batcher(
            lambda owners: budget.run(vault.create_many(owners))
        )
        self._rules = shared(lambda: budget.run(self._read_rules(rules)))
        self._rtp = lru_cache(_MOST_WALLETS_SHARING)(
            lambda wallet_id: shared(lambda: budget.run(self._encode_rtp(rules, wallet_id)))
        )

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/seeds", self.add_seed),
            web.post("/v1/seeds/pair", self.add_pair),
            web.get("/v1/seeds/{hash}", self.get_seed),
            web.post("/v1/seeds/{hash}/reveal", self.reveal_seed),
            web.post("/v1/seeds/{hash}/rotate", self.rotate_seed),
            web.get("/v1/bets/{wallet}/{bet_id:.+}", self.get_bet),
            web.get("/v1/values/{wallet}/{bet_id:.+}", self.get_values),
            web.get("/v1/rtp", self.get_rtp),
            web.get("/v1/games", self.get_games),
            log_route(self.database, self.access),
            *Players(
                self.database, self.lookup, self.vault, self.access, self._verifier_url
            ).routes(),
            *Totals(self.database, self._archive, self.access, self._budget).routes(),
        ]

    async def add_seed(self, request: web.Request) -> web.Response:
        wallet_id, player_id, body = await self._read_owner(request)
        secret = optional(body, "server_seed", fields.server_seed)
        if secret is None:
            return reply(SeedView.of(await self._creations.submit((wallet_id, player_id))), 201)
        return await self._import_seed(Seed(wallet_id, player_id, secret))

    async def add_pair(self, request: web.Request) -> web.Response:
        wallet_id, player_id, body = await self._read_owner(request)
        _refuse_server_seed(body)
        return reply(await create_pair(self.vault, wallet_id, player_id), 201)

    async def _read_owner(self, request: web.Request) -> tuple[str, str, Object]:
        """Returns the wallet and the player that a new seed is for, and the request's body."""
        wallet_id = self.access.writer(request)
        body = await read_body(request)
        refuse_client_seed(request, body)
        if optional(body, "wallet_id", fields.identifier) not in (None, wallet_id):
            raise RequestError(403, "wallet_id is not this token's wallet")
        return wallet_id, required(body, "player_id", fields.identifier), body

    async def _import_seed(self, seed: Seed) -> web.Response:
        if not self._wallets_import:
            raise RequestError(
                403,
                "a wallet may import only with FAIRSETTLE_SEED_IMPORT=on; leave out server_seed",
            )
        await self.vault.check()
        (stored,), added = await self.vault.add([seed])
        return reply(await self.vault.view(stored), 201 if added else 200)

    async def get_seed(self, request: web.Request) -> web.Response:
        wallet_id = self.access.reader(request)
        seed = await self.vault.find(path_part(request, "hash", fields.seed_hash), wallet_id)
        return reply(await self.vault.view(seed))

    async def reveal_seed(self, request: web.Request) -> web.Response:
        wallet_id = self.access.writer(request)
        commitment = path_part(request, "hash", fields.seed_hash)
        after_nonce = optional(await _read_reveal(request), "after_nonce", fields.nonce)
        return reply(
            await self.vault.view(await self.vault.reveal(commitment, wallet_id, after_nonce))
        )

    async def rotate_seed(self, request: web.Request) -> web.Response:
        wallet_id = self.access.writer(request)
        old = path_part(request, "hash", fields.seed_hash)
        body = await _read_reveal(request)
        _refuse_server_seed(body)
        shown = required(body, "next_commitment", fields.seed_hash)
        after_nonce = optional(body, "after_nonce", fields.nonce)
        return reply(await rotate(self.database, self.vault, old, shown, wallet_id, after_nonce))

    async def get_bet(self, request: web.Request) -> web.Response:
        wallet_id = self.access.wallet_in_path(request)
        bet_id = path_part(request, "bet_id", fields.identifier)
        async with self.database.transaction() as tx:  # first, since a paid ticket's row is deleted
            ticket = await announced_ticket(tx, wallet_id, bet_id)
        try:
            bet = await find_bet(self.lookup, request, wallet_id)
        except RequestError as error:
            if ticket and error.status == 404:
                return reply(show_waiting(self._verifier_url, ticket), 202)
            raise
        (shown,) = await show_bets(self.database, self.vault, self._verifier_url, wallet_id, [bet])
        return reply(shown)

    async def get_values(self, request: web.Request) -> web.Response:
        wallet_id = self.access.wallet_in_path(request)
        verdict, adjustments = await find_bet(self.lookup, request, wallet_id)
        if not isinstance(verdict, Payout):
            raise RequestError(404, "this bet was refused, so it has no round")
        games = (await self._rules()).games
        await self._budget.wait()  # pricing a round takes as long as many other requests
        return reply(values_body(verdict, adjustments, games))

    async def get_rtp(self, request: web.Request) -> web.Response:
        wanted = Query(request).get("wallet", fields.identifier)
        return reply(await self._rtp(self.access.reader_of(request, wanted))())

    async def get_games(self, request: web.Request) -> web.Response:
        wallet_id = self.access.reader(request)
        return reply(games_body(await self._rules(), wallet_id))

    async def _read_rules(self, local: Rules) -> Rules:
        async with self.database.transaction() as tx:
            games, controls = await read_games(tx), await read_controls(tx)
        return dataclasses.replace(local.with_games(games), controls=controls)

    async def _encode_rtp(self, local: Rules, wallet_id: str | None) -> msgspec.Raw:
        body = await rtp_body(self.database, local.games, wallet_id, self._counts, local.decimals)
        return msgspec.Raw(msgspec.json.encode(body))


async def _read_reveal(request: web.Request) -> Object:
    """Reads the body and the query as one: ignoring `after_nonce` would reveal the seed early."""
    body = await read_body(request)
    refuse_client_seed(request, body)
    body.pairs.extend(request.query.items())
    return body


def _refuse_server_seed(body: Object) -> None:
    if fields.spellings(body, "server_seed"):
        raise RequestError(400, "server_seed cannot be imported here: the vault makes these seeds")
