"""Fetches a beacon's round. A relay is never trusted: it can delay a draw, but not change one."""

import asyncio
from collections.abc import Sequence

import aiohttp
import msgspec

from worker.core.draws.beacon import Beacon
from worker.core.errors import UnavailableError

_TIMEOUT_SECONDS = 5
_MOST_BYTES = 4096


class _Round(msgspec.Struct):
    signature: str


async def fetch_signature(relays: Sequence[str], beacon: Beacon) -> str:
    """Asks each relay in turn, until one gives a signature that verifies."""
    problems = []
    timeout = aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS)
    async with aiohttp.ClientSession(timeout=timeout) as session:
        for relay in relays:
            try:
                signature = await _ask(session, f"{relay}/public/{beacon.round}")
            except aiohttp.ClientResponseError as error:
                problems.append(f"{relay} answers {error.status}")
            except (aiohttp.ClientError, TimeoutError):
                problems.append(f"{relay} does not answer")
            except ValueError:
                problems.append(f"{relay} does not answer as a drand relay does")
            else:
                if await asyncio.to_thread(beacon.chain.has_signed, beacon.round, signature):
                    return signature
                problems.append(f"{relay} gives a signature that does not verify")
    raise UnavailableError(
        f"cannot get round {beacon.round} of the beacon: {', and '.join(problems) or 'no relay'}; "
        "put a working one in FAIRSETTLE_BEACON_URL"
    )


async def _ask(session: aiohttp.ClientSession, url: str) -> str:
    async with session.get(url, allow_redirects=False, raise_for_status=True) as response:
        body = b""
        while part := await response.content.read(_MOST_BYTES - len(body)):
            body += part
    return msgspec.json.decode(body, type=_Round).signature.lower()
