"""`fairsettle demo --against`: the demo's wallet alone, at an installation that already runs."""

import asyncio
import contextlib
import re

import aiohttp

from worker.cli.output import stderr
from worker.core.errors import FairsettleError
from worker.local.demo_wallet import DemoWallet
from worker.settings import Settings
from worker.stores.kafka.publisher import Publisher

# The demo bets only as this wallet. Nobody pays its stakes, so it must not use a real one's token.
_WALLET = "demo"
_PLAYERS = 50
_BETS_PER_SECOND = 20  # low, as it may be left running and every bet is kept permanently
_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::(?P<port>[0-9]{1,5}))?/?")


async def play_against(url: str, settings: Settings) -> None:
    """Places bets until it is stopped, or until a request to Kafka or the worker fails."""
    if not (found := _URL.fullmatch(url)) or int(found["port"] or 0) >= 2**16:
        raise FairsettleError("--against must be the worker's URL, such as http://127.0.0.1:8080")
    tokens = {wallet_id: token for token, wallet_id in settings.tokens().items()}
    if _WALLET not in tokens:
        raise FairsettleError(
            f"the demo bets only as the wallet {_WALLET!r}; add {_WALLET}=TOKEN to "
            "FAIRSETTLE_WALLET_TOKENS, here and on the worker"
        )
    kafka, headers = settings.kafka(), {"Authorization": f"Bearer {tokens[_WALLET]}"}
    async with (
        aiohttp.ClientSession(url, headers=headers) as http,
        contextlib.aclosing(Publisher(kafka, kafka.topics.bets)) as publisher,
    ):
        wallet = DemoWallet(http, publisher, _WALLET)
        await wallet.seat_players(_PLAYERS)
        stderr.print(f"Placing {_BETS_PER_SECOND} bets a second as the wallet {_WALLET!r}")
        while True:
            await wallet.place_bets(_BETS_PER_SECOND)
            await asyncio.sleep(1)
