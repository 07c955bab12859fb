"""The worker's HTTP API. None of these calls takes a client seed, and each is safe to repeat."""

import asyncio
import sys
from contextlib import suppress
from datetime import date, timedelta
from urllib.parse import quote, urlencode

import aiohttp

from .books import WalletError

_PAUSE_SECONDS = 0.25


class Api:
    def __init__(self, url: str, token: str) -> None:
        self._url = url
        self._headers = {"Authorization": f"Bearer {token}"}

    async def commit(self, player_id: str) -> str:
        return (await self._ask("POST", "/v1/seeds", {"player_id": player_id}))["commitment"]

    async def pair(self, player_id: str) -> tuple[str, str]:
        """The commitments of a new active seed, and of the one after it."""
        pair = await self._ask("POST", "/v1/seeds/pair", {"player_id": player_id})
        return pair["active"]["commitment"], pair["next"]["commitment"]

    async def rotate(self, commitment: str, last_nonce: int, shown: str) -> tuple[str, str]:
        """Activates `shown`. Returns the old seed's secret, and the new next commitment."""
        body = {"next_commitment": shown} | ({"after_nonce": last_nonce} if last_nonce else {})
        answer = await self._ask("POST", f"/v1/seeds/{commitment}/rotate", body)
        return answer["revealed"]["server_seed"], answer["next"]["commitment"]

    async def reveal(self, commitment: str, last_nonce: int) -> str:
        """Waits for the last bet's verdict. Revealing sooner would get that bet refunded."""
        body = {"after_nonce": last_nonce} if last_nonce else {}
        return (await self._ask("POST", f"/v1/seeds/{commitment}/reveal", body))["server_seed"]

    async def open_seeds(self, wallet_id: str, player_id: str) -> list[dict]:
        """Newest first, each with the highest nonce that has settled on it."""
        path = f"/v1/players/{quote(wallet_id, safe='')}/{quote(player_id, safe='')}/seeds"
        page = await self._ask("GET", path)
        seeds = page["seeds"]
        while page["cursor"]:
            page = await self._ask("GET", f"{path}?{urlencode({'cursor': page['cursor']})}")
            seeds += page["seeds"]
        return seeds

    async def totals(self, wallet_id: str, day: date) -> list[dict]:
        span = urlencode({"since": day, "until": day + timedelta(days=1)})
        return (await self._ask("GET", f"/v1/totals/{quote(wallet_id, safe='')}?{span}"))["rows"]

    async def games(self) -> dict[str, dict]:
        return {game["id"]: game for game in (await self._ask("GET", "/v1/games"))["games"]}

    async def _ask(self, method: str, path: str, body: dict | None = None) -> dict:
        """Tries until the worker says yes or no. The caller sets the deadline."""
        limit, told = aiohttp.ClientTimeout(total=10), None
        async with aiohttp.ClientSession(self._url, headers=self._headers, timeout=limit) as http:
            while True:
                why, pause = f"no answer from {self._url}", _PAUSE_SECONDS
                with suppress(aiohttp.ClientError, TimeoutError):
                    async with http.request(method, path, json=body) as response:
                        answer = await response.json()
                    if response.ok:
                        return answer
                    if response.status not in (409, 429, 503):
                        raise WalletError(f"the worker refused: {answer['detail']}")
                    why, pause = answer["detail"], float(response.headers.get("Retry-After", pause))
                if why != told:
                    print(f"Waiting: {why}", file=sys.stderr)
                told = why
                await asyncio.sleep(pause)
