"""An alarm's evidence as figures that are ready to show."""

import math
from collections.abc import Mapping

from msgspec import Struct

from worker.core.money import Decimals, as_money


class Figure(Struct, frozen=True):
    """A name and a value, both written for people."""

    name: str
    value: str


# Only what is listed here is shown, in this order.
_NAMES = {
    "stake_minor": "Stake",
    "payout_minor": "Paid",
    "recent_rounds": "Rounds that led to the alarm",
    "recent_wins": "Wins in them",
    "recent_high_prizes": "Prizes in the top 3% of results",
    "recent_top_prizes": "Prizes in the top 0.3% of results",
    "recent_highest_prizes": "Prizes in the top 0.03% of results",
    "recent_least_prizes": "Wins of the smallest prize",
    "recent_second_prizes": "Wins of the second smallest prize",
    "recent_third_prizes": "Wins of the third smallest prize",
    "recent_stakes_returned": "Stakes returned in them",
    "recent_wins_on_larger_stakes": "Wins on larger stakes",
    "recent_wins_on_smaller_stakes": "Wins on smaller stakes",
    "recent_wins_on_top_ninth": "Wins on the largest 11% of stakes",
    "recent_wins_on_top_hundredth": "Wins on the largest 1% of stakes",
    "recent_high_prizes_on_top_ninth": "High prizes on the largest 11% of stakes",
    "recent_high_prizes_on_top_hundredth": "High prizes on the largest 1% of stakes",
    "rounds_watched": "Rounds watched",
    "times_usual_stake": "This bet's stake, times the player's usual one",
    "log10_likelihood_ratio": "Odds against chance",
    "bet_wallet_id": "The bet's wallet",
    "commitment": "Seed's commitment",
    "id": "Game id",
    "serial": "Adjustment's serial",
    "cause": "Error",
}
_TELLING = 9  # the deviance of three standard deviations


def figures_of(evidence: Mapping[str, object], decimals: Decimals | None = None) -> list[Figure]:
    """Lists the figures that the evidence has, each beside what honest play would give.

    Those that chance would explain are left out, but for the one that is furthest from it.
    """

    def written(key: str, value: object) -> str:
        if key.endswith("_minor"):
            return as_money(str(value), str(evidence.get("currency") or ""), decimals or {})
        return _written(key, value)

    surprises = {
        key: surprise for key in _NAMES if (surprise := _surprise(evidence, key)) is not None
    }
    least = min(max(surprises.values(), default=0), _TELLING)
    figures = []
    for key, name in _NAMES.items():
        if key in evidence and surprises.get(key, least) >= least:
            value = written(key, evidence[key])
            if (expected := evidence.get(f"{key}_expected")) is not None:
                value += f", against {written(key, expected)} expected"
            figures.append(Figure(name, value))
    return figures


def _surprise(evidence: Mapping[str, object], key: str) -> float | None:
    """How far a count is from what was expected, as Poisson's deviance. None for other figures."""
    seen, expected = evidence.get(key), evidence.get(f"{key}_expected")
    if not (isinstance(seen, int | float) and isinstance(expected, int | float)):
        return None
    expected = max(expected, 0.005)  # it was rounded to hundredths
    return 2 * (expected - seen + (seen * math.log(seen / expected) if seen > 0 else 0))


def _written(key: str, value: object) -> str:
    if key == "log10_likelihood_ratio":
        return f"10^{value} to 1"
    if isinstance(value, int | float) and key != "serial":
        return f"{value:,.2f}".rstrip("0").rstrip(".")
    return str(value)
