"""Chi-square tests on draws of `take` from `size` numbers, without replacement.

Numbers in one draw exclude each other, so Pearson's plain sum would be too small and would pass
a biased draw. Each statistic here is the squared length of the counts' part in one eigenspace of
their exact covariance, divided by that eigenvalue.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy import stats

from worker.core.laboratory.results import (
    LEAST_EXPECTED,
    SORTED,
    Numbers,
    Result,
    chi_square,
    goodness_of_fit,
)


class Counts:
    def __init__(self, size: int, take: int) -> None:
        self._size, self._take = size, take
        self._draws = 0
        self._by_position = np.zeros((take, size), np.int64)
        self._together = np.zeros((size, size))
        self._overlaps = np.zeros(take + 1, np.int64)
        self._last = np.zeros((0, size))

    def add(self, numbers: Numbers) -> None:
        """Counts some draws. `numbers` has a row for each draw, with numbers that start at 0."""
        self._draws += len(numbers)
        cells = (numbers + np.arange(self._take) * self._size).ravel()
        self._by_position += np.bincount(cells, minlength=self._by_position.size).reshape(
            self._take, self._size
        )
        drawn = np.zeros((len(numbers), self._size))
        np.put_along_axis(drawn, numbers, 1, axis=1)
        self._together += drawn.T @ drawn
        drawn = np.vstack([self._last, drawn])
        shared = (drawn[1:] * drawn[:-1]).sum(axis=1).astype(np.int64)
        self._overlaps += np.bincount(shared, minlength=self._take + 1)
        self._last = drawn[-1:].copy()

    def results(self, has_order: bool = True) -> Iterator[Result]:
        """Yields each test's result, unless its statistic cannot vary, as when all are drawn."""
        size, take = self._size, self._take
        if take < size:
            yield self._frequency("chi-square: numbers")
        if take > 1:
            test = "chi-square: positions"
            yield self._positions(test) if has_order else Result(test, honest=SORTED)
        if 2 <= take <= size - 2:
            yield self._pairs("chi-square: pairs")
        if take < size:
            # Whatever one draw is, the next shares a hypergeometric count of numbers with it.
            chances = stats.hypergeom.pmf(np.arange(take + 1), size, take, take)
            yield goodness_of_fit("chi-square: shared with last draw", self._overlaps, chances)

    def _frequency(self, test: str) -> Result:
        size, take = self._size, self._take
        if self._draws * min(take, size - take) / size < LEAST_EXPECTED:
            return Result(test)
        expected = self._draws * take / size
        pearson = ((self._by_position.sum(axis=0) - expected) ** 2).sum() / expected
        return chi_square(test, pearson * (size - 1) / (size - take), size - 1)

    def _positions(self, test: str) -> Result:
        size, counts = self._size, self._by_position
        if self._draws / size < LEAST_EXPECTED:
            return Result(test)
        squares = ((counts - counts.mean(axis=0)) ** 2).sum()
        return chi_square(test, squares * (size - 1) / self._draws, (self._take - 1) * (size - 1))

    def _pairs(self, test: str) -> Result:
        size, take = self._size, self._take
        # The chance that two given numbers are drawn and two other given numbers are not.
        variance = math.perm(take, 2) * math.perm(size - take, 2) / math.perm(size, 4)
        if self._draws * variance < LEAST_EXPECTED:
            return Result(test)
        pairs = self._together - np.diag(self._together.diagonal())
        sums = pairs.sum(axis=1)
        explained = (sums[:, None] + sums - sums.sum() / (size - 1)) / (size - 2)
        squares = (np.triu(pairs - explained, 1) ** 2).sum()
        return chi_square(test, squares / (self._draws * variance), size * (size - 3) // 2)
