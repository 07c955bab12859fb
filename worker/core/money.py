"""Money is a whole number of minor units. A float never holds it."""

import re
from collections.abc import Mapping

# Room for a trillion coins of a currency with 18 decimals.
MAX_STAKE_MINOR: int = 10**30

Decimals = Mapping[str, int]
"""For each known currency, how many of an amount's digits follow the point."""

_WHOLE = re.compile(r"-?[0-9]{1,100}")


def payout_minor(stake_minor: int, pay100: int) -> int:
    """What a stake returns at a multiplier given in hundredths, rounded down."""
    return stake_minor * pay100 // 100


def as_money(
    minor: int | str, currency: str | None, decimals: Decimals, *, signed: bool = False
) -> str:
    """Writes an amount for people, as the page's `money.js` does.

    A currency whose decimals are not known is shown in minor units, and says so. So is what a
    damaged row holds in place of a number.
    """
    in_minor_units = f"minor units of {currency}" if currency else "minor units"
    if not _WHOLE.fullmatch(str(minor)):
        return f"{minor} {in_minor_units}"
    amount, places = int(minor), decimals.get(currency or "")
    sign = "-" if amount < 0 else "+" if signed else ""
    whole, part = divmod(abs(amount), 10 ** (places or 0))
    fraction = f".{part:0{places}}" if places else ""
    return f"{sign}{whole:,}{fraction} {in_minor_units if places is None else currency}"
