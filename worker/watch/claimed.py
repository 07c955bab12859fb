"""What can be bet on when a mean return is claimed and the paytable is unknown.

For a multiplier m with a mean of rtp at most, 1 - f + f * m / rtp is positive with a mean of 1 at
most, whatever the prizes. The opposite bet can lose without limit, so it needs the top prize.
"""

import numpy as np

from worker.watch import budget, faults
from worker.watch.accounts import Accounts
from worker.watch.arrays import Floats

_OVER = np.array([0.0003, 0.001, 0.004, 0.016, 0.08, 0.4])
_UNDER = np.array([0.1, 0.3, 0.6, 0.95])

RETURN = Accounts(
    budget.RETURN / budget.SCOPES,
    ["The return is above the claimed RTP"] * len(_OVER)
    + ["The return is below the claimed RTP"] * len(_UNDER),
    ("recent_stakes_returned", "recent_stakes_claimed"),
)

# The level of stake from which each bet is placed, and its size.
_PLAYER = (
    *((faults.NOT_RAISED, size) for size in (0.9, 0.3, 0.05)),
    *((faults.RAISED, size) for size in (0.97, 0.3)),
    (faults.MUCH_RAISED, 0.8),
)
PLAYER_SUMMARIES = [faults.RAISES_ON_WINS if level else faults.WINS_OFTEN for level, _ in _PLAYER]


def return_scores(multipliers: Floats, stakes: Floats, rtp: float, top: float | None) -> Floats:
    over = np.log1p(np.outer(multipliers / rtp - 1, _OVER))
    under = np.zeros((len(stakes), len(_UNDER)))
    if top is not None:
        # Rounding down takes less than one minor unit from a payout.
        least_mean = np.maximum(rtp - 1 / stakes, 0)
        under = np.log1p(np.outer((least_mean - np.minimum(multipliers, top)) / top, _UNDER))
    return np.column_stack([over, under, multipliers, np.full(len(stakes), rtp)])


def player_scores(multipliers: Floats, rtp: float) -> Floats:
    from_levels, sizes = np.array(_PLAYER).T
    placed = np.arange(faults.MUCH_RAISED + 1)[:, None] >= from_levels
    scores: Floats = np.log1p(np.outer(multipliers / rtp - 1, sizes))[:, None, :] * placed
    return scores
