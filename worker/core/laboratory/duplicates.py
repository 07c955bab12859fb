"""Counts equal draws in bounded memory.

Each draw is compared with the others in its block, and with those of the first block. So a
generator that repeats a round nearby is seen, as is one that starts over after any period.
"""

import math

import numpy as np
from numpy.typing import NDArray

from worker.core.laboratory.results import Numbers, Result, poisson

BLOCK = 2**18
_LEAST_POSSIBLE_DRAWS = 10_000  # among fewer, the count of equal pairs is not Poisson
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Duplicates:
    """Counts the pairs of draws whose first `take` numbers are the same, in the same order."""

    def __init__(self, name: str, size: int, take: int, block: int = BLOCK) -> None:
        self._test, self._take, self._block = f"duplicates: {name}", take, block
        self._possible = math.perm(size, take)
        self._first = self._open = np.zeros(0, np.uint64)
        self._equal = self._compared = 0

    def add(self, numbers: Numbers) -> None:
        keys = np.zeros(len(numbers), np.uint64)
        for column in numbers[:, : self._take].astype(np.uint64).T:
            keys = (keys ^ column ^ (keys >> np.uint64(32))) * _MIXER + np.uint64(1)
        self._open = np.concatenate([self._open, keys])
        while len(self._open) >= self._block:
            full, self._open = np.sort(self._open[: self._block]), self._open[self._block :]
            self._equal, self._compared = self._with(full)
            if not len(self._first):
                self._first = full

    def result(self, has_order: bool = True) -> Result:
        """Without `has_order`, each draw must have been added whole, and sorted."""
        possible = self._possible // (1 if has_order else math.factorial(self._take))
        if possible < _LEAST_POSSIBLE_DRAWS:
            return Result(self._test, honest="too few possible draws")
        equal, compared = self._with(np.sort(self._open))
        # Two different draws share a key once in 2^64.
        return poisson(self._test, equal, compared * (1 / possible + 2.0**-64))

    def _with(self, keys: NDArray[np.uint64]) -> tuple[int, int]:
        """Returns the counts of equal and of compared pairs so far, plus this sorted block's."""
        within = np.arange(len(keys)) - np.searchsorted(keys, keys)
        earlier = np.searchsorted(self._first, keys, "right") - np.searchsorted(self._first, keys)
        compared = math.comb(len(keys), 2) + len(keys) * len(self._first)
        return self._equal + int(within.sum() + earlier.sum()), self._compared + compared
