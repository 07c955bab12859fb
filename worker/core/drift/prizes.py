"""Tells from a stake and its payout which prize was won, and what that says for each fault.

Rounding can give two prizes one amount: at a stake of 1, x0.5 pays what a loss pays. Such prizes
share a likelihood ratio, that of their union, so rounding is never taken for drift.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from worker.core.drift import faults
from worker.core.drift.arrays import Amounts, Floats, Indices, amounts
from worker.core.drift.ranks import LEVELS, SCORES
from worker.core.games.odds import Table
from worker.core.money import payout_minor

IMPOSSIBLE = 0
"""The row of an amount that the table cannot pay. It is all zeros."""

# From this stake up, multipliers a hundredth apart pay different amounts.
_EXACT_STAKE = 100


class Scores(NamedTuple):
    """Each fault's log ratio and then the figures, indexed by row, level of stake and column."""

    outcomes: Floats
    returns: Floats
    stakes: Floats
    player: Floats
    missing: Floats
    refunded: Floats


class Prizes:
    """Finds a round's row of `scores`.

    A row stands for a table, a way in which rounding merges its prizes, and one prize.
    """

    def __init__(self, tables: Sequence[Table]) -> None:
        parts = [_table_scores(table) for table in tables]
        sizes = [len(scores.outcomes) for _, _, scores in parts]
        first_rows = 1 + np.cumsum([0, *sizes[:-1]])
        counts = [len(pay100s) for pay100s, _, _ in parts]
        first_prizes = np.cumsum([0, *counts[:-1]])
        self._pay100s = np.concatenate([pay100s for pay100s, _, _ in parts])
        self._span = int(self._pay100s.max()) + 2
        self._tables = np.repeat(np.arange(len(parts)), counts)
        self._sorted = self._tables * self._span + self._pay100s
        self._offsets = np.array([rows for _, rows, _ in parts])
        self._offsets += (first_rows - first_prizes)[:, None]
        self.scores = Scores(
            *(
                np.concatenate([np.zeros_like(arrays[0][:1]), *arrays])
                for arrays in zip(*(scores for _, _, scores in parts), strict=True)
            )
        )

    def rows(self, tables: Indices, stakes: Amounts, payouts: Amounts) -> Indices:
        stakes, payouts = amounts(stakes, self._span), amounts(payouts, 100)
        least_pay100 = np.clip(-(-100 * payouts // stakes), 0, self._span - 1).astype(np.int64)
        prize = np.searchsorted(self._sorted, tables * self._span + least_pay100)
        prize = np.minimum(prize, len(self._sorted) - 1)
        paid = (self._tables[prize] == tables) & (stakes * self._pay100s[prize] // 100 == payouts)
        capped = np.minimum(stakes, _EXACT_STAKE).astype(np.int64)
        return np.where(paid, self._offsets[tables, capped - 1] + prize, IMPOSSIBLE)


@lru_cache(maxsize=64)
def prizes_of(tables: tuple[Table, ...]) -> Prizes:
    return Prizes(tables)


@lru_cache(maxsize=256)
def _table_scores(table: Table) -> tuple[Indices, list[int], Scores]:
    """The prizes in ascending order, the first row for each stake up to 100, and the rows."""
    by_pay100: defaultdict[int, Fraction] = defaultdict(Fraction)
    for pay100, chance in zip(table.pay100, table.probabilities, strict=True):
        if chance:
            by_pay100[pay100] += chance
    pay100s = sorted(by_pay100)
    chances = np.array([float(by_pay100[pay100]) for pay100 in pay100s])
    mergings: dict[tuple[int, ...], int] = {}
    first_rows = []
    for stake in range(1, _EXACT_STAKE + 1):
        paid = [payout_minor(stake, pay100) for pay100 in pay100s]
        merging = tuple(map(paid.index, paid))
        first_rows.append(mergings.setdefault(merging, len(mergings)) * len(pay100s))
    each = [_scores(np.array(pay100s) / 100, chances, np.array(m)) for m in mergings]
    return np.array(pay100s), first_rows, Scores(*map(np.concatenate, zip(*each, strict=True)))


def _scores(multipliers: Floats, chances: Floats, merging: Indices) -> Scores:
    alike = (merging[:, None] == merging) * chances
    given_amount = alike / alike.sum(axis=1, keepdims=True)

    def columns(suspects: Sequence[faults.Fault], *figures: Floats) -> Floats:
        levels = []
        for tilts in zip(*(fault.tilts for fault in suspects), strict=True):
            weights = np.column_stack([tilt(multipliers, chances) for tilt in tilts])
            parts = [np.log(given_amount @ weights / (chances @ weights))]
            for figure in figures:
                parts += [given_amount @ figure, np.full(len(chances), chances @ figure)]
            levels.append(np.column_stack(parts))
        return np.stack(levels, axis=1)

    wins = (merging > 0).astype(np.float64)
    high, top, highest = (faults.rare(chances, tail) for tail in faults.TAILS)
    smallest = [(np.arange(len(chances)) == place).astype(np.float64) for place in faults.PLACES]
    # The figures are in the order in which `watch` names them.
    ninth, hundredth = (np.arange(LEVELS) >= level for level in faults.LARGEST_STAKES)
    by_stake = [(wins, SCORES > 0), (wins, SCORES <= 0)]
    by_stake += [(figure, levels) for figure in (wins, high) for levels in (ninth, hundredth)]
    stakes = columns(faults.STAKE_DEPENDENCE, *(figure for figure, _ in by_stake))
    counted = np.repeat([levels for _, levels in by_stake], 2, axis=0)
    stakes[:, :, len(faults.STAKE_DEPENDENCE) :] *= counted.T
    return Scores(
        outcomes=columns(faults.OUTCOMES, wins, high, top, highest, *smallest),
        returns=columns(faults.RETURN, multipliers),
        stakes=stakes,
        player=columns(faults.PLAYER),
        missing=columns(faults.MISSING_NONCES),
        refunded=columns(faults.REFUNDED_ROUNDS),
    )
