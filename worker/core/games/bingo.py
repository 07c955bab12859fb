"""75-ball bingo on one card, paid by the number of completed lines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from math import comb, perm

import numpy as np
from numpy.typing import NDArray

from worker.core.fair.draw import Pool, Scheme
from worker.core.games.canonical import definition_text, fingerprint_of
from worker.core.games.game import Game, Picks
from worker.core.games.numbers import numbers_problem
from worker.core.games.odds import Table, all_called, hits_chance
from worker.core.games.outcome import Outcome

BALLS = 75
SIDE = 5
CELLS = SIDE * SIDE
CENTRE = CELLS // 2
FREE = 0

# Each line's cells, on a card written row by row. A line's place here is its public number.
LINES: tuple[tuple[int, ...], ...] = (
    *(tuple(range(row * SIDE, (row + 1) * SIDE)) for row in range(SIDE)),
    *(tuple(range(column, CELLS, SIDE)) for column in range(SIDE)),
    (0, 6, 12, 18, 24),
    (4, 8, 12, 16, 20),
)

_PER_COLUMN = BALLS // SIDE
CARD_POOLS = tuple(Pool(1 + column * _PER_COLUMN, _PER_COLUMN, SIDE) for column in range(SIDE))
# The card is dealt column by column and written row by row.
_BY_ROWS = [column * SIDE + row for row in range(SIDE) for column in range(SIDE)]
_CELL_BITS = 1 << np.arange(CELLS, dtype=np.uint32)
_LINE_MASKS = _CELL_BITS[np.array(LINES)].sum(axis=1, dtype=np.uint32)


class Bingo(Game):
    """A bingo game. `pays` maps a number of lines to a multiplier in hundredths.

    The highest entry covers every count above it. Any other count left out pays nothing.
    """

    kind = "bingo"
    balls = BALLS
    takes_picks = False
    pays_by_count = False

    def __init__(
        self, id: str, draws: int, pays: Mapping[int, int], scheme: Scheme = Scheme.DEFAULT
    ) -> None:
        if not 1 <= draws <= BALLS:
            raise ValueError(f"{id}: draws must be from 1 to {BALLS}, not {draws}")
        if not pays or not all(0 <= count <= len(LINES) for count in pays):
            raise ValueError(f"{id}: pays must list line counts from 0 to {len(LINES)}")
        if min(pays.values()) < 0:
            raise ValueError(f"{id}: a multiplier cannot be negative")
        self.id = id
        self.scheme = scheme
        self.draws = draws
        self.pools = (*CARD_POOLS, Pool(1, BALLS, draws))
        chances = _count_chances(draws)
        entries = _fewest_entries(pays, chances)
        self._pay100 = _by_count(entries)
        self._table = Table(spots=None, probabilities=chances, pay100=self._pay100)
        self.definition = definition_text(
            id, self.kind, {"draws": draws}, {"pays": entries}, scheme
        )
        self.fingerprint = fingerprint_of(self.definition)

    def check_picks(self, picks: Picks) -> str | None:
        if picks is None:
            return None
        return f"picks has no place in {self.id}; if this is a keno bet, name its game in `game`"

    def outcome(self, numbers: bytes, picks: Picks = None) -> Outcome:
        card = [numbers[cursor] for cursor in _BY_ROWS]
        card[CENTRE] = FREE
        balls = list(numbers[CELLS:])
        called = {FREE, *balls}
        lines = [n for n, cells in enumerate(LINES) if all(card[cell] in called for cell in cells)]
        return Outcome(card=card, balls=balls, lines=lines)

    def outcomes(self, numbers: bytes, picks: Sequence[Picks] | None = None) -> list[Outcome]:
        """Works on all the rounds at once, which is several times faster than `outcome`."""
        drawn = np.frombuffer(numbers, np.uint8).reshape(-1, CELLS + self.draws)
        cards, balls = cards_of(drawn), drawn[:, CELLS:]
        rows = np.arange(len(drawn))[:, None] * (BALLS + 1)
        uncalled = np.ones(len(drawn) * (BALLS + 1), np.uint8)
        uncalled[rows + balls] = uncalled[rows + FREE] = 0
        unmarked = uncalled[rows + cards] @ _CELL_BITS
        lines: list[list[int]] = [[] for _ in range(len(drawn))]
        for index, line in np.argwhere(unmarked[:, None] & _LINE_MASKS == 0).tolist():
            lines[index].append(line)
        parts = zip(cards.tolist(), balls.tolist(), lines, strict=True)
        return [Outcome(card=card, balls=called, lines=done) for card, called, done in parts]

    def table(self, spots: int | None = None) -> Table:
        """The exact odds. Bingo has one table, and no spots to choose it by."""
        if spots is not None:
            raise ValueError(f"{self.id} has no spots")
        return self._table

    def tables(self) -> list[Table]:
        return [self._table]

    def mark_chances(self) -> tuple[Fraction, ...]:
        """The chance of exactly 0 to 24 marks. The free cell is not counted."""
        return tuple(hits_chance(marks, CELLS - 1, self.draws, BALLS) for marks in range(CELLS))

    def whole_card(self, numbers: Sequence[int]) -> list[int]:
        if len(numbers) == CELLS - 1 and FREE not in numbers:
            return [*numbers[:CENTRE], FREE, *numbers[CENTRE:]]
        return list(numbers)

    def check_card(self, card: Sequence[int]) -> str | None:
        return card_problem(card, "card")

    def card_value(self, card: Sequence[int], drawn: Sequence[int]) -> Fraction:
        draws, balls = self.draws - len(drawn), BALLS - len(drawn)
        marked = {FREE, *drawn}
        unmarked = sum(1 << cell for cell, number in enumerate(card) if number not in marked)
        covers, weights = self._weighted_line_sets
        # The sums stay below 2^53 for any multiplier that a game may have, so floats are exact.
        by_need = np.bincount(np.bitwise_count(covers & unmarked), weights).tolist()
        most = unmarked.bit_count()
        ways = (
            int(weight) * perm(draws, need) * perm(balls - need, most - need)
            for need, weight in enumerate(by_need)
        )
        return Fraction(sum(ways), 100 * perm(balls, most))

    @cached_property
    def _weighted_line_sets(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The cells that each set of lines covers, and the set's weight.

        By inclusion-exclusion a round pays the sum, over the sets of lines that it completes, of
        the paytable's n-th forward difference, where n is the size of the set.
        """
        differences = [
            sum((-1) ** (n - k) * comb(n, k) * self._pay100[k] for k in range(n + 1))
            for n in range(len(LINES) + 1)
        ]
        sizes, covers = zip(*_line_sets(), strict=True)
        return np.array(covers), np.array(differences, float)[list(sizes)]


