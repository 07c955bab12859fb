"""Plays out the rest of a hall's draw, many times at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worker.core.pricing.hall import Hall, Race

# Work is counted in cells read. One answer may take this much.
MAX_WORK = 100_000_000_000

_SHUFFLE_WORK = 150  # for each ball
_BATCH_BYTES = 1 << 18  # small enough that a batch's arrays stay in the processor's cache

Indices = NDArray[np.intp]


class Wins(NamedTuple):
    """An entry for each card that took some of a prize in each playout."""

    cards: Indices
    playouts: Indices
    amounts: NDArray[np.float64]


class Simulator:
    """Simulates a hall's races. Each must be undecided, with some card still able to win it."""

    def __init__(self, hall: Hall, races: Sequence[Race]) -> None:
        self._draws = hall.draws_left
        self._places = {ball: place for place, ball in enumerate(hall.undrawn)}
        self._races = [
            (float(race.prize), np.array(list(race.needs)), self._cells(race)) for race in races
        ]
        self.batch = min(max(_BATCH_BYTES // len(hall.cards), 256), 8192)
        self.work = _SHUFFLE_WORK * len(self._places) + sum(race[2].size for race in self._races)
        """The work of one playout, in the units of MAX_WORK."""

    def play(self, random: np.random.Generator, count: int, first: Sequence[int] = ()) -> Wins:
        """Runs `count` playouts, each of which begins with the balls `first`."""
        calls = self._calls(random, count, first)
        parts = []
        for prize, cards, cells in self._races:
            filled = _filled(calls, cells[0])
            for pattern in cells[1:]:
                np.minimum(filled, _filled(calls, pattern), out=filled)
            won_at = np.minimum(filled.min(axis=0), self._draws)
            winners, playouts = np.divmod(np.flatnonzero(filled == won_at), count)
            parts.append((cards[winners], playouts, prize / np.bincount(playouts)[playouts]))
        return Wins(*map(np.concatenate, zip(*parts, strict=True)))

    def _calls(
        self, random: np.random.Generator, count: int, first: Sequence[int]
    ) -> NDArray[np.uint8]:
        """Draws each ball's call in each playout. An extra row of zeros pads short patterns."""
        balls = len(self._places)
        calls = np.zeros((balls + 1, count), np.uint8)
        fixed = [self._places[ball] for ball in first]
        calls[fixed] = np.arange(1, len(fixed) + 1)[:, None]
        later = np.tile(np.arange(len(fixed) + 1, balls + 1), (count, 1))
        calls[np.delete(np.arange(balls), fixed)] = random.permuted(later, axis=1, out=later).T
        return calls

    def _cells(self, race: Race) -> Indices:
        """Returns the row of `_calls` for each cell, indexed by pattern, cell and card.

        A card with fewer patterns than the others repeats its first.
        """
        most = max(map(len, race.needs.values()))
        width = max(len(pattern) for own in race.needs.values() for pattern in own)
        blank = [len(self._places)]
        cells = [
            [
                [self._places[ball] for ball in pattern] + blank * (width - len(pattern))
                for pattern in own + own[:1] * (most - len(own))
            ]
            for own in race.needs.values()
        ]
        return np.array(cells).transpose(1, 2, 0).copy()


def _filled(calls: NDArray[np.uint8], pattern: Indices) -> NDArray[np.uint8]:
    filled: NDArray[np.uint8] = calls.take(pattern[0], axis=0)
    for cell in pattern[1:]:
        np.maximum(filled, calls.take(cell, axis=0), out=filled)
    return filled
