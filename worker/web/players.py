"""/v1/players: a player's bets and open seeds.

A wallet uses them to show a player's history, or to carry on after losing its own records.
"""

from collections.abc import Iterable

from aiohttp import web
from msgspec import Struct
from msgspec.structs import asdict

from worker.core.events import fields
from worker.core.events.answers import Digits
from worker.core.events.seeds import SeedView
from worker.services.history.scan.judge import credit
from worker.services.vault.vault import Vault
from worker.stores.archive.lookup import Answered, Lookup
from worker.stores.ledger.players import BetPosition, Player, SeedPosition, open_seeds_before
from worker.stores.ledger.waiting import tickets_of_player
from worker.stores.postgres.database import Database
from worker.web.access import Access
from worker.web.bets import show_bets, show_waiting
from worker.web.query import Query, cursor_at, require_order
from worker.web.replies import reply
from worker.web.requests import path_part
from worker.web.shedding import archive_turn

# aiohttp's default pattern for a path segment refuses braces and slashes, and `.` refuses line
# breaks. An id may contain any of them.
_PLAYER = r"/v1/players/{wallet:[^/]+}/{player:[\s\S]+}"


class OpenSeed(SeedView, frozen=True, kw_only=True):
    """A seed that takes bets. `last_nonce` is the highest that has settled on it, if any has."""

    last_nonce: int | None


class Sums(Struct, frozen=True):
    """A page's bets in one currency, so that a reader can tell if a row was lost or changed."""

    currency: str | None
    bets: int
    stake_minor: Digits
    credited_minor: str
    """Their payouts, adjustments and refunds together."""


def sums_of(page: Iterable[Answered]) -> list[Sums]:
    amounts: dict[str | None, list[tuple[int, int]]] = {}
    for verdict, adjustments in page:
        credited = credit(verdict) + sum(int(each.amount_minor) for each in adjustments)
        amounts.setdefault(verdict.currency, []).append((int(verdict.stake_minor or 0), credited))
    return [
        Sums(currency, len(own), *(str(sum(column)) for column in zip(*own, strict=True)))
        for currency, own in amounts.items()
    ]


class Players:
    def __init__(
        self, database: Database, lookup: Lookup, vault: Vault, access: Access, verifier_url: str
    ) -> None:
        self._verifier_url = verifier_url
        self._database = database
        self._lookup = lookup
        self._vault = vault
        self._access = access

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{_PLAYER}/bets", self.get_bets),
            web.get(f"{_PLAYER}/seeds", self.get_seeds),
        ]

    async def get_bets(self, request: web.Request) -> web.Response:
        player = self._player(request)
        query = Query(request).only("since", "until", "limit", "cursor")
        since = query.time("since") or fields.EARLIEST_TIME
        until = query.time("until") or fields.LATEST_TIME
        require_order(since, until)
        limit, end = query.limit(), BetPosition(until)
        before = min(end, query.cursor(BetPosition) or end)
        tickets = []
        if query.cursor(BetPosition) is None:  # before the bets, so that no ticket is in neither
            async with self._database.transaction("REPEATABLE READ") as tx:
                tickets = await tickets_of_player(tx, player)
        found = await self._lookup.history(player, since, before, limit + 1, archive_turn)
        page = found[:limit]
        bets = await show_bets(
            self._database, self._vault, self._verifier_url, player.wallet_id, page
        )
        cursor = cursor_at(BetPosition.of(page[-1].verdict)) if len(found) > limit else None
        answered = {each.verdict.bet_id for each in found}
        waiting = [
            show_waiting(self._verifier_url, ticket)
            for ticket in tickets
            if since <= ticket.accepted_at < until and ticket.bet_id not in answered
        ]
        after = query.cursor(BetPosition)
        proof = {"sums": sums_of(page), "after": after and cursor_at(after)}
        body = {"bets": bets, "waiting": waiting, "cursor": cursor}
        return reply(body | {name: value for name, value in proof.items() if value})

    async def get_seeds(self, request: web.Request) -> web.Response:
        player = self._player(request)
        query = Query(request).only("limit", "cursor")
        limit = query.limit()
        before = query.cursor(SeedPosition) or SeedPosition(fields.LATEST_TIME)
        async with self._database.transaction() as tx:
            found = await open_seeds_before(tx, player, before, limit + 1)
        page = [seed for seed, _ in found[:limit]]
        last_nonces = {seed.commitment: nonce for seed, nonce in found}
        seeds = [
            OpenSeed(**asdict(SeedView.of(seed, last_nonce=last_nonces[seed.commitment])))
            for seed in await self._vault.offer(page)
        ]
        cursor = cursor_at(SeedPosition.of(page[-1])) if len(found) > limit else None
        return reply({"seeds": seeds, "cursor": cursor})

    def _player(self, request: web.Request) -> Player:
        wallet_id = self._access.wallet_in_path(request)
        return Player(wallet_id, path_part(request, "player", fields.identifier))