def cards_of(drawn: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Reads a card, row by row, from each row of numbers that begins with CARD_POOLS."""
    cards = drawn[:, _BY_ROWS]
    cards[:, CENTRE] = FREE
    return cards


def card_problem(cells: Sequence[int], name: str) -> str | None:
    """Says why these cells, row by row, are not a 75-ball card. `name` is what to call them."""
    if len(cells) != CELLS:
        return f"{name} has {len(cells)} cells; give 25, with 0 for the free centre"
    if cells[CENTRE] != FREE:
        return f"{name} has {cells[CENTRE]} in its free centre; write 0 there"
    if cells.count(FREE) > 1:
        return f"{name} has a blank or a 0 outside its centre; write the number there"
    numbered = [(cell, number) for cell, number in enumerate(cells) if cell != CENTRE]
    if problem := numbers_problem((number for _, number in numbered), range(1, BALLS + 1), name):
        return problem
    for cell, number in numbered:
        column = cell % SIDE
        if (number - 1) // _PER_COLUMN != column:
            return (
                f"{name} has {number} in column {column + 1}, which takes "
                f"{column * _PER_COLUMN + 1} to {(column + 1) * _PER_COLUMN}; "
                "write the card row by row"
            )
    return None


def _by_count(pays: Mapping[int, int]) -> tuple[int, ...]:
    return tuple(pays.get(min(count, max(pays)), 0) for count in range(len(LINES) + 1))


def _fewest_entries(pays: Mapping[int, int], chances: Sequence[Fraction]) -> dict[int, int]:
    """The shortest paytable that pays the same in every round that can happen."""
    possible = [(count, pay100) for count, pay100 in enumerate(_by_count(pays)) if chances[count]]
    while len(possible) > 1 and possible[-1][1] == possible[-2][1]:
        possible.pop()
    # The last entry stays even at 0, or the one below it would cover the counts above.
    *lower, last = possible
    return dict([*((count, pay100) for count, pay100 in lower if pay100), last])


@cache
def _count_chances(draws: int) -> tuple[Fraction, ...]:
    # Inclusion-exclusion. sums[n] adds up, over every set of n lines, the chance that all n
    # complete. A round of k lines is in it comb(k, n) times, and the signs undo that.
    counts = range(len(LINES) + 1)
    sums = [Fraction() for _ in counts]
    alike = Counter((lines, covered.bit_count()) for lines, covered in _line_sets())
    for (lines, cells), sets in alike.items():
        sums[lines] += sets * all_called(cells, draws, BALLS)
    return tuple(
        sum(((-1) ** (n - k) * comb(n, k) * sums[n] for n in counts[k:]), Fraction())
        for k in counts
    )


def _line_sets() -> list[tuple[int, int]]:
    """The 4,096 sets of lines: how many each has, and a bit for each numbered cell in them."""
    sets = [(0, 0)]
    for cells in LINES:
        bits = sum(1 << cell for cell in cells if cell != CENTRE)
        sets += [(lines + 1, covered | bits) for lines, covered in sets]
    return sets
