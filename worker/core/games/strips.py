"""Deals 90-ball cards in strips: six cards that hold each number once.

One rule shares out the cells. Columns are taken in a drawn order, and their cells are dealt round
a table, one to each seat in turn. So every seat ends with as many as any other, and no column with
fewer cells than there are seats gives one seat two.

1. Each card has a cell in every column. That leaves 36, which are dealt to the six cards in two
   rounds of 18. The cards are seated afresh for each round, so no card is favoured.
2. Each card's 15 cells are dealt to its three rows.
3. Each column's numbers are shuffled, and handed to the cards in order.
"""

import numpy as np
from numpy.typing import NDArray

from worker.core.fair.draw import Pool
from worker.core.games.shapes import BINGO_90, Cards

STRIP = 6

_ROWS, _COLUMNS = BINGO_90.height, len(BINGO_90.columns)
_ROUNDS = np.array([[2] * 9, [1, *[2] * 7, 3]], np.int8)
"""How many cells each column deals in each round."""
_ORDER, _SEATS = Pool(0, _COLUMNS, _COLUMNS), Pool(0, STRIP, STRIP)

STRIP_POOLS = (
    *(_ORDER, _SEATS) * len(_ROUNDS),
    *(_ORDER,) * STRIP,
    *(Pool(column.start, len(column), len(column)) for column in BINGO_90.columns),
)


def lay_out_strips(drawn: Cards) -> Cards:
    """Makes six cards of each row of numbers that were drawn from STRIP_POOLS."""
    count = len(drawn)
    ends = np.cumsum([_COLUMNS, STRIP, _COLUMNS, STRIP, STRIP * _COLUMNS])
    *rounds, orders, numbers = np.split(drawn, ends, axis=1)
    cells = np.ones((count, STRIP, _COLUMNS), np.int8)
    for sizes, order, seats in zip(_ROUNDS, rounds[::2], rounds[1::2], strict=True):
        by_seat = _deal_round(np.broadcast_to(sizes, order.shape), order, STRIP)
        cells += np.take_along_axis(by_seat, seats[:, :, None], axis=1)
    filled = _deal_round(cells.reshape(-1, _COLUMNS), orders.reshape(-1, _COLUMNS), _ROWS)
    filled = filled.reshape(count, STRIP, _ROWS, _COLUMNS)

    # In the order of column, card and row. Sorting puts a card's lowest in a column on top.
    by_column = filled.transpose(0, 3, 1, 2)
    owners = np.nonzero(by_column.reshape(count, -1))[1].reshape(count, -1) // _ROWS
    grid = np.zeros(by_column.shape, np.uint8)
    grid[by_column] = np.sort(owners.astype(np.uint16) << 8 | numbers, axis=1).ravel()
    cards: Cards = grid.transpose(0, 2, 3, 1)[filled].reshape(count * STRIP, BINGO_90.size)
    return cards


def _deal_round(sizes: NDArray[np.int8], order: Cards, seats: int) -> NDArray[np.bool_]:
    """Says, by table, seat and column, whether the seat gets one of the column's cells."""
    in_order = np.take_along_axis(sizes, order, axis=1)
    starts = np.empty(order.shape, np.int8)
    np.put_along_axis(starts, order, in_order.cumsum(axis=1, dtype=np.int8) - in_order, axis=1)
    gets: NDArray[np.bool_] = (
        np.arange(seats, dtype=np.int8)[:, None] - starts[:, None]
    ) % seats < sizes[:, None]
    return gets
