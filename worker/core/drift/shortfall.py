"""The least shortfall in return that a history was long enough to show.

An account of `budget` fires its alarm once its bets have multiplied its deposits up to 1. The
logarithm of that factor has a mean that rises with the shortfall. The figure here is the shortfall
at which the best account's mean just gets there by the last round, so about half of such histories
raise an alarm.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from worker.core.drift import budget, claimed, faults
from worker.core.drift.arrays import Floats, amounts
from worker.core.drift.prizes import prizes_of
from worker.core.drift.rounds import Rounds
from worker.core.games.odds import Table

_DISTINCT_STAKES = 100  # from here up, rounding merges no prizes


class Sensitivity:
    """Gathers what `least_shortfall` needs from one game's rounds, in constant memory."""

    def __init__(self) -> None:
        self.rounds = 0
        self._tables: Sequence[Table] = ()
        self._played: Counter[tuple[int, int]] = Counter()
        self._claim: tuple[float, float, bool] | None = None
        self._allowed = self._gaps = 0.0
        self._scores: Floats = np.zeros(1)

    def add(self, rounds: Rounds) -> None:
        self.rounds += len(rounds)
        rtp, top, exact = rounds.claimed_rtp, rounds.top_prize, rounds.exact_payouts
        if rounds.tables:
            self._tables = rounds.tables
            stakes = (min(stake, _DISTINCT_STAKES) for stake in rounds.stakes_minor)
            self._played.update(zip(rounds.table_index, stakes, strict=True))
        elif rtp is not None and top is not None:
            self._claim = rtp, top, exact
            means = claimed.least_means(amounts(rounds.stakes_minor).astype(np.float64), rtp, exact)
            gaps = means - np.minimum(rounds.per_unit_staked(), top)
            self._allowed += float((rtp - means).sum())
            self._gaps += float(gaps.sum())
            self._scores = self._scores + claimed.under_scores(gaps, top, exact).sum(axis=0)

    @property
    def rounding_allowance(self) -> float:
        """The part of a shortfall that is put down to rounding, as a ratio like the RTP."""
        return self._allowed / self.rounds

    def least_shortfall(self, per_round: float) -> float | None:
        """The least shortfall that the rounds could show, as a ratio like the RTP.

        None if even a game that never pays could have passed.
        """
        if self._tables:
            return self._against_tables(per_round)
        return self._against_claim(per_round, *self._claim) if self._claim else None

    def _against_claim(self, per_round: float, rtp: float, top: float, exact: bool) -> float | None:
        accounts, bets = claimed.return_accounts(exact), claimed.under_bets(exact) / top
        needed = self._growth_needed(per_round * accounts.share / len(accounts.summaries))
        # What the spread of the file's own multipliers costs each bet, in a round.
        drag = np.log1p(bets * self._gaps / self.rounds) - self._scores / self.rounds
        shortfall = self.rounding_allowance + float((np.expm1(needed + drag) / bets).min())
        return shortfall if shortfall <= rtp else None

    def _against_tables(self, per_round: float) -> float | None:
        """Finds the least shortfall, supposing that a share of all rounds gets the least prize."""
        prizes = prizes_of(tuple(self._tables))
        checks = (
            (prizes.scores.outcomes[:, 0, : len(faults.OUTCOMES)], budget.OUTCOMES),
            (prizes.scores.returns[:, 0, : len(faults.RETURN)], budget.RETURN),
        )
        scores = np.hstack([columns for columns, _ in checks])
        deposits = [
            per_round * share / budget.SCOPES / columns.shape[1]
            for columns, share in checks
            for _ in range(columns.shape[1])
        ]
        honest, skimmed, at_risk = np.zeros(len(deposits)), np.zeros(len(deposits)), 0.0
        for (place, stake), count in self._played.items():
            table, weight = self._tables[place], count / self.rounds
            chances = np.array(table.probabilities, np.float64)
            possible = chances > 0
            paid = (stake * np.array(table.pay100) // 100)[possible]
            chances = chances[possible]
            rows = prizes.rows(np.full(len(paid), place), np.full(len(paid), stake), paid)
            honest += weight * (chances @ scores[rows])
            skimmed += weight * scores[rows[paid.argmin()]]
            at_risk += weight * float(chances @ paid - paid.min()) / stake
        needed, gain = np.array([self._growth_needed(d) for d in deposits]), skimmed - honest
        share = float(((needed - honest)[gain > 0] / gain[gain > 0]).min(initial=np.inf))
        return share * at_risk if share <= 1 else None

    def _growth_needed(self, deposit: float) -> float:
        """The growth g, in a round, at which `deposit * (exp(g * rounds) - 1) / g` comes to 1."""
        total = -math.log(deposit)
        for _ in range(8):
            total = math.log1p(total / (self.rounds * deposit))
        return total / self.rounds
