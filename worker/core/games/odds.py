"""A paytable with its exact chances, and the figures that follow from the two."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb, sqrt

LEAST_FAIR_RETURN = Fraction(85, 100)
RAREST_FAIR_PRIZE = Fraction(1, 10**8)


def all_called(numbers: int, draws: int, balls: int) -> Fraction:
    """The chance that so many given numbers are all among `draws` of `balls`."""
    return Fraction(comb(draws, numbers), comb(balls, numbers)) if numbers <= draws else Fraction()


def hits_chance(hits: int, numbers: int, draws: int, balls: int) -> Fraction:
    """The chance that exactly `hits` of so many given numbers are among `draws` of `balls`."""
    if not 0 <= hits <= draws:
        return Fraction()
    return Fraction(comb(numbers, hits) * comb(balls - numbers, draws - hits), comb(balls, draws))


def unions_of(sets: Sequence[Sequence[int]], free_cell: int | None) -> list[tuple[int, int]]:
    """Every choice of some of the sets: how many it has, and a bit for each numbered cell."""
    unions = [(0, 0)]
    for cells in sets:
        bits = sum(1 << cell for cell in cells if cell != free_cell)
        unions += [(size + 1, covered | bits) for size, covered in unions]
    return unions


@lru_cache(maxsize=256)
def completion_chances(
    sets: tuple[tuple[int, ...], ...], free_cell: int | None, draws: int, balls: int
) -> tuple[Fraction, ...]:
    """The chance that a card completes exactly 0, 1, 2 and so on of these sets of its cells."""
    # Inclusion-exclusion. sums[n] adds up, over every choice of n sets, the chance that all n
    # complete. A card with k of them is in it comb(k, n) times, and the signs undo that.
    counts = range(len(sets) + 1)
    sums = [Fraction() for _ in counts]
    alike = Counter((size, covered.bit_count()) for size, covered in unions_of(sets, free_cell))
    for (size, cells), choices in alike.items():
        sums[size] += choices * all_called(cells, draws, balls)
    return tuple(
        sum(((-1) ** (n - k) * comb(n, k) * sums[n] for n in counts[k:]), Fraction())
        for k in counts
    )


@dataclass(frozen=True)
class Table:
    """A paytable and its exact odds.

    `probabilities` and `pay100` are indexed by an outcome's count. Bingo has no `spots`.
    """

    spots: int | None
    probabilities: tuple[Fraction, ...]
    pay100: tuple[int, ...]

    def __post_init__(self) -> None:
        if len(self.probabilities) != len(self.pay100):
            raise ValueError("a table needs one multiplier for each probability")
        if sum(self.probabilities) != 1:
            raise ValueError("a table's probabilities must add up to exactly 1")

    @cached_property
    def shares(self) -> tuple[Fraction, ...]:
        """What each count adds to the return."""
        pairs = zip(self.probabilities, self.pay100, strict=True)
        return tuple(chance * pay100 / 100 for chance, pay100 in pairs)

    @cached_property
    def rtp(self) -> Fraction:
        """The mean return per unit staked, before payouts are rounded down."""
        return sum(self.shares, Fraction())

    @cached_property
    def hit_rate(self) -> Fraction:
        """The chance that a round's multiplier is above zero."""
        return self._mean(pay100 > 0 for pay100 in self.pay100)

    @cached_property
    def top_pay100(self) -> int:
        """The highest multiplier that a round can win."""
        pairs = zip(self.probabilities, self.pay100, strict=True)
        return max(pay100 for chance, pay100 in pairs if chance)

    @cached_property
    def top_chance(self) -> Fraction:
        """The chance of winning the highest multiplier."""
        return self._mean(pay100 == self.top_pay100 for pay100 in self.pay100)

    @cached_property
    def sd(self) -> float:
        """The standard deviation of one round's return, in stakes."""
        mean_square = self._mean(pay100**2 for pay100 in self.pay100) / 100**2
        return sqrt(mean_square - self.rtp**2)

    def rounding_loss(self, stake_minor: int) -> Fraction:
        """The minor units that rounding down takes from this stake's mean payout."""
        # A hundred minor units always pay a whole amount, so only the remainder can lose anything.
        return self._rounding_losses[stake_minor % 100]

    @cached_property
    def _rounding_losses(self) -> tuple[Fraction, ...]:
        return tuple(
            self._mean(rest * pay100 % 100 for pay100 in self.pay100) / 100 for rest in range(100)
        )

    def _mean(self, values: Iterable[int]) -> Fraction:
        pairs = zip(self.probabilities, values, strict=True)
        return sum((chance * value for chance, value in pairs), Fraction())
