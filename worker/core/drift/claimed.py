"""The return and player checks for a game with a claimed RTP and no known paytable.

They are bets, as `budget` describes. If a multiplier m has a mean of at most rtp, then the factor 1
- f + f * m / rtp is positive and has a mean of at most 1, whatever the prizes. The opposite bet, on
a low return, can lose without limit, so it needs the top prize.
"""

import numpy as np

from worker.core.drift import budget, faults
from worker.core.drift.accounts import Accounts
from worker.core.drift.arrays import Floats

_OVER = np.array([0.0003, 0.001, 0.004, 0.016, 0.08, 0.4])
_UNDER = np.array([0.1, 0.3, 0.6, 0.95])
# If no payout is rounded, a shortfall of a fraction of a point can be detected. That takes smaller
# bets.
_UNDER_EXACT = np.array([0.005, 0.015, 0.04, 0.1, 0.18, 0.3, 0.6, 0.95])


def _accounts(under: Floats) -> Accounts:
    return Accounts(
        budget.RETURN / budget.SCOPES,
        ["The return is above the claimed RTP"] * len(_OVER)
        + ["The return is below the claimed RTP"] * len(under),
        ("recent_stakes_returned", "recent_stakes_claimed"),
    )


RETURN = _accounts(_UNDER)
_RETURN_EXACT = _accounts(_UNDER_EXACT)

# The level of stake from which each bet is placed, and its size.
_PLAYER = (
    *((faults.NOT_RAISED, size) for size in (0.9, 0.3, 0.05)),
    *((faults.RAISED, size) for size in (0.97, 0.3)),
    (faults.MUCH_RAISED, 0.8),
)
PLAYER_SUMMARIES = [faults.RAISES_ON_WINS if level else faults.WINS_OFTEN for level, _ in _PLAYER]


def return_accounts(exact: bool) -> Accounts:
    return _RETURN_EXACT if exact else RETURN


def under_bets(exact: bool) -> Floats:
    """The share of its account that each bet on a low return would lose to the top prize."""
    return _UNDER_EXACT if exact else _UNDER


def least_means(stakes: Floats, rtp: float, exact: bool) -> Floats:
    """Each round's lowest honest mean. Rounding down takes less than one minor unit."""
    return np.full(len(stakes), rtp) if exact else np.maximum(rtp - 1 / stakes, 0)


def under_scores(gaps: Floats, top: float, exact: bool) -> Floats:
    """Scores the bets on a low return. `gaps` is how far each multiplier is below `least_means`."""
    scores: Floats = np.log1p(np.outer(gaps / top, under_bets(exact)))
    return scores


def return_scores(
    multipliers: Floats, stakes: Floats, rtp: float, top: float | None, exact: bool = False
) -> Floats:
    over = np.log1p(np.outer(multipliers / rtp - 1, _OVER))
    under = np.zeros((len(stakes), len(under_bets(exact))))
    if top is not None:
        gaps = least_means(stakes, rtp, exact) - np.minimum(multipliers, top)
        under = under_scores(gaps, top, exact)
    return np.column_stack([over, under, multipliers, np.full(len(stakes), rtp)])


def player_scores(multipliers: Floats, rtp: float) -> Floats:
    from_levels, sizes = np.array(_PLAYER).T
    placed = np.arange(faults.MUCH_RAISED + 1)[:, None] >= from_levels
    scores: Floats = np.log1p(np.outer(multipliers / rtp - 1, sizes))[:, None, :] * placed
    return scores
