"""The shapes of bingo cards, how each is dealt, and the sets of cells that can win on it.

A card is its numbers row by row, and a cell is a place in that list. A 90-ball card's blanks are
not cells, so it has three rows of five.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from worker.core.fair.draw import Pool
from worker.core.games.numbers import numbers_problem

Cards = NDArray[np.uint8]
"""A row for each card, with its cells row by row."""
Cells = tuple[int, ...]

FREE = 0
"""The number in a free cell, which is marked from the start."""

_LETTERS_75 = "BINGO"


@dataclass(frozen=True, eq=False)
class Shape:
    """A grid, in which each column has numbers from a range of its own."""

    balls: int
    height: int
    width: int
    free_cell: int | None = None

    @property
    def size(self) -> int:
        return self.height * self.width

    @cached_property
    def numbered(self) -> Cells:
        """Every cell but the free one."""
        return tuple(cell for cell in range(self.size) if cell != self.free_cell)

    @cached_property
    def columns(self) -> tuple[range, ...]:
        """The numbers that each column may hold."""
        each = self.balls // self.width
        return tuple(range(first, first + each) for first in range(1, self.balls, each))

    @cached_property
    def pools(self) -> tuple[Pool, ...]:
        """What is drawn for one card."""
        return tuple(Pool(column.start, len(column), self.height) for column in self.columns)

    @cached_property
    def named_lines(self) -> dict[str, Cells]:
        """A line's place here is its public number."""
        size, width = self.size, self.width
        heads = _LETTERS_75 if width == len(_LETTERS_75) else range(1, width + 1)
        return {
            **self._rows(),
            **{f"column {head}": tuple(range(n, size, width)) for n, head in enumerate(heads)},
            "diagonal from top left": tuple(range(0, size, width + 1)),
            "diagonal from top right": tuple(range(width - 1, size - 1, width - 1)),
        }

    @cached_property
    def lines(self) -> tuple[Cells, ...]:
        return tuple(self.named_lines.values())

    def lay_out(self, drawn: Cards) -> Cards:
        """Makes a card of each row of numbers that begins with `pools`."""
        cards = drawn[:, self._by_rows]
        if self.free_cell is not None:
            cards[:, self.free_cell] = FREE
        return cards

    def card_of(self, drawn: Sequence[int]) -> list[int]:
        """The same for one card, written to be read."""
        return [FREE if n == self.free_cell else drawn[at] for n, at in enumerate(self._by_rows)]

    def card_problem(self, cells: Sequence[int], name: str) -> str | None:
        """Says why these cells, row by row, are not such a card. `name` is what to call them."""
        centre = self.free_cell
        if len(cells) != self.size:
            free = "" if centre is None else ", with 0 for the free centre"
            return f"{name} has {len(cells)} cells; give {self.size}{free}"
        if centre is not None and cells[centre] != FREE:
            return f"{name} has {cells[centre]} in its free centre; write 0 there"
        numbers = [cells[cell] for cell in self.numbered]
        if centre is not None and FREE in numbers:
            return f"{name} has a blank or a 0 outside its centre; write the number there"
        board = range(1, self.balls + 1)
        return numbers_problem(numbers, board, name) or self._misplaced(cells, name)

    def _misplaced(self, cells: Sequence[int], name: str) -> str | None:
        for cell in self.numbered:
            if cells[cell] not in (column := self.columns[cell % self.width]):
                return (
                    f"{name} has {cells[cell]} in column {cell % self.width + 1}, which takes "
                    f"{column[0]} to {column[-1]}; write the card row by row"
                )
        return None

    def _rows(self) -> dict[str, Cells]:
        starts = range(0, self.size, self.width)
        return {f"row {n}": tuple(range(at, at + self.width)) for n, at in enumerate(starts, 1)}

    @cached_property
    def _by_rows(self) -> list[int]:
        """A card is dealt column by column, and written row by row."""
        return [c * self.height + row for row in range(self.height) for c in range(self.width)]


class _Ticket90(Shape):
    """Three rows of five numbers, in nine columns by tens. No column is empty, and each ascends."""

    @cached_property
    def columns(self) -> tuple[range, ...]:
        return range(1, 10), *(range(n, n + 10) for n in range(10, 80, 10)), range(80, 91)

    @cached_property
    def pools(self) -> tuple[Pool, ...]:
        """The first row's columns, the second's, an order of all, and then numbers for each."""
        count = len(self.columns)
        places = (Pool(0, count, take) for take in (self.width, self.width, count))
        return *places, *(Pool(column.start, len(column), self.height) for column in self.columns)

    @cached_property
    def named_lines(self) -> dict[str, Cells]:
        return self._rows()

    def lay_out(self, drawn: Cards) -> Cards:
        count, width, columns = len(drawn), self.width, len(self.columns)
        ends = np.cumsum([width, width, columns, 3 * columns])
        first, second, order, numbers, _ = np.split(drawn, ends, axis=1)
        filled = np.zeros((count, 3, columns), bool)
        np.put_along_axis(filled[:, 0], first, True, axis=1)
        np.put_along_axis(filled[:, 1], second, True, axis=1)
        # The third row takes every column that is still empty, and then others in the order drawn.
        is_used = np.take_along_axis(filled.any(axis=1), order, axis=1)
        empty_first = np.argsort(is_used, axis=1, kind="stable")[:, :width]
        np.put_along_axis(filled[:, 2], np.take_along_axis(order, empty_first, 1), True, axis=1)

        # A column keeps as many of its three numbers as it has cells, and has the lowest on top.
        by_column = numbers.reshape(count, columns, 3).transpose(0, 2, 1)
        is_kept = np.arange(3)[:, None] < filled.sum(axis=1, keepdims=True)
        ascending = np.sort(np.where(is_kept, by_column, np.uint8(255)), axis=1)
        grid = np.take_along_axis(ascending, filled.cumsum(axis=1, dtype=np.int8) - 1, axis=1)
        cards: Cards = grid[filled].reshape(count, self.size)
        return cards

    def card_of(self, drawn: Sequence[int]) -> list[int]:
        card: list[int] = self.lay_out(np.array([list(drawn)], np.uint8))[0].tolist()
        return card

    def _misplaced(self, cells: Sequence[int], name: str) -> str | None:
        return None  # a cell's place in its row does not say which column it is in


BINGO_75, BINGO_90 = Shape(75, 5, 5, free_cell=12), _Ticket90(90, 3, 5)
SHAPES = {shape.balls: shape for shape in (Shape(30, 3, 3), BINGO_75, Shape(80, 4, 4), BINGO_90)}
"""By the number of balls."""
WIDTHS = {shape.size: shape.width for shape in SHAPES.values()}
"""The length of a row, by the number of cells on a card."""
