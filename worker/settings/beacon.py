"""Which drand beacon new draws depend on, and where its rounds are fetched."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from worker.draws.beacon import QUICKNET, Beacon, Chain, require_verifier
from worker.errors import FairsettleError
from worker.settings.environment import Environment

_URL = re.compile(r"https?://[^\s/?#@]+(?:/[^\s?#]*)?")
_CHAIN_SETTINGS = ("BEACON_KEY", "BEACON_GENESIS", "BEACON_PERIOD")
_LEAST_DELAY_SECONDS = 3


@dataclass(frozen=True)
class BeaconSettings:
    relays: tuple[str, ...]
    chain: Chain
    delay_seconds: int
    """The time from a draw's close to its beacon round. The ticket list must be final within it."""

    def round_after(self, closes_at: datetime) -> Beacon:
        due_at = closes_at + timedelta(seconds=self.delay_seconds)
        return Beacon(self.chain, self.chain.first_round_from(due_at))


def read_beacon(env: Environment) -> BeaconSettings | None:
    relays = tuple(url.rstrip("/") for url in env.items("BEACON_URL"))
    if not relays:
        if given := [name for name in (*_CHAIN_SETTINGS, "BEACON_DELAY") if env.get(name)]:
            raise FairsettleError(f"FAIRSETTLE_{given[0]} needs FAIRSETTLE_BEACON_URL")
        return None
    if not all(map(_URL.fullmatch, relays)):
        raise FairsettleError(
            "FAIRSETTLE_BEACON_URL must be one or more http or https addresses with no login, "
            "each up to but without /public"
        )
    require_verifier()
    if (delay_seconds := env.count("BEACON_DELAY", 30)) < _LEAST_DELAY_SECONDS:
        raise FairsettleError(f"FAIRSETTLE_BEACON_DELAY must be at least {_LEAST_DELAY_SECONDS}")
    return BeaconSettings(relays, _read_chain(env), delay_seconds)


def _read_chain(env: Environment) -> Chain:
    key, genesis, period = map(env.get, _CHAIN_SETTINGS)
    if not (key or genesis or period):
        return QUICKNET
    if not (re.fullmatch(r"[0-9a-fA-F]{192}", key) and re.fullmatch(r"[0-9]{1,10}", genesis)):
        raise FairsettleError(
            "a beacon other than drand's quicknet needs FAIRSETTLE_BEACON_KEY, as 192 hex digits, "
            "and FAIRSETTLE_BEACON_GENESIS, as seconds since 1970"
        )
    return Chain(key.lower(), int(genesis), env.count("BEACON_PERIOD", QUICKNET.period_seconds))
