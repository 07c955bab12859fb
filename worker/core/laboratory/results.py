"""A test's result, and the distributions that give it a p-value."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Numbers: TypeAlias = NDArray[np.int64]

LEAST_EXPECTED = 5
"""With fewer than this expected in a cell, the chi-square distribution is a poor fit."""
SORTED = "needs the drawn order"
"""Why a test of order did not run."""


class Result(NamedTuple):
    test: str
    statistic: float | None = None
    honest: str = "too few draws"
    """How the statistic is distributed on honest draws, or why the test did not run."""
    p_value: float | None = None


def chi_square(test: str, statistic: float, freedom: int) -> Result:
    p_value = float(stats.chi2.sf(statistic, freedom))
    return Result(test, float(statistic), f"chi-square({freedom})", p_value)


def goodness_of_fit(test: str, counts: Numbers, chances: NDArray[Any]) -> Result:
    """Pearson's test. Rare cells are pooled, since one event in them would swamp the rest."""
    cells: list[list[float]] = []
    expected = chances * counts.sum()
    for place in np.argsort(expected, kind="stable"):
        if not cells or cells[-1][1] >= LEAST_EXPECTED:
            cells.append([0, 0])
        cells[-1][0] += counts[place]
        cells[-1][1] += expected[place]
    if len(cells) < 2:
        return Result(test)
    return chi_square(test, sum((seen - due) ** 2 / due for seen, due in cells), len(cells) - 1)


def normal(test: str, score: float) -> Result:
    return Result(test, score, "normal(0, 1)", float(2 * stats.norm.sf(abs(score))))


def poisson(test: str, count: int, mean: float) -> Result:
    tail = min(stats.poisson.cdf(count, mean), stats.poisson.sf(count - 1, mean))
    return Result(test, count, f"Poisson({mean:.4g})", min(2 * float(tail), 1.0))
