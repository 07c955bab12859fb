"""Bingo on one card, paid by how many of its lines, or of a pattern's pictures, are completed."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import comb, perm

import numpy as np
from numpy.typing import NDArray

from worker.core.fair.draw import Pool, Scheme
from worker.core.games.canonical import definition_text, fingerprint_of
from worker.core.games.game import Game, Picks
from worker.core.games.odds import Table, completion_chances, hits_chance, unions_of
from worker.core.games.outcome import Outcome
from worker.core.games.patterns import Pattern, pattern_line, picture_of
from worker.core.games.shapes import BINGO_75, FREE, Shape


class Bingo(Game):
    """A bingo game. `pays` maps a number of lines to a multiplier in hundredths.

    The highest entry covers every count above it. Any other count left out pays nothing. With a
    `pattern`, its pictures are the game's lines.
    """

    kind = "bingo"
    takes_picks = False
    pays_by_count = False

    def __init__(
        self,
        id: str,
        draws: int,
        pays: Mapping[int, int],
        scheme: Scheme = Scheme.DEFAULT,
        shape: Shape = BINGO_75,
        pattern: Pattern | None = None,
    ) -> None:
        self.shape, self.balls = shape, shape.balls
        self.pictures = [picture_of(cells, shape) for cells in pattern or ()]
        numbered = {f"picture {n}": cells for n, cells in enumerate(pattern or (), 1)}
        self.named_lines = numbered or shape.named_lines
        self.lines = tuple(self.named_lines.values())
        if not 1 <= draws <= self.balls:
            raise ValueError(f"{id}: draws must be from 1 to {self.balls}, not {draws}")
        if not pays or not all(0 <= count <= len(self.lines) for count in pays):
            raise ValueError(f"{id}: pays must list line counts from 0 to {len(self.lines)}")
        if min(pays.values()) < 0:
            raise ValueError(f"{id}: a multiplier cannot be negative")
        self.id = id
        self.scheme = scheme
        self.draws = draws
        self.pools = (*shape.pools, Pool(1, self.balls, draws))
        self._dealt = sum(pool.take for pool in shape.pools)
        self._cell_bits = 1 << np.arange(shape.size, dtype=np.uint32)
        self._masks = np.array([sum(1 << cell for cell in each) for each in self.lines], np.uint32)
        chances = completion_chances(self.lines, shape.free_cell, draws, self.balls)
        entries = _fewest_entries(pays, chances)
        self._pay100 = _by_count(entries, len(chances))
        self._table = Table(spots=None, probabilities=chances, pay100=self._pay100)
        sizes = ({} if shape is BINGO_75 else {"balls": self.balls}) | {"draws": draws}
        drawn = [pattern_line(pattern, shape)] if pattern else []
        self.definition = definition_text(id, self.kind, sizes, {"pays": entries}, scheme, drawn)
        self.fingerprint = fingerprint_of(self.definition)

    def check_picks(self, picks: Picks) -> str | None:
        if picks is None:
            return None
        return f"picks has no place in {self.id}; if this is a keno bet, name its game in `game`"

    def outcome(self, numbers: bytes, picks: Picks = None) -> Outcome:
        card, balls = self.shape.card_of(numbers), list(numbers[self._dealt :])
        called = {FREE, *balls}
        lines = [n for n, cells in enumerate(self.lines) if all(card[c] in called for c in cells)]
        return Outcome(card=card, balls=balls, lines=lines)

    def outcomes(self, numbers: bytes, picks: Sequence[Picks] | None = None) -> list[Outcome]:
        """Works on all the rounds at once, which is several times faster than `outcome`."""
        drawn = np.frombuffer(numbers, np.uint8).reshape(-1, self._dealt + self.draws)
        cards, balls = self.shape.lay_out(drawn), drawn[:, self._dealt :]
        rows = np.arange(len(drawn))[:, None] * (self.balls + 1)
        uncalled = np.ones(len(drawn) * (self.balls + 1), np.uint8)
        uncalled[rows + balls] = uncalled[rows + FREE] = 0
        unmarked = uncalled[rows + cards] @ self._cell_bits
        lines: list[list[int]] = [[] for _ in range(len(drawn))]
        for index, line in np.argwhere(unmarked[:, None] & self._masks == 0).tolist():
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
        """The chance of each number of marks. A free cell is not counted."""
        cells = len(self.shape.numbered)
        return tuple(hits_chance(n, cells, self.draws, self.balls) for n in range(cells + 1))

    def whole_card(self, numbers: Sequence[int]) -> list[int]:
        centre = self.shape.free_cell
        if centre is None:
            return [number for number in numbers if number != FREE]  # a 90-ball card's blanks
        if len(numbers) == self.shape.size - 1 and FREE not in numbers:
            return [*numbers[:centre], FREE, *numbers[centre:]]
        return list(numbers)

    def check_card(self, card: Sequence[int]) -> str | None:
        return self.shape.card_problem(card, "card")

    def card_value(self, card: Sequence[int], drawn: Sequence[int]) -> Fraction:
        draws, balls = self.draws - len(drawn), self.balls - len(drawn)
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
            for n in range(len(self.lines) + 1)
        ]
        sizes, covers = zip(*unions_of(self.lines, self.shape.free_cell), strict=True)
        return np.array(covers), np.array(differences, float)[list(sizes)]


def _by_count(pays: Mapping[int, int], counts: int) -> tuple[int, ...]:
    return tuple(pays.get(min(count, max(pays)), 0) for count in range(counts))


def _fewest_entries(pays: Mapping[int, int], chances: Sequence[Fraction]) -> dict[int, int]:
    """The shortest paytable that pays the same in every round that can happen."""
    every = enumerate(_by_count(pays, len(chances)))
    possible = [(count, pay100) for count, pay100 in every if chances[count]]
    while len(possible) > 1 and possible[-1][1] == possible[-2][1]:
        possible.pop()
    # The last entry stays even at 0, or the one below it would cover the counts above.
    *lower, last = possible
    return dict([*((count, pay100) for count, pay100 in lower if pay100), last])
