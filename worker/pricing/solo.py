"""One bingo card or keno ticket against a paytable, valued exactly per unit staked."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import comb, perm

import numpy as np
from numpy.typing import NDArray

from worker.games.bingo import BALLS, CENTRE, FREE, LINES
from worker.games.catalog import Game
from worker.pricing.balls import PricingError, check_drawn, check_numbers, hits_chance
from worker.pricing.layouts import check_card75


class Solo:
    """`card` is bingo's 25 cells row by row, or keno's picks."""

    def __init__(self, game: Game, card: Sequence[int], drawn: Sequence[int]) -> None:
        self.game, self.card, self.drawn = game, tuple(card), tuple(drawn)
        self.board = range(1, (BALLS if game.kind == "bingo" else game.balls) + 1)
        self.numbers = frozenset(card) - {FREE}
        if game.kind == "bingo":
            check_card75(card, "card")
        else:
            check_numbers(card, self.board, "card")
            if problem := game.check_picks(tuple(sorted(card))):
                raise PricingError(problem)
        check_drawn(self.drawn, self.board, game.draws)
        self._pay100 = game.table(None if game.kind == "bingo" else len(card)).pay100

    def value(self) -> Fraction:
        return self.value_after(self.drawn)

    def path(self) -> list[Fraction]:
        """The value before the first ball, and after each."""
        return [self.value_after(self.drawn[:count]) for count in range(len(self.drawn) + 1)]

    def value_after(self, drawn: Sequence[int]) -> Fraction:
        draws, balls = self.game.draws - len(drawn), len(self.board) - len(drawn)
        unmarked = self.numbers.difference(drawn)
        if self.game.kind == "bingo":
            return self._bingo(unmarked, draws, balls)
        pays = enumerate(self._pay100[len(self.numbers) - len(unmarked) :])
        parts = (pay100 * hits_chance(more, len(unmarked), draws, balls) for more, pay100 in pays)
        return sum(parts, Fraction()) / 100

    def _bingo(self, unmarked: frozenset[int], draws: int, balls: int) -> Fraction:
        covers, weights = self._line_sets
        cells = sum(1 << cell for cell, number in enumerate(self.card) if number in unmarked)
        # The sums stay below 2^53 for any multiplier that a game may have, so floats are exact.
        by_need = np.bincount(np.bitwise_count(covers & cells), weights).tolist()
        most = len(unmarked)
        ways = (
            int(weight) * perm(draws, need) * perm(balls - need, most - need)
            for need, weight in enumerate(by_need)
        )
        return Fraction(sum(ways), 100 * perm(balls, most))

    @cached_property
    def _line_sets(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The cells that each set of lines covers, and the set's weight.

        By inclusion-exclusion a round pays the sum, over the sets of lines that it completes, of
        the paytable's n-th forward difference, where n is the size of the set.
        """
        differences = [
            sum((-1) ** (n - k) * comb(n, k) * self._pay100[k] for k in range(n + 1))
            for n in range(len(LINES) + 1)
        ]
        covers = np.zeros(1, np.int64)
        for line in LINES:
            cells = sum(1 << cell for cell in line if cell != CENTRE)
            covers = np.concatenate([covers, covers | cells])
        return covers, np.array(differences, float)[np.bitwise_count(np.arange(len(covers)))]
