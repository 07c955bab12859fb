"""An alarm's evidence as figures that are ready to show."""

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
    "recent_rounds": "Recent rounds",
    "recent_wins": "Wins in them",
    "recent_top_prizes": "Top prizes in them",
    "recent_stakes_returned": "Stakes returned in them",
    "recent_wins_on_larger_stakes": "Wins on larger stakes",
    "recent_wins_on_smaller_stakes": "Wins on smaller stakes",
    "rounds_watched": "Rounds watched",
    "times_usual_stake": "This bet's stake, times the player's usual one",
    "log10_likelihood_ratio": "Odds against chance",
    "bet_wallet_id": "The bet's wallet",
    "commitment": "Seed's commitment",
    "id": "Game id",
    "serial": "Adjustment's serial",
    "cause": "Error",
}


def figures_of(evidence: Mapping[str, object], decimals: Decimals | None = None) -> list[Figure]:
    """Lists the figures that the evidence has, each beside what honest play would give."""

    def written(key: str, value: object) -> str:
        if key.endswith("_minor"):
            return as_money(str(value), str(evidence.get("currency") or ""), decimals or {})
        return _written(key, value)

    figures = []
    for key, name in _NAMES.items():
        if key in evidence:
            value = written(key, evidence[key])
            if (expected := evidence.get(f"{key}_expected")) is not None:
                value += f", against {written(key, expected)} expected"
            figures.append(Figure(name, value))
    return figures


def _written(key: str, value: object) -> str:
    if key == "log10_likelihood_ratio":
        return f"10^{value} to 1"
    if isinstance(value, int | float) and key != "serial":
        return f"{value:,.2f}".rstrip("0").rstrip(".")
    return str(value)
