"""Adds up a day from our own books, and compares it with the worker's totals to the unit."""

from collections import Counter
from collections.abc import Iterable

Totals = Counter[tuple[str, str]]
"""By currency and figure."""

_FIGURES = (
    *("rounds", "stake_minor", "payout_minor", "refunds", "refunds_minor"),
    *("adjustments", "adjustments_minor", "ggr_minor"),
)


def ours(credits: Iterable[tuple[dict, dict, int]]) -> Totals:
    """From the stakes that we took and the amounts that we credited, not from the events' own."""
    totals = Totals()
    for event, bet, credit in credits:
        stake = int(bet["stake_minor"])
        match event["type"]:
            case "payout":
                figures = {"rounds": 1, "stake_minor": stake, "payout_minor": credit}
                figures["ggr_minor"] = stake - credit
            case "adjustment":
                figures = {"adjustments": 1, "adjustments_minor": credit, "ggr_minor": -credit}
            case _:  # The worker cannot count a stake that it could not read.
                figures = {"refunds": 1, "refunds_minor": credit if event["stake_minor"] else 0}
        for figure, amount in figures.items():
            totals[event["currency"] or "no currency", figure] += amount
    return totals


def theirs(rows: list[dict]) -> Totals:
    """The worker has a row for each currency and kind of funding."""
    totals = Totals()
    for row in rows:
        for figure in _FIGURES:
            totals[row["currency"] or "no currency", figure] += int(row[figure])
    return totals


def differences(mine: Totals, workers: Totals) -> list[str]:
    return [
        f"{' '.join(key)} is {mine[key]} in our books, and {workers[key]} in the worker's"
        for key in sorted(mine.keys() | workers.keys())
        if mine[key] != workers[key]
    ]
