"""The conventional tolerance band. It is right for one look at a period fixed beforehand."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from worker.core.drift.arrays import Floats, amounts
from worker.core.games.odds import Table


def round_moments(
    tables: Sequence[Table], table_index: Sequence[int], stakes_minor: Sequence[int]
) -> tuple[Floats, Floats]:
    """Each round's expected payout after rounding down, and its variance, in minor units."""
    if not len(stakes_minor):
        return np.zeros(0), np.zeros(0)
    stakes = amounts(stakes_minor)
    hundreds = (stakes // 100).astype(np.float64)
    cells = np.asarray(table_index, np.int64) * 100 + (stakes % 100).astype(np.int64)
    moments = np.hstack([_moments(table) for table in tables]).take(cells, axis=1)
    mean, variance, rest_mean, rest_variance, covariance = moments
    return (
        hundreds * mean + rest_mean,
        hundreds * (hundreds * variance + 2 * covariance) + rest_variance,
    )


def tolerance(variance: float, stake: float) -> float:
    """Half the 1.96-sigma band, as a ratio like the RTP, from the sums of variances and stakes."""
    return 1.96 * math.sqrt(variance) / stake if stake else 0.0


@lru_cache(maxsize=256)
def _moments(table: Table) -> Floats:
    """Tabulates the payout's moments, with a column for each `rest`: the stake modulo 100.

    A stake of 100 * h + rest pays h * pay100 + rest * pay100 // 100. The rows are the mean and
    variance of pay100, the mean and variance of the second term, and the covariance of the two.
    """
    chances = np.array([float(chance) for chance in table.probabilities])
    whole = np.array(table.pay100)
    rests = np.outer(np.arange(100), whole) // 100
    whole_gap, rest_gaps = whole - whole @ chances, rests - (rests @ chances)[:, None]
    return np.array(
        [
            np.full(100, whole @ chances),
            np.full(100, whole_gap**2 @ chances),
            rests @ chances,
            rest_gaps**2 @ chances,
            rest_gaps * whole_gap @ chances,
        ]
    )
