"""Reads the keys that several kinds of game file have."""

import re
from decimal import Decimal
from typing import Any

from worker.core.games.patterns import Pattern, PatternError, read_pattern
from worker.core.games.shapes import BINGO_75, SHAPES, Shape

GAME_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,127}")
HUNDREDTH = Decimal("0.01")


class Mistake(Exception):
    """A mistake in a game file. Its arguments are the key, and what is wrong there."""


def whole(table: dict[str, Any], key: str, lowest: int, highest: int, under: str = "") -> int:
    value = table.get(key)
    if type(value) is not int or not lowest <= value <= highest:
        problem = f"must be a whole number from {lowest} to {highest}, with no quotes"
        raise Mistake(under + key, problem)
    return value


def shape_in(document: dict[str, Any]) -> Shape:
    balls = document.get("balls", BINGO_75.balls)
    if type(balls) is not int or balls not in SHAPES:
        raise Mistake("balls", "must be 30, 75, 80 or 90, with no quotes")
    return SHAPES[balls]


def pattern_in(table: dict[str, Any], shape: Shape, under: str = "") -> Pattern:
    try:
        return read_pattern(table["pattern"], shape)
    except PatternError as error:
        raise Mistake(f"{under}pattern", str(error)) from None
