"""Runs and serial correlation, on one figure from each draw.

They go from draw to draw, never along one draw, whose numbers depend on each other.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from worker.core.laboratory.results import Result, chi_square, normal

LAGS = 10
_LEAST_ON_A_SIDE = 20


class Series:
    """Tests the series of each draw's sum of `take` numbers, drawn from 0 to `size - 1`."""

    def __init__(self, name: str, size: int, take: int) -> None:
        self._name = name
        self._mean = take * (size - 1) / 2
        self._variance = take * (size - take) * (size + 1) / 12
        self._count = self._high = self._changes = 0
        self._products = np.zeros(LAGS)
        self._recent: NDArray[np.float64] = np.zeros(LAGS)

    def add(self, sums: NDArray[np.int64]) -> None:
        centred = sums - self._mean
        joined = np.concatenate([self._recent, centred])
        self._products += [centred @ joined[LAGS - lag : -lag] for lag in range(1, LAGS + 1)]
        start = LAGS - 1 if self._count else LAGS  # from the last value of the previous call
        high = joined[start:] > 0
        self._changes += int((high[1:] != high[:-1]).sum())
        self._high += int((centred > 0).sum())
        self._count += len(sums)
        self._recent = joined[-LAGS:].astype(np.float64)

    def results(self) -> Iterator[Result]:
        yield self._runs(f"runs: {self._name}")
        scores = self._products**2 / self._variance**2 / (self._count - np.arange(1, LAGS + 1))
        yield chi_square(f"serial correlation: {self._name}", scores.sum(), LAGS)

    def _runs(self, test: str) -> Result:
        """Wald and Wolfowitz's test, on whether each value is above the mean."""
        count, high = self._count, self._high
        if min(high, count - high) < _LEAST_ON_A_SIDE:
            return Result(test, honest="nearly all on one side")
        changes = 2 * high * (count - high) / count
        spread = math.sqrt(changes * (changes - 1) / (count - 1))
        return normal(test, (self._changes - changes) / spread)
