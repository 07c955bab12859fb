"""The faults that are suspected, each as a tilt of a round's own table.

A tilt is a weight for each prize, so one list serves every paytable. The sizes are spaced so that
a fault between two of them is found little later than if it had been listed. Stored accounts
follow the order here: a change that keeps a list's length must also rename its keys.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from worker.core.drift.arrays import Floats
from worker.core.drift.ranks import LEVELS, SCORES

Tilt = Callable[[Floats, Floats], Floats]
"""From the prizes' multipliers, ascending, and their chances, to weights above zero."""


class Fault(NamedTuple):
    summary: str
    tilts: tuple[Tilt, ...]
    """One for each level of stake."""


def winners(multipliers: Floats) -> Floats:
    """Gives 1 to each prize above the stake. If that is all or none, to all but the least."""
    floor = 1 if multipliers[0] <= 1 < multipliers[-1] else multipliers[0]
    return (multipliers > floor).astype(np.float64)


def rare(chances: Floats, tail: float) -> Floats:
    """Gives 1 to the top prizes whose combined chance is at most `tail`."""
    return (np.cumsum(chances[::-1])[::-1] <= tail).astype(np.float64)


def _honest(multipliers: Floats, chances: Floats) -> Floats:
    return np.ones_like(chances)


def _wins(odds: float) -> Tilt:
    return lambda multipliers, _: odds ** (multipliers > multipliers[0]).astype(np.float64)


def _top(tail: float, odds: float) -> Tilt:
    return lambda _, chances: odds ** rare(chances, tail)


def _only(place: int, odds: float) -> Tilt:
    return lambda _, chances: np.where(np.arange(len(chances)) == place, odds, 1.0)


def _size(slope: float, power: int) -> Tilt:
    # Not exponential in the multiplier, or a prize of x100,000 would take all the weight.
    return lambda multipliers, _: (1 + slope * multipliers) ** power


def _foreseen(share: float, wanted: Callable[[Floats], Floats] = winners) -> Tilt:
    """A tilt in which `share` of the rounds were picked for a `wanted` prize, the rest honest."""

    def tilt(multipliers: Floats, chances: Floats) -> Floats:
        weights = wanted(multipliers)
        return 1 - share + share * weights / (float(chances @ weights) or 1.0)

    return tilt


def _foreseen_top(share: float, tail: float) -> Tilt:
    """A tilt in which `share` of the rounds were picked for a top prize."""

    def tilt(multipliers: Floats, chances: Floats) -> Floats:
        return _foreseen(share, lambda _: rare(chances, tail))(multipliers, chances)

    return tilt


def _always(summary: str, tilts: list[Tilt]) -> list[Fault]:
    return [Fault(summary, (tilt,)) for tilt in tilts]


def _from(level: int, levels: int, summary: str, tilt: Tilt) -> Fault:
    return Fault(summary, (_honest,) * level + (tilt,) * (levels - level))


_SIZES = (0.014, 0.033, 0.08, 0.22, 0.8)
TAILS = (0.03, 0.003, 0.0003)
PLACES = (1, 2, 3)
LARGEST_STAKES = (LEVELS - 2, LEVELS - 1)  # the levels of the top ninth, and of the top hundredth
_SLOPES = (0.001, 0.004, 0.016, 0.08)

OUTCOMES = (
    *_always("Wins are rarer than the paytable says", [_wins(np.exp(-s)) for s in _SIZES]),
    *_always("Wins are commoner than the paytable says", [_wins(np.exp(s)) for s in _SIZES]),
    *_always(
        "Top prizes are rarer than the paytable says",
        [_top(tail, odds) for tail in TAILS for odds in (0.02, 0.7)],
    ),
    *_always(
        "Top prizes are commoner than the paytable says",
        [_top(tail, odds) for tail in TAILS for odds in (1.4, 4)],
    ),
    *_always(
        "One prize comes at another rate than the paytable says",
        [_only(place, odds) for place in PLACES for odds in (0.8, 1.25)],
    ),
)

RETURN = (
    *_always("The return is below the paytable's", [_size(s, -1) for s in _SLOPES]),
    *_always("The return is above the paytable's", [_size(s, 1) for s in _SLOPES]),
)

STAKE_DEPENDENCE = (
    *(
        Fault(
            f"Larger stakes win {word} often than smaller ones",
            tuple(_wins(np.exp(sign * slope * score)) for score in SCORES),
        )
        for word, sign in (("less", -1), ("more", 1))
        for slope in (0.04, 0.12, 0.4, 1.2)
    ),
    *(
        _from(level, LEVELS, f"The largest stakes {what} than the paytable says", tilt)
        for level in LARGEST_STAKES
        for what, tilt in (
            ("win less often", _wins(0.6)),
            ("win more often", _wins(1.6)),
            ("take fewer top prizes", _top(0.03, 0.2)),
            ("take more top prizes", _top(0.03, 2.5)),
        )
    ),
)

# The levels of a stake, compared with the player's usual one.
NOT_RAISED, RAISED, MUCH_RAISED = range(3)
WINS_OFTEN = "The player wins more than chance allows"
RAISES_ON_WINS = "The player raises the stake on winning rounds, as if the seed were known"

PLAYER = (
    _from(NOT_RAISED, 3, WINS_OFTEN, _foreseen(0.9)),
    _from(NOT_RAISED, 3, WINS_OFTEN, _foreseen(0.15)),
    _from(NOT_RAISED, 3, WINS_OFTEN, _foreseen(0.15, lambda multipliers: multipliers)),
    _from(NOT_RAISED, 3, "The player wins less than chance allows", _wins(0.4)),
    _from(RAISED, 3, RAISES_ON_WINS, _foreseen(0.97)),
    _from(RAISED, 3, RAISES_ON_WINS, _foreseen(0.3)),
    _from(MUCH_RAISED, 3, RAISES_ON_WINS, _foreseen(0.8, lambda multipliers: multipliers)),
)

MISSING_NONCES = tuple(
    _always(
        "Rounds that never got a verdict are winners more often than chance allows",
        [
            *(_foreseen(share) for share in (0.95, 0.5, 0.2, 0.06)),
            *(_foreseen(share, lambda multipliers: multipliers) for share in (0.5, 0.05)),
        ],
    )
)

# They share one summary: naming the best fit would say which prizes the unplayed rounds hold.
REFUNDED_ROUNDS = tuple(
    _always(
        "Refunded rounds would have won more than chance allows",
        [
            *(_foreseen(share) for share in (0.95, 0.5, 0.2, 0.06)),
            *(_foreseen(share, lambda multipliers: multipliers) for share in (0.5, 0.05)),
            *(_foreseen_top(10 * tail, tail) for tail in TAILS),
            *(_foreseen_top(share, 0.003) for share in (0.25, 0.005)),
            _foreseen_top(0.1, 0.0003),
        ],
    )
)
