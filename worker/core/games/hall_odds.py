"""A hall's chances and its return. One card's are exact, and a room's are close estimates."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import comb, perm

import numpy as np
from numpy.typing import NDArray

from worker.core.games.hall import WHOLE, Hall, Stage
from worker.core.games.odds import completion_chances, unions_of
from worker.core.games.patterns import Pattern
from worker.core.games.shapes import BINGO_90, Shape

_RUNS_OF_BALLS = 4000
_LAYOUTS_90 = 200


def card_chance(shape: Shape, stage: Stage, calls: int) -> Fraction:
    """The chance that one card completes the stage within so many calls."""
    chances = completion_chances(stage.sets, shape.free_cell, calls, shape.balls)
    return sum(chances[stage.needed :], Fraction())


def room_chance(shape: Shape, stage: Stage, calls: int | None, cards: int) -> float:
    """The chance that any of so many cards does. With no limit on the calls, it is certain.

    Cards are not independent: when the balls crowd into one column, all of them do badly. But they
    are once it is known how many balls fell in each column. So this averages over a fixed sample of
    those counts, which is scaled to give one card its exact chance. A strip counts as six cards.
    """
    if calls is None:
        return 1.0
    exact = float(card_chance(shape, stage, calls))
    given = _chances_given_columns(shape, stage.sets, stage.needed, calls)
    each = given * (exact / given.mean()) if given.any() else np.array([exact])
    with np.errstate(divide="ignore"):
        return float(-np.expm1(cards * np.log1p(-np.minimum(each, 1))).mean())


def jackpot_calls(hall: Hall) -> int | None:
    """The last call on which the jackpot can be won."""
    if hall.jackpot is None:
        return None
    return min(hall.jackpot.within_calls, hall.stages[-1].within_calls or hall.balls)


def stages_return(hall: Hall, cards: int) -> Fraction:
    """The mean share of sales that the stages pay, not counting guarantees."""
    chances = (room_chance(hall.shape, each, each.within_calls, cards) for each in hall.stages)
    pairs = zip(hall.stages, chances, strict=True)
    return sum((stage.share * Fraction(chance) for stage, chance in pairs), Fraction()) / WHOLE


def whole_return(hall: Hall, cards: int) -> Fraction:
    """The same with the jackpot, all of which is won in the end. Its seed does not count."""
    return stages_return(hall, cards) + Fraction(hall.jackpot.share if hall.jackpot else 0, WHOLE)


@lru_cache(maxsize=64)
def _chances_given_columns(
    shape: Shape, sets: Pattern, needed: int, calls: int
) -> NDArray[np.float64]:
    """One card's chance, for each of a sample of the ways in which the calls fall in columns."""
    random, sizes = np.random.default_rng(0), [len(column) for column in shape.columns]
    called = random.multivariate_hypergeometric(sizes, calls, _RUNS_OF_BALLS).T
    most = range(shape.height + 1)
    all_called = [
        np.array([[perm(c, k) / perm(size, k) for c in range(size + 1)] for k in most])[:, counts]
        for size, counts in zip(sizes, called, strict=True)
    ]
    total = np.zeros(_RUNS_OF_BALLS)
    for wanted, weight in _terms(shape, sets, needed, random).items():
        total += weight * np.prod([each[k] for each, k in zip(all_called, wanted, strict=True)], 0)
    return np.maximum(total, 0)


def _terms(
    shape: Shape, sets: Pattern, needed: int, random: np.random.Generator
) -> dict[tuple[int, ...], float]:
    """The terms of inclusion-exclusion, by how many numbers each needs from each column."""
    count = _LAYOUTS_90 if shape is BINGO_90 else 1  # the others have only one
    takes = [p.first + random.random((count, p.size)).argsort()[:, : p.take] for p in shape.pools]
    cards = shape.lay_out(np.hstack(takes).astype(np.uint8))
    columns = np.searchsorted([column.stop for column in shape.columns], cards, side="right")
    is_in = columns[:, :, None] == np.arange(len(shape.columns))

    weights: Counter[int] = Counter()
    for size, covered in unions_of(sets, shape.free_cell):
        if size >= needed:
            weights[covered] += (-1) ** (size - needed) * comb(size - 1, needed - 1)
    terms: Counter[tuple[int, ...]] = Counter()
    for covered, weight in weights.items():
        cells = [cell for cell in shape.numbered if covered >> cell & 1]
        for wanted in is_in[:, cells].sum(axis=1).tolist():
            terms[tuple(wanted)] += weight
    return {wanted: weight / count for wanted, weight in terms.items() if weight}
