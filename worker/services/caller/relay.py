"""Asks drand's relays, by either version of their HTTP API.

Every signature is verified, so no relay can change a draw's balls.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, TypeVar

import msgspec

from worker.core.draws.beacon import Beacon, Chain, Round
from worker.core.draws.refusals import DrawConflictError
from worker.core.errors import UnavailableError
from worker.settings.beacon import BeaconSettings

T = TypeVar("T")

_TIMEOUT_SECONDS = 5
_STRAGGLER_SECONDS = 1
_MOST_BYTES = 4096
_MOST_DRIFT = timedelta(seconds=10)
_V2 = re.compile(r"/v2/(?:beacons|chains)/[^/]+$")
_CHECK_TIMING = "check this machine's clock, FAIRSETTLE_BEACON_GENESIS and FAIRSETTLE_BEACON_PERIOD"


class _Info(msgspec.Struct):
    public_key: str
    genesis_time: Annotated[int, msgspec.Meta(ge=0, lt=10**10)]
    period: Annotated[int, msgspec.Meta(ge=1, le=86_400)]


async def prove_beacon(settings: BeaconSettings) -> None:
    """Refuses new draws unless a relay shows that the key signs, and that rounds come on time."""
    settings.require_for_draws()
    if settings.is_waived:
        return
    try:
        await require_on_time(settings.relays, settings.chain)
    except UnavailableError as error:
        raise DrawConflictError(f"no draw can open: {error}") from None


async def require_on_time(relays: Sequence[str], chain: Chain) -> None:
    latest = await fetch_latest(relays, chain)
    if latest.round > chain.first_round_from(datetime.now(UTC) + _MOST_DRIFT):
        raise UnavailableError(
            f"round {latest.round} of the beacon is out before it is due; {_CHECK_TIMING}"
        )


async def fetch_latest(relays: Sequence[str], chain: Chain) -> Round:
    """Fetches the newest round that any relay has. A relay that is far behind does not count."""
    oldest = chain.first_round_from(datetime.now(UTC) - _MOST_DRIFT) - 2

    async def ask(relay: str) -> Round:
        latest = await _fetch_round(relay, chain, None)
        if latest.round < oldest:
            raise UnavailableError(f"has only reached round {latest.round} ({_CHECK_TIMING})")
        return latest

    return max(await _ask_all(relays, "the latest round", ask), key=lambda each: each.round)


async def fetch_signature(relays: Sequence[str], beacon: Beacon) -> str:
    async def ask(relay: str) -> Round:
        return await _fetch_round(relay, beacon.chain, beacon.round)

    return (await _ask_all(relays, f"round {beacon.round}", ask))[0].signature


async def fetch_chains(relays: Sequence[str]) -> set[Chain]:
    """Fetches the chain that each relay says it serves, and checks that the chain is running."""

    async def ask(relay: str) -> Chain:
        info = await _get(f"{relay}/info", _Info)
        chain = Chain(info.public_key.lower(), info.genesis_time, info.period)
        await require_on_time([relay], chain)
        return chain

    return set(await _ask_all(relays, "the key", ask))


async def _ask_all(relays: Sequence[str], what: str, ask: Callable[[str], Awaitable[T]]) -> list[T]:
    """Returns the good answers, and raises if there is none. One good answer hurries the rest."""
    answers: list[T] = []
    problems: dict[str, str] = {}

    async def note(relay: str, patience: asyncio.Timeout) -> None:
        try:
            answers.append(await ask(relay))
        except UnavailableError as error:
            problems[relay] = f"{relay} {error}"
        else:
            if patience.when() is None:
                patience.reschedule(asyncio.get_running_loop().time() + _STRAGGLER_SECONDS)

    try:
        async with asyncio.timeout(None) as patience:
            await asyncio.gather(*(note(relay, patience) for relay in relays))
    except TimeoutError:
        pass  # there is an answer
    if not answers:
        causes = ", and ".join(problems[relay] for relay in relays) or "no relay"
        raise UnavailableError(
            f"cannot get {what} of the beacon: {causes}; put a working one in FAIRSETTLE_BEACON_URL"
        )
    return answers


async def _fetch_round(relay: str, chain: Chain, number: int | None) -> Round:
    folder = "rounds" if _V2.search(relay) else "public"
    given = await _get(f"{relay}/{folder}/{number or 'latest'}", Round)
    found = Round(number or given.round, given.signature.lower())
    if not await asyncio.to_thread(chain.has_signed, found.round, found.signature):
        raise UnavailableError(
            "gives a signature that does not verify (it serves another chain, or "
            "FAIRSETTLE_BEACON_KEY is wrong)"
        )
    return found


async def _get(url: str, kind: type[T]) -> T:
    import aiohttp  # slow to load, and few commands ask a relay

    timeout, body = aiohttp.ClientTimeout(total=_TIMEOUT_SECONDS), b""
    try:
        async with aiohttp.request(
            "GET", url, timeout=timeout, allow_redirects=False, raise_for_status=True
        ) as response:
            while part := await response.content.read(_MOST_BYTES - len(body)):
                body += part
        return msgspec.json.decode(body, type=kind)
    except aiohttp.ClientResponseError as error:
        raise UnavailableError(f"answers {error.status}") from None
    except (aiohttp.ClientError, TimeoutError):
        raise UnavailableError("does not answer") from None
    except (ValueError, msgspec.DecodeError):
        raise UnavailableError("does not answer as a drand relay does") from None
