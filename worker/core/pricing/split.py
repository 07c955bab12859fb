"""Divides a pot into whole minor units."""

from collections.abc import Sequence
from fractions import Fraction


def split(pot_minor: int, values: Sequence[Fraction]) -> list[int]:
    """Splits the pot in proportion to the values, each part within a unit of its exact share.

    The parts add up to the pot: the units left by rounding down go to the largest remainders, and
    among equals to the first.
    """
    total = sum(values, Fraction())
    dues = [pot_minor * value / total for value in values]
    parts = [int(due) for due in dues]
    by_remainder = sorted(range(len(dues)), key=lambda place: parts[place] - dues[place])
    for place in by_remainder[: pot_minor - sum(parts)]:
        parts[place] += 1
    return parts
