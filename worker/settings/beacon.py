"""Which drand beacon new draws depend on, and where its rounds are fetched."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from worker.core.draws.beacon import QUICKNET, Beacon, Chain, require_verifier
from worker.core.draws.refusals import DrawConflictError
from worker.core.errors import FairsettleError
from worker.settings.environment import Environment

_URL = re.compile(r"https?://[^\s/?#@]+(?:/[^\s?#]*)?")
_CHAIN_SETTINGS = ("BEACON_KEY", "BEACON_GENESIS", "BEACON_PERIOD")
_DELAY_SECONDS, _LEAST_DELAY_SECONDS = 30, 3

NO_RELAY = (
    "FAIRSETTLE_BEACON_URL is not set; set it to a drand relay, "
    "or to `none` for draws that an insider could foresee"
)


@dataclass(frozen=True)
class BeaconSettings:
    relays: tuple[str, ...] = ()
    chain: Chain = QUICKNET
    delay_seconds: int = _DELAY_SECONDS
    """The time from a draw's close to its beacon round. The ticket list must be final within it."""
    is_waived: bool = False
    """Whether the operator has asked for draws with no beacon."""

    @property
    def allows_draws(self) -> bool:
        return bool(self.relays) or self.is_waived

    def require_for_draws(self) -> None:
        if not self.allows_draws:
            raise DrawConflictError(f"no draw can open, because {NO_RELAY}")

    def round_after(self, closes_at: datetime) -> Beacon | None:
        """The round for a new draw, or None if it is to have no beacon. Raises if none may open."""
        self.require_for_draws()
        if self.is_waived:
            return None
        # The list must be fixed before the previous round: see `Beacon.is_unknown_at`.
        seconds = max(self.delay_seconds, _LEAST_DELAY_SECONDS + self.chain.period_seconds)
        due_at = closes_at + timedelta(seconds=seconds)
        return Beacon(self.chain, self.chain.first_round_from(due_at))


def read_beacon(env: Environment) -> BeaconSettings:
    relays = tuple(url.rstrip("/") for url in env.items("BEACON_URL"))
    is_waived = env.get("BEACON_URL").lower() == "none"
    if is_waived or not relays:
        if given := [name for name in (*_CHAIN_SETTINGS, "BEACON_DELAY") if env.get(name)]:
            raise FairsettleError(f"FAIRSETTLE_{given[0]} needs a relay in FAIRSETTLE_BEACON_URL")
        return BeaconSettings(is_waived=is_waived)
    if not all(map(_URL.fullmatch, relays)):
        raise FairsettleError(
            "FAIRSETTLE_BEACON_URL must be `none`, or one or more http or https addresses with no "
            "login, each up to but without /public or /rounds"
        )
    require_verifier()
    if (delay_seconds := env.count("BEACON_DELAY", _DELAY_SECONDS)) < _LEAST_DELAY_SECONDS:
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
