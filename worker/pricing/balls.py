"""Checks and chances that concern the balls alone."""

from collections.abc import Iterable
from fractions import Fraction
from math import comb

from worker.errors import FairsettleError


class PricingError(FairsettleError):
    """The position cannot be priced as it is given."""


def check_numbers(numbers: Iterable[int], board: range, name: str) -> None:
    seen: set[int] = set()
    for number in numbers:
        if number not in board:
            raise PricingError(f"{name} holds {number}; the balls are {board[0]} to {board[-1]}")
        if number in seen:
            raise PricingError(f"{name} holds {number} twice; a number can appear only once")
        seen.add(number)


def check_drawn(drawn: tuple[int, ...], board: range, draws: int) -> None:
    check_numbers(drawn, board, "drawn")
    if len(drawn) > draws:
        raise PricingError(f"drawn has {len(drawn)} balls, but the game was over after {draws}")


def all_called(numbers: int, draws: int, balls: int) -> Fraction:
    """The chance that so many given numbers are all among `draws` of `balls`."""
    return Fraction(comb(draws, numbers), comb(balls, numbers)) if numbers <= draws else Fraction()


def hits_chance(hits: int, numbers: int, draws: int, balls: int) -> Fraction:
    """The chance that exactly `hits` of so many given numbers are among `draws` of `balls`."""
    if not 0 <= hits <= draws:
        return Fraction()
    return Fraction(comb(numbers, hits) * comb(balls - numbers, draws - hits), comb(balls, draws))
