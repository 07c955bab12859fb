"""Each card's exact share of one prize.

Give every undrawn ball a uniform time in [0, 1] and call them in that order. Groups of cards with
no number in common are then independent, and within a group the density of a card's win at time x,
shared with those who tie, is a polynomial. So is the chance that every other group is still open.
Their product, integrated, is a sum of terms x^n, each the chance that n given balls are out by x.
To get the share, replace each x^n by the chance that n given balls come within the draws left.

A group's densities come from enumerating the subsets of its balls or of its patterns, whichever is
less work.
"""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from math import comb

import numpy as np
from numpy.typing import NDArray

from worker.core.games.odds import all_called
from worker.core.pricing.hall import Hall, Patterns, Race

# Work is counted in array elements visited. Past this a prize is simulated.
MAX_EXACT_WORK = 60_000_000
_FRACTION_WORK = 600

Needs = dict[int, Patterns]
Densities = dict[int, list[Fraction]]


def exact_work(race: Race) -> int:
    groups = _groups(race.needs)
    balls = len(_balls(race.needs))
    arrays = sum(min(_work_by_balls(group), _work_by_patterns(group)) for group in groups)
    terms = sum(len(group) * len(_balls(group)) ** 2 for group in groups) // 4
    return arrays + _FRACTION_WORK * (balls**2 + terms + 20 * len(race.needs) + 20)


def exact_shares(race: Race, hall: Hall) -> dict[int, Fraction]:
    """Returns each card's expected share of the prize. Cards that cannot win are left out."""
    if race.winners:
        return dict.fromkeys(race.winners, Fraction(1, len(race.winners)))
    groups = [
        _by_balls(group)
        if _work_by_balls(group) < _work_by_patterns(group)
        else _by_patterns(group)
        for group in _groups(race.needs)
    ]
    still_open = [_still_open(group) for group in groups]
    before = list(accumulate(still_open, _times, initial=[1]))
    after = list(accumulate(reversed(still_open), _times, initial=[1]))[::-1]
    integrals = [
        all_called(n, hall.draws_left, len(hall.undrawn)) / n for n in range(1, len(before[-1]))
    ]
    shares: dict[int, Fraction] = {}
    for index, group in enumerate(groups):
        others = _times(before[index], after[index + 1])
        moments = [_dot(others, integrals[power:]) for power in range(len(still_open[index]) - 1)]
        shares |= {card: _dot(density, moments) for card, density in group.items()}
    return shares


def _by_balls(needs: Needs) -> Densities:
    """Computes a group's densities by enumerating the subsets of its balls.

    Each subset that can end the race counts once for each ball that can come last.
    """
    bits = {ball: 1 << place for place, ball in enumerate(_balls(needs))}
    count = len(bits)
    sets = np.arange(1 << count, dtype=np.int32)

    def fills(card: int, among: NDArray[np.int32]) -> NDArray[np.bool_]:
        masks = (sum(bits[ball] for ball in pattern) for pattern in needs[card])
        return np.asarray(reduce(np.logical_or, (among & mask == mask for mask in masks)))

    winners, last_balls = np.zeros((2, len(sets)), np.int32)
    for card in needs:
        winners += fills(card, sets)
    for bit in bits.values():
        halves = winners.reshape(-1, 2, bit)
        last_balls.reshape(-1, 2, bit)[:, 1] += (halves[:, 0] == 0) & (halves[:, 1] > 0)
    ends = sets[last_balls > 0]
    keys = winners[ends] * (count + 1) + np.bitwise_count(ends)
    densities = {}
    for card in needs:
        won = fills(card, ends)
        by_size = _shared(np.bincount(keys[won], last_balls[ends[won]]), count)
        # A set of k balls is out, its last at x, with density x^(k-1) (1-x)^(count-k).
        densities[card] = [
            _dot(((-1) ** (n - k) * comb(count - 1 - k, n - k) for k in range(n + 1)), by_size)
            for n in range(count)
        ]
    return densities


def _by_patterns(needs: Needs) -> Densities:
    """Computes a group's densities by inclusion-exclusion over its patterns.

    A set of patterns counts, with its sign, once for each ball that could complete it. That count
    is shared among the cards whose patterns in the set hold the ball.
    """
    patterns = [(card, pattern) for card, own in needs.items() for pattern in own]
    holders: defaultdict[int, defaultdict[int, int]] = defaultdict(lambda: defaultdict(int))
    for place, (card, pattern) in enumerate(patterns):
        for ball in pattern:
            holders[ball][card] |= 1 << place
    count = len(holders)
    sets = np.arange(1 << len(patterns), dtype=np.int32)
    signs = np.where(np.bitwise_count(sets) & 1, 1.0, -1.0)
    sizes = np.zeros(len(sets), np.int32)
    for masks in holders.values():
        sizes += sets & sum(masks.values()) != 0
    tallies = {card: np.zeros((len(needs) + 1) * (count + 1)) for card in needs}
    for masks in holders.values():
        holds = {card: sets & mask != 0 for card, mask in masks.items()}
        keys = sizes + (count + 1) * np.sum(list(holds.values()), axis=0)
        for card, held in holds.items():
            tallies[card] += np.bincount(keys, signs * held, len(tallies[card]))
    return {card: _shared(tally, count) for card, tally in tallies.items()}


def _shared(tally: NDArray[np.float64] | NDArray[np.intp], count: int) -> list[Fraction]:
    """Returns one card's share for each size from 1, given counts keyed by (tied cards, size)."""
    by_size = [Fraction()] * count
    for key in np.flatnonzero(tally).tolist():
        tied, size = divmod(key, count + 1)
        by_size[size - 1] += Fraction(int(tally[key]), tied)
    return by_size


def _still_open(group: Densities) -> list[int]:
    # The coefficients are integers: this is inclusion-exclusion over patterns, with no prize split.
    powers = enumerate(zip(*group.values(), strict=True), 1)
    return [1, *(-int(sum(terms, Fraction()) / power) for power, terms in powers)]


def _groups(needs: Needs) -> list[Needs]:
    joined: list[frozenset[int]] = []
    for own in needs.values():
        balls = frozenset[int]().union(*own)
        apart = [group for group in joined if group.isdisjoint(balls)]
        joined = [*apart, balls.union(*(group for group in joined if group not in apart))]
    return [{card: own for card, own in needs.items() if own[0] <= group} for group in joined]


def _balls(needs: Needs) -> set[int]:
    return set().union(*(pattern for own in needs.values() for pattern in own))


def _work_by_balls(needs: Needs) -> int:
    count = len(_balls(needs))
    return (count + sum(map(len, needs.values()))) << count


def _work_by_patterns(needs: Needs) -> int:
    sizes = [len(pattern) for own in needs.values() for pattern in own]
    return 2 * sum(sizes) << min(len(sizes), 64)


def _times(left: list[int], right: list[int]) -> list[int]:
    product = [0] * (len(left) + len(right) - 1)
    for i, a in enumerate(left):
        for j, b in enumerate(right):
            product[i + j] += a * b
    return product


def _dot(left: Iterable[int | Fraction], right: Iterable[Fraction]) -> Fraction:
    return sum((a * b for a, b in zip(left, right, strict=False) if a and b), Fraction())
