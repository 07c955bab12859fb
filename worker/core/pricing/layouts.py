"""The shapes of cards: any rows at all, and the presets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from worker.core.games import bingo
from worker.core.pricing.balls import PricingError, check_numbers
from worker.core.pricing.hall import MAX_BALLS, Card

Rows = Sequence[Sequence[int]]

_COLUMNS_90 = (range(1, 10), *(range(n, n + 10) for n in range(10, 80, 10)), range(80, 91))


@dataclass(frozen=True)
class Layout:
    board: range
    draws: int
    shape: tuple[int, ...] | None = None
    """The count of numbers in each row, if the layout fixes it."""
    twelve_lines: bool = False

    def card(self, id: str, rows: Rows, holder: str | None = None) -> Card:
        name = f"card {id!r}"
        if self.twelve_lines:
            cells = [number for row in rows for number in row]
            check_card75(cells, name)
            rows = [[cells[cell] for cell in line] for line in bingo.LINES]
        if bingo.FREE not in self.board:
            rows = [[number for number in row if number != bingo.FREE] for row in rows]
        if not rows or not all(rows):
            raise PricingError(
                f"{name} needs a number in every row; 0 is a blank, except in a roulette layout"
            )
        if not self.twelve_lines:
            check_numbers((number for row in rows for number in row), self.board, name)
        if self.shape and tuple(map(len, rows)) != self.shape:
            count, width = len(self.shape), self.shape[0]
            raise PricingError(f"{name} must be {count} by {width} numbers in this layout")
        return Card(id, tuple(map(frozenset, rows)), holder)


PRESETS = {
    "bingo90": Layout(range(1, 91), 90, (5, 5, 5)),
    "bingo75": Layout(range(1, 76), 75, twelve_lines=True),
    "roulette37": Layout(range(37), 1, (1,)),
    "roulette38": Layout(range(38), 1, (1,)),  # 37 stands for 00
}


def any_rows(balls: int) -> Layout:
    if not 1 <= balls <= MAX_BALLS:
        raise PricingError(f"balls is {balls}; it must be from 1 to the limit of {MAX_BALLS}")
    return Layout(range(1, balls + 1), balls)


def check_card75(cells: Sequence[int], name: str) -> None:
    if problem := bingo.card_problem(cells, name):
        raise PricingError(problem)


def ticket90(random: np.random.Generator) -> list[list[int]]:
    """Deals a 90-ball ticket: three rows of five numbers, in nine columns by tens.

    No column is empty, and each ascends.
    """
    while True:
        filled = random.permuted(np.tile(np.arange(9) < 5, (3, 1)), axis=1)
        if filled.any(axis=0).all():
            break
    grid = np.zeros((3, 9), int)
    for column, numbers in enumerate(_COLUMNS_90):
        rows = np.flatnonzero(filled[:, column])
        grid[rows, column] = numbers[0] + np.sort(random.permutation(len(numbers))[: len(rows)])
    return [row[row > 0].tolist() for row in grid]
