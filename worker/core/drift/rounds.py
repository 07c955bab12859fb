"""What the checks are given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from worker.core.drift.arrays import Floats, amounts
from worker.core.games.odds import Table


@dataclass(frozen=True)
class Rounds:
    """One game's rounds, as columns in play order. A column of numbers may be a numpy array."""

    game: str
    wallet_ids: Sequence[str]
    player_ids: Sequence[str | None]
    currencies: Sequence[str]
    stakes_minor: Sequence[int]
    payouts_minor: Sequence[int]
    tables: Sequence[Table]
    """Empty if the rules are unknown."""
    table_index: Sequence[int]
    """Which of `tables` each round was played on."""
    claimed_rtp: float | None = None
    """Stands in for `tables` where there are none."""
    top_prize: float | None = None
    """The highest multiplier that comes with `claimed_rtp`, if that is known."""
    exact_payouts: bool = False
    """Whether `claimed_rtp` holds at every stake, since no payout was rounded down."""
    multipliers: Sequence[float] = ()
    """Each payout over its stake, if that is known more finely than the amounts give it."""
    options: Sequence[str | None] = ()
    """What each player chose, such as a risk level. Without `tables`, stakes are compared only
    among rounds with the same options, and a round with None is compared with no other."""

    def __post_init__(self) -> None:
        columns: list[Sequence[object]] = [
            self.wallet_ids,
            self.player_ids,
            self.currencies,
            self.payouts_minor,
        ]
        if self.tables:
            columns.append(self.table_index)
        columns += [column for column in (self.multipliers, self.options) if len(column)]
        if any(len(column) != len(self) for column in columns):
            raise ValueError("every column needs one entry for each round")

    def __len__(self) -> int:
        return len(self.stakes_minor)

    def per_unit_staked(self) -> Floats:
        if len(self.multipliers):
            return np.asarray(self.multipliers, np.float64)
        payouts = np.maximum(amounts(self.payouts_minor).astype(np.float64), 0)
        return payouts / amounts(self.stakes_minor).astype(np.float64)
