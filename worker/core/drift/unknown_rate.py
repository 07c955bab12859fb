"""Whether the chance of a win depends on the stake, when that chance is itself unknown.

Over a window of rounds, a mixture of models in which the odds follow the stake's rank is set
against the constant chance that fits best. The true chance fits no better, so the ratio is at
most a true likelihood ratio, and `budget` applies (Wasserman, Ramdas and Balakrishnan's universal
inference). Shuffling or pairing rounds would not do: stakes may depend on earlier results.

A window opens every so many rounds, on several scales, and is first judged when the rounds that
pay its deposit have been played.
"""

import math
from functools import cache

import numpy as np

from worker.core.drift import budget
from worker.core.drift.accounts import Ring
from worker.core.drift.arrays import Amounts, Floats, Indices
from worker.core.drift.ranks import LEVELS, SCORES
from worker.core.drift.states import RUNG, State, has_rung, load, ratio_of, store

# With no paytable the outcomes are not checked, which frees their share.
_SHARE = budget.STAKE_DEPENDENCE + budget.OUTCOMES
_BLOCK = 256
_SCALES = {_BLOCK: 0.55, 8 * _BLOCK: 0.15, 64 * _BLOCK: 0.15, 512 * _BLOCK: 0.15}
_OPEN_WINDOWS = 32
_SLOPES = np.outer([-1, 1], [0.03, 0.07, 0.15, 0.3, 0.5, 0.7, 1.1, 2.5]).ravel()

# Two meanings of a win that rounding down cannot make depend on the stake. A multiplier of a
# hundredth or more pays something on a stake of 100.
_WINS = ("a payout of at least the stake", "any payout, on a stake of 100 minor units or more")
_ANY_PRIZE_SHOWS = 100
_COUNTS = (len(_WINS), 2, LEVELS)


def advance(
    state: State,
    key: str,
    levels: Indices,
    stakes: Amounts,
    payouts: Amounts,
    per_round: float = budget.PER_ROUND,
) -> Ring | None:
    if has_rung(state, key):
        return None
    size = math.prod(_COUNTS)
    values = load(state, key, 2 + size * (1 + len(_SCALES) * _OPEN_WINDOWS))
    seen = int(values[1])
    totals = values[2 : 2 + size].reshape(_COUNTS)
    openings = values[2 + size :].reshape(len(_SCALES), _OPEN_WINDOWS, *_COUNTS)
    cells = (
        levels + LEVELS * (payouts >= stakes),
        np.where(stakes >= _ANY_PRIZE_SHOWS, levels + LEVELS * (payouts > 0), 2 * LEVELS),
    )
    for start in range(-(seen % _BLOCK), len(levels), _BLOCK):
        end = min(start + _BLOCK, len(levels))
        for total, cell in zip(totals, cells, strict=True):
            counts = np.bincount(cell[max(start, 0) : end], minlength=2 * LEVELS)
            total += counts[: 2 * LEVELS].reshape(2, LEVELS)
        due = [(s, o) for s, o in zip(_SCALES, openings, strict=True) if (seen + end) % s == 0]
        if due:
            values[0] = 0
        for scale, opened in due:
            blocks = (seen + end) // scale
            windows = (totals - opened[:blocks]).reshape(-1, 2, LEVELS)
            held = _log_held(windows, scale, per_round)
            if (together := float(np.logaddexp.reduce(held))) >= 0:
                state[key] = RUNG
                best = int(held.argmax())
                return Ring(end - 1, _evidence(windows[best], _WINS[best % len(_WINS)]))
            values[0] = max(values[0], ratio_of(together))
            opened[blocks % _OPEN_WINDOWS] = totals
    values[1] = seen + len(levels)
    store(state, key, values)
    return None


def _log_held(windows: Floats, scale: int, per_round: float) -> Floats:
    deposit = math.log(per_round * _SHARE * _SCALES[scale] * scale / len(_WINS))
    constant = _best_fit(windows.sum(axis=2, keepdims=True))
    held = np.full(len(windows), -np.inf)
    # No model beats a free chance for each level, which spares nearly every honest window.
    for window in np.flatnonzero(deposit + _best_fit(windows) - constant > 0):
        fits = _models(scale) @ windows[window].ravel()
        mixture = fits.max() + math.log(np.exp(fits - fits.max()).mean())
        held[window] = deposit + mixture - constant[window]
    return held


def _best_fit(counts: Floats) -> Floats:
    rates = np.maximum(counts, 1) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    fit: Floats = (counts * np.log(rates)).sum(axis=(1, 2))
    return fit


@cache
def _models(scale: int) -> Floats:
    """Each model's log chance of a loss at every level, and then of a win."""
    # Longer windows pin the win rate down more closely, so they need a finer grid.
    middles = np.arange(-8, 4, 0.08 * math.sqrt(_BLOCK / scale))
    log_odds = (middles[:, None, None] + np.outer(_SLOPES, SCORES)).reshape(-1, LEVELS)
    models: Floats = -np.logaddexp(0, np.hstack([log_odds, -log_odds]))
    return models


def _evidence(window: Floats, win: str) -> dict[str, object]:
    rounds, wins = window.sum(axis=0), window[1]
    larger = SCORES @ rounds / rounds.sum() < SCORES
    high, low = (float(wins[side].sum() / max(rounds[side].sum(), 1)) for side in (larger, ~larger))
    return {
        "summary": f"Larger stakes win {'more' if high > low else 'less'} often than smaller "
        f"ones: {high:.1%} of rounds against {low:.1%}. Honest play does this too if it mixes "
        "options, such as risk levels or targets: name each with --options-column.",
        "win": win,
        "recent_rounds": int(rounds.sum()),
        "larger_stakes_win_rate": high,
        "smaller_stakes_win_rate": low,
    }
