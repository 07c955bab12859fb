"""How many decimals each currency has. This is for display only: money is always in minor units."""

import re

from iso4217 import Currency

from worker.core.errors import FairsettleError
from worker.settings.environment import Environment

_ENTRY = re.compile(r"(?P<currency>[A-Za-z0-9]{2,12})\s*=\s*(?P<decimals>[0-9]{1,2})")
_MOST_DECIMALS = 30
_ISO = {each.code: each.exponent for each in Currency if each.exponent is not None}


def read_decimals(env: Environment) -> dict[str, int]:
    """Returns the decimals of ISO 4217, with FAIRSETTLE_CURRENCY_DECIMALS adding or overriding."""
    own: dict[str, int] = {}
    for entry in env.items("CURRENCY_DECIMALS"):
        match = _ENTRY.fullmatch(entry)
        if not match or (decimals := int(match["decimals"])) > _MOST_DECIMALS:
            raise FairsettleError(
                f"FAIRSETTLE_CURRENCY_DECIMALS: cannot read {entry!r}; write CURRENCY=decimals, "
                f"from 0 to {_MOST_DECIMALS}, such as BTC=8"
            )
        if own.setdefault(match["currency"].upper(), decimals) != decimals:
            raise FairsettleError(f"FAIRSETTLE_CURRENCY_DECIMALS: {entry!r} contradicts another")
    return _ISO | own
