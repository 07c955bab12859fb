"""Runs every test over a stream of a game's draws, in bounded memory."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from worker.core.errors import FairsettleError
from worker.core.games.game import Game
from worker.core.laboratory.counts import Counts
from worker.core.laboratory.draws import Draw, tested_table
from worker.core.laboratory.duplicates import Duplicates
from worker.core.laboratory.results import SORTED, Numbers, Result, goodness_of_fit
from worker.core.laboratory.series import Series

LEAST_DRAWS = 1000
_BATCH = 8192
_BIRTHDAYS = 10**6


class Findings(NamedTuple):
    draws: int
    results: list[tuple[str, Result]]
    """Pairs of the part of the outcome that was tested, and the result."""

    @property
    def sorted_parts(self) -> list[str]:
        """The parts that were sorted in every draw, so that their order could not be tested."""
        return list(dict.fromkeys(part for part, found in self.results if found.honest == SORTED))

    def threshold(self, significance: float) -> float:
        """Returns the p-value below which a test fails.

        It is a Bonferroni correction: honest draws fail some test at most at the rate
        `significance`.
        """
        return significance / sum(result.p_value is not None for _, result in self.results)


class PoolTests:
    """The tests on draws of `take` from the numbers 0 to `size - 1`."""

    def __init__(self, size: int, take: int, may_be_sorted: bool = False) -> None:
        # Whether every draw so far has risen, and whether every one has fallen.
        self._rises = self._falls = may_be_sorted and take > 1
        self._counts = Counts(size, take)
        self._series = {1: Series("first number", size, 1)} if size > 1 else {}
        if 1 < take < size:
            self._series[take] = Series("sum", size, take)
        self._duplicates = [Duplicates("whole draw", size, take)]
        # Whole draws hardly ever repeat, so they can only show too many duplicates. Their first few
        # numbers do repeat, so those can show too few as well.
        few = next((n for n in range(1, take) if math.perm(size, n) >= _BIRTHDAYS), None)
        if few:
            self._duplicates.append(Duplicates(f"first {few} numbers", size, few))

    def add(self, numbers: Numbers) -> None:
        steps = np.diff(numbers)
        self._rises &= bool((steps > 0).all())
        self._falls &= bool((steps < 0).all())
        self._counts.add(numbers)
        for take, series in self._series.items():
            series.add(numbers[:, :take].sum(axis=1))
        for duplicates in self._duplicates:
            duplicates.add(numbers)

    def results(self) -> Iterator[Result]:
        has_order = not (self._rises or self._falls)

        def of_order(result: Result) -> Result:
            return result if has_order else Result(result.test, honest=SORTED)

        yield from self._counts.results(has_order)
        for take, series in self._series.items():
            yield from map(of_order, series.results()) if take == 1 else series.results()
        whole, *first_few = self._duplicates
        yield whole.result(has_order)
        yield from (of_order(duplicates.result()) for duplicates in first_few)


def examine(
    game: Game, draws: Iterable[Draw], batch: int = _BATCH, *, may_be_sorted: bool = False
) -> Findings:
    """Runs the tests. Published draws are often sorted, which in our own would be a fault."""
    pools: dict[str, PoolTests] = {}
    chances = np.array(tested_table(game).probabilities, np.float64)
    paid, total, rest = np.zeros(len(chances), np.int64), 0, iter(draws)
    while some := list(islice(rest, batch)):
        total += len(some)
        for name, size, numbers in _parts(game, some):
            if name not in pools:
                pools[name] = PoolTests(size, numbers.shape[1], may_be_sorted)
            pools[name].add(numbers)
        counts = [draw.paytable_count for draw in some if draw.paytable_count is not None]
        paid += np.bincount(np.array(counts, np.int64), minlength=len(paid))
    if total < LEAST_DRAWS:
        raise FairsettleError(f"{total:,} draws are too few to test; give {LEAST_DRAWS:,} or more")
    results = [(name, result) for name, tests in pools.items() for result in tests.results()]
    if len(game.pools) > 1 and len(pools) == 1:
        results.append(("card", Result("all", honest="no card is given")))
    test = "chi-square: paytable count"
    fit = goodness_of_fit(test, paid, chances) if paid.any() else Result(test, honest="not given")
    results.append(("round", fit))
    if all(result.p_value is None for _, result in results):
        raise FairsettleError("no test can run on these draws; give the balls in drawn order")
    return Findings(total, results)


def _parts(game: Game, draws: list[Draw]) -> Iterator[tuple[str, int, Numbers]]:
    """Yields each pool's name, its size, and the numbers that the player sees, counted from 0."""
    *dealt, balls = game.pools
    yield "balls", balls.size, np.array([draw.balls for draw in draws], np.int64) - balls.first
    if draws[0].card:
        cards = np.array([draw.card for draw in draws], np.int64)
        for first, size, _ in dealt:
            numbers = cards[(cards >= first) & (cards < first + size)].reshape(len(draws), -1)
            yield f"card {first}-{first + size - 1}", size, numbers - first
