"""How large a stake is among the earlier stakes of its own game and currency."""

import numpy as np

from worker.core.drift.arrays import Floats, Indices
from worker.core.drift.states import State, load, store

# Nine levels of equal width, with the top hundredth split off as a tenth: the high rollers.
SCORES = np.array([-1, -0.75, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1, 1])
LEVELS = len(SCORES)

_EDGES = np.array([*np.arange(1, 9) / 9, 0.99])
_BUCKETS_PER_DOUBLING = 6
_BUCKETS = 100 * _BUCKETS_PER_DOUBLING
_MOST_ROUNDS_TO_REFRESH = 2048
_KEPT_AT_REFRESH = 0.99


def rank_levels(state: State, key: str, log2_stakes: Floats) -> Indices:
    """Gives each stake a level, from its rank among earlier stakes.

    Ranks are refreshed at fixed counts of rounds, so they never depend on later stakes. Those would
    give results away: a player who doubles after a loss announces the loss.
    """
    values = load(state, key, 2 + 2 * _BUCKETS)
    seen = int(values[1])
    known, pending = values[2:].reshape(2, _BUCKETS)
    buckets = np.minimum((log2_stakes * _BUCKETS_PER_DOUBLING).astype(np.int64), _BUCKETS - 1)
    levels = np.empty_like(buckets)
    at = 0
    while at < len(buckets):
        step = min(max(16, 1 << seen.bit_length()), _MOST_ROUNDS_TO_REFRESH)
        part = buckets[at : at + step - seen % step]
        total = known.sum()
        ranks = (np.cumsum(known) - known / 2) / total if total else np.full(_BUCKETS, 0.5)
        levels[at : at + len(part)] = np.searchsorted(_EDGES, ranks)[part]
        pending += np.bincount(part, minlength=_BUCKETS)
        at += len(part)
        seen += len(part)
        if seen % step == 0:
            known[:] = known * _KEPT_AT_REFRESH + pending
            pending[:] = 0
    values[1] = seen
    store(state, key, values)
    return levels
