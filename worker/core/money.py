"""Money is a whole number of minor units. A float never holds it."""

# Room for a trillion coins of a currency with 18 decimals.
MAX_STAKE_MINOR: int = 10**30


def payout_minor(stake_minor: int, pay100: int) -> int:
    """What a stake returns at a multiplier given in hundredths, rounded down."""
    return stake_minor * pay100 // 100
