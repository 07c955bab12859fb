"""A value some balls ahead, as a distribution, and the European options on it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    value: float
    stderr: float
    bias: float = 0.0
    """The most by which nested simulation may shift the value, either way."""


@dataclass(frozen=True)
class Future:
    """Scenarios with their `weights`, each valued twice.

    `exact` lists every scenario and `simulated` a sample, both with exact values, so the two
    `halves` agree. `nested` simulates the values too, and its halves are independent estimates.
    """

    method: Literal["exact", "simulated", "nested"]
    chance: Fraction
    """The chance of the marks that the question takes as given."""
    weights: Floats
    halves: Floats

    @classmethod
    def listed(cls, chance: Fraction, outcomes: Iterable[tuple[Fraction, Fraction]]) -> "Future":
        """Builds an exact future from pairs of weight and value."""
        merged: defaultdict[Fraction, Fraction] = defaultdict(Fraction)
        for weight, value in outcomes:
            merged[value] += weight
        total = sum(merged.values(), Fraction())
        weights = np.array([float(weight / total) for weight in merged.values()])
        return cls("exact", chance, weights, np.array([list(map(float, merged))] * 2))

    @classmethod
    def sampled(cls, chance: Fraction, values: list[Fraction]) -> "Future":
        weights = np.full(len(values), 1 / len(values))
        return cls("simulated", chance, weights, np.array([list(map(float, values))] * 2))

    @property
    def values(self) -> Floats:
        return np.asarray(self.halves.mean(axis=0))

    def mean(self) -> Estimate:
        return self._estimate(self.values)

    def sd(self) -> float:
        # Use the halves' covariance as the variance: their noise is independent, so it drops out.
        first, second = self.halves - self.mean().value
        return float(np.sqrt(max(self.weights @ (first * second), 0)))

    def noise(self) -> float:
        """The typical error in one scenario's value, which widens the distribution."""
        return float(np.sqrt(self.weights @ (self.halves[0] - self.halves[1]) ** 2) / 2)

    def distribution(self) -> list[tuple[float, float]]:
        """Each value with its chance, ascending."""
        values, places = np.unique(self.values, return_inverse=True)
        return list(zip(values.tolist(), np.bincount(places, self.weights).tolist(), strict=True))

    def quantile(self, part: float) -> float:
        order = np.argsort(self.values)
        place = np.searchsorted(np.cumsum(self.weights[order]), part - 1e-12)
        return float(self.values[order[place]])

    def call(self, strike: float) -> Estimate:
        return self._option(self.halves - strike)

    def put(self, strike: float) -> Estimate:
        return self._option(strike - self.halves)

    def _option(self, gains: Floats) -> Estimate:
        # Exercising on a noisy value, and being paid that value, profits from the noise: too high.
        # Deciding by one half and being paid the other sometimes decides wrongly: too low.
        # The price lies between. An even chance at the strike keeps put-call parity in both.
        high = np.maximum(gains.mean(axis=0), 0)
        low = (np.heaviside(gains, 0.5) * gains[::-1]).mean(axis=0)
        most = float(self.weights @ high)
        # An option is also worth at least as much as never exercising it, or always doing so.
        least = min(max(*(self.weights @ each for each in (low, gains.mean(axis=0))), 0), most)
        stderr = self._estimate((high + low) / 2).stderr
        return Estimate(float(most + least) / 2, stderr, float(most - least) / 2)

    def _estimate(self, amounts: Floats) -> Estimate:
        stderr = 0 if self.method == "exact" else amounts.std(ddof=1) / np.sqrt(len(amounts))
        return Estimate(float(self.weights @ amounts), float(stderr))
