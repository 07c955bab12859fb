"""The demo's wallet, with many players and varied stakes. It uses only the public interfaces."""

import asyncio
import random
import secrets
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import aiohttp
import msgspec

from worker.core.draws.record import Draw
from worker.core.errors import UnavailableError
from worker.core.events.bet import DEFAULT_WALLET, Bet
from worker.core.games.catalog import DEFAULT_GAME
from worker.stores.kafka.publisher import Publisher

CURRENCY = "EUR"
_KENO, _KENO_SHARE = "keno80.v1", 0.1
_KENO_SPOTS = (1, 4)  # with more, rare top prizes would swamp the RTP of a short demo
_STAKES_MINOR = (10, 25, 50, 100, 200, 500, 1000)
_STAKE_WEIGHTS = (20, 25, 25, 18, 8, 3, 1)


@dataclass
class _Player:
    commitment: str
    next_commitment: str
    client_seed: str
    picks: tuple[int, ...]
    """Lucky numbers, for when this player tries keno."""
    nonce: int = 0


class DemoWallet:
    def __init__(
        self, http: aiohttp.ClientSession, bets: Publisher, wallet_id: str = DEFAULT_WALLET
    ) -> None:
        self._http = http
        self._bets = bets
        self._wallet_id = wallet_id
        self._players: dict[str, _Player] = {}

    async def seat_players(self, count: int) -> None:
        await asyncio.gather(*(self._seat(f"player-{number}") for number in range(count)))

    async def place_bets(self, count: int) -> None:
        players = random.choices(list(self._players), k=count)
        stakes = random.choices(_STAKES_MINOR, _STAKE_WEIGHTS, k=count)
        bets = map(self._bet, players, stakes)
        await self._bets.publish((bet.player_id, msgspec.json.encode(bet)) for bet in bets)

    async def buy_tickets(self, draw: Draw, cards: Sequence[int]) -> None:
        """Buys one ticket for each entry of `cards`, with that many cards and its own player."""
        tickets = {
            f"player-{number}": {
                **{"contract": 2, "wallet_id": self._wallet_id, "bet_id": str(uuid.uuid4())},
                **{"draw_id": draw.draw_id, "game": draw.game, "currency": draw.currency},
                **{"cards": count, "stake_minor": count * int(draw.price_minor or 0)},
                **{"player_id": f"player-{number}", "client_seed": secrets.token_hex(8)},
            }
            for number, count in enumerate(cards)
        }
        await self._bets.publish((key, msgspec.json.encode(t)) for key, t in tickets.items())

    async def rotate_seed(self, player_id: str) -> str:
        """Gives the player a new seed, and returns the old one's secret."""
        old = self._players[player_id]
        body = {"next_commitment": old.next_commitment, "after_nonce": old.nonce}
        rotation = await self._post(f"/v1/seeds/{old.commitment}/rotate", body)
        self._take_seeds(player_id, rotation)
        secret: str = rotation["revealed"]["server_seed"]
        return secret

    def _bet(self, player_id: str, stake_minor: int) -> Bet:
        player = self._players[player_id]
        player.nonce += 1
        is_keno = random.random() < _KENO_SHARE
        return Bet(
            wallet_id=self._wallet_id,
            bet_id=str(uuid.uuid4()),
            player_id=player_id,
            game=_KENO if is_keno else DEFAULT_GAME,
            currency=CURRENCY,
            stake_minor=stake_minor,
            server_seed_hash=player.commitment,
            client_seed=player.client_seed,
            nonce=player.nonce,
            placed_at=datetime.now(UTC),
            picks=player.picks if is_keno else None,
        )

    async def _seat(self, player_id: str) -> None:
        self._take_seeds(player_id, await self._post("/v1/seeds/pair", {"player_id": player_id}))

    def _take_seeds(self, player_id: str, pair: Any) -> None:
        active, upcoming = pair["active"]["commitment"], pair["next"]["commitment"]
        picks = tuple(sorted(random.sample(range(1, 81), random.randint(*_KENO_SPOTS))))
        # The client seed is chosen after the commitment, so the server seed cannot be made to suit
        # it.
        self._players[player_id] = _Player(active, upcoming, secrets.token_hex(8), picks)

    async def _post(self, path: str, body: dict[str, object]) -> Any:
        try:
            async with self._http.post(path, json=body) as response:
                answer = await response.json()
        except aiohttp.ClientError as error:
            raise UnavailableError(f"the worker did not answer POST {path}: {error}") from None
        if not response.ok:
            raise UnavailableError(f"the worker refused POST {path}: {answer['detail']}")
        return answer
