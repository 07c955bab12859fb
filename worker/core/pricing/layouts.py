"""The shapes of cards: any rows at all, and the presets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from worker.core.games.patterns import Pattern
from worker.core.games.shapes import BINGO_90, FREE, SHAPES, Shape
from worker.core.pricing.balls import PricingError, check_numbers
from worker.core.pricing.hall import MAX_BALLS, Card

Rows = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Layout:
    board: range
    draws: int
    row_sizes: tuple[int, ...] | None = None
    """The count of numbers in each row, if the layout fixes it."""
    shape: Shape | None = None
    pattern: Pattern | None = None
    """What wins the Line prize on a card of that shape, in place of its lines."""

    def card(self, id: str, rows: Rows, holder: str | None = None) -> Card:
        name, shape = f"card {id!r}", self.shape
        if not shape or shape is BINGO_90:
            rows = self._without_blanks(rows, name)
        if shape:
            cells = [number for row in rows for number in row]
            if problem := shape.card_problem(cells, name):
                raise PricingError(problem)
            # The whole card is one more way to a pattern, so that Bingo needs all its numbers.
            sets = (*self.pattern, shape.numbered) if self.pattern else shape.lines
            rows = [[cells[cell] for cell in each if cells[cell] != FREE] for each in sets]
        return Card(id, tuple(map(frozenset, rows)), holder)

    def _without_blanks(self, rows: Rows, name: str) -> Rows:
        if FREE not in self.board:
            rows = [[number for number in row if number != FREE] for row in rows]
        if not rows or not all(rows):
            raise PricingError(
                f"{name} needs a number in every row; 0 is a blank, except in a roulette layout"
            )
        check_numbers((number for row in rows for number in row), self.board, name)
        if self.row_sizes and tuple(map(len, rows)) != self.row_sizes:
            count, width = len(self.row_sizes), self.row_sizes[0]
            raise PricingError(f"{name} must be {count} by {width} numbers in this layout")
        return rows


PRESETS = {
    **{
        f"bingo{balls}": Layout(range(1, balls + 1), balls, (s.width,) * s.height, s)
        for balls, s in SHAPES.items()
    },
    "roulette37": Layout(range(37), 1, (1,)),
    "roulette38": Layout(range(38), 1, (1,)),  # 37 stands for 00
}


def any_rows(balls: int) -> Layout:
    if not 1 <= balls <= MAX_BALLS:
        raise PricingError(f"balls is {balls}; it must be from 1 to the limit of {MAX_BALLS}")
    return Layout(range(1, balls + 1), balls)


def ticket90(random: np.random.Generator) -> list[list[int]]:
    """Deals a 90-ball ticket: three rows of five numbers, in nine columns by tens.

    No column is empty, and each ascends.
    """
    while True:
        filled = random.permuted(np.tile(np.arange(9) < 5, (3, 1)), axis=1)
        if filled.any(axis=0).all():
            break
    grid = np.zeros((3, 9), int)
    for column, numbers in enumerate(BINGO_90.columns):
        rows = np.flatnonzero(filled[:, column])
        grid[rows, column] = numbers[0] + np.sort(random.permutation(len(numbers))[: len(rows)])
    return [row[row > 0].tolist() for row in grid]
