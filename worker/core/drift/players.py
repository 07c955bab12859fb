"""Every player's accounts, advanced together.

A player's fault is a large one, so an account keeps only its best deposit (Page's CUSUM). That
holds no more than `budget` allows, and needs only running sums and minima over the whole batch.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from worker.core.drift import budget, faults
from worker.core.drift.accounts import Ring
from worker.core.drift.arrays import Floats, Indices, grouped
from worker.core.drift.states import ALMOST, DOUBLE, RUNG, State

# A player's value: the ratio, the rounds seen, the usual stake's logarithm, then the accounts.
_HEAD = 3
_KEPT = 7 / 8
_MEMORY = 256  # rounds, after which _KEPT has left nothing that a double can hold
_RAISED = math.log2(1.02)
_MUCH_RAISED = math.log2(3)


class Seats(NamedTuple):
    """Who played the rounds that name a player."""

    keys: list[str]
    rounds: Indices
    key_index: Indices


def advance(
    state: State,
    seats: Seats,
    log2_stakes: Floats,
    scores: Floats,
    rows: Indices,
    summaries: Sequence[str],
    per_round: float = budget.PER_ROUND,
) -> Iterator[tuple[str, Ring]]:
    if not seats.keys:
        return
    order = grouped(seats.key_index)
    rounds, player = seats.rounds[order], seats.key_index[order]
    counts = np.bincount(player)
    lasts = np.cumsum(counts) - 1
    firsts = lasts - counts + 1

    size = DOUBLE.itemsize * (_HEAD + len(summaries))
    stored = [state.get(key, b"") for key in seats.keys]
    joined = b"".join([v if len(v) == size else v[:8].ljust(size, b"\0") for v in stored])
    values = np.frombuffer(joined, DOUBLE).reshape(len(stored), -1).copy()
    latched = values[:, 0] == 1

    stakes = log2_stakes[rounds]
    usual_at_first = np.where(values[:, 1] > 0, values[:, 2], stakes[firsts])
    usual = _usual(stakes, usual_at_first, firsts, counts)
    levels = (stakes > usual + _RAISED).astype(np.int64) + (stakes > usual + _MUCH_RAISED)
    by_fault = np.ascontiguousarray(scores.reshape(-1, len(summaries)).T)
    steps = by_fault.take(rows[rounds] * scores.shape[1] + levels, axis=1)
    held = _best_deposits(steps, values[:, _HEAD:].T, firsts, player)

    threshold = math.log(len(summaries) / (per_round * budget.PLAYER))
    crossed = np.flatnonzero(held.max(axis=0) >= threshold)
    ringers, earliest = np.unique(player[crossed], return_index=True)
    for who, at in zip(ringers.tolist(), crossed[earliest].tolist(), strict=True):
        if not latched[who]:
            latched[who] = True
            fault = int(held[:, at].argmax())
            evidence = {
                "summary": f"{summaries[fault]}.",
                "rounds_watched": int(values[who, 1] + at - firsts[who] + 1),
                "log10_likelihood_ratio": round(float(held[fault, at]) / math.log(10), 2),
                "times_usual_stake": round(2 ** float(stakes[at] - usual[at]), 2),
            }
            if levels[at] == faults.NOT_RAISED:
                del evidence["times_usual_stake"]
            yield seats.keys[who], Ring(int(rounds[at]), evidence)

    values[:, 1] += counts
    values[:, 2] = _KEPT * usual[lasts] + (1 - _KEPT) * stakes[lasts]
    values[:, _HEAD:] = np.maximum(held[:, lasts].T, 0)
    values[:, 0] = np.minimum(values[:, _HEAD:].max(axis=1) / threshold, ALMOST)
    state.update(zip(seats.keys, values.view(f"V{size}").ravel().tolist(), strict=True))
    state.update((seats.keys[who], RUNG) for who in np.flatnonzero(latched))


def _usual(stakes: Floats, at_first: Floats, firsts: Indices, counts: Indices) -> Floats:
    """The player's usual stake before each round: an exponential moving average of earlier ones."""
    usual = (1 - _KEPT) * np.roll(stakes, 1)
    usual[firsts] = at_first
    earlier = np.arange(len(stakes)) - np.repeat(firsts, counts)
    reach = 1
    while reach < min(counts.max(), _MEMORY):
        usual[reach:] += _KEPT**reach * usual[:-reach] * (earlier[reach:] >= reach)
        reach *= 2
    return usual


def _best_deposits(steps: Floats, carried: Floats, firsts: Indices, player: Indices) -> Floats:
    """After each round, the highest sum of that player's steps that ends with it."""
    after = np.cumsum(steps, axis=1)
    before = after - steps
    before[:, firsts] -= carried
    # Each player starts at the lowest point of the one before, so one running minimum serves all.
    lowest = np.minimum.reduceat(before, firsts, axis=1)
    drops = np.zeros_like(lowest)
    drops[:, 1:] = np.cumsum(before[:, firsts[1:]] - lowest[:, :-1], axis=1)
    shift = drops.take(player, axis=1)
    before -= shift
    after -= shift
    after -= np.minimum.accumulate(before, axis=1, out=before)
    return after
