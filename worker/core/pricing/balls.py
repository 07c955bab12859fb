"""Checks and chances that concern the balls alone."""

from collections.abc import Iterable

from worker.core.errors import FairsettleError
from worker.core.games.numbers import numbers_problem


class PricingError(FairsettleError):
    """The position cannot be priced as it is given."""


def check_numbers(numbers: Iterable[int], board: range, name: str) -> None:
    if problem := numbers_problem(numbers, board, name):
        raise PricingError(problem)


def check_drawn(drawn: tuple[int, ...], board: range, draws: int) -> None:
    check_numbers(drawn, board, "drawn")
    if len(drawn) > draws:
        raise PricingError(f"drawn has {len(drawn)} balls, but the game was over after {draws}")
