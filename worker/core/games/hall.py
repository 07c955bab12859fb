"""A bingo hall's rules: cards share one run of balls, and race for each stage's share of sales."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from worker.core.fair.batch import RoundSeeds, draw_batch
from worker.core.fair.draw import Pool, Scheme
from worker.core.games import bingo
from worker.core.games.canonical import fingerprint_of

Cards = NDArray[np.uint8]
"""A row for each card, with its cells row by row."""

ROW = 5
WHOLE = 10_000  # shares are in hundredths of a percent

_DEALT_AT_ONCE = 10_000  # laying a card out takes ten times the memory that it then needs
_COLUMNS_90 = 9
_POOLS_90 = (
    *(Pool(0, _COLUMNS_90, ROW), Pool(0, _COLUMNS_90, ROW), Pool(0, _COLUMNS_90, _COLUMNS_90)),
    *(Pool(1, 9, 3), *(Pool(first, 10, 3) for first in range(10, 80, 10)), Pool(80, 11, 3)),
)
LINES = {75: bingo.LINES, 90: tuple(tuple(range(at, at + ROW)) for at in (0, ROW, 2 * ROW))}
"""By the number of balls, each line's cells."""


class ShownStage(TypedDict):
    """`share` is a percentage of sales. `guaranteed_minor` is the least prize, by currency."""

    name: str
    lines: int
    share: float
    guaranteed_minor: dict[str, str]


class Stage(NamedTuple):
    name: str
    lines: int
    """A card wins the stage by being the first with this many lines."""
    share: int
    guaranteed_minor: Mapping[str, int]
    """The minimum prize, by currency."""

    def shown(self) -> ShownStage:
        least = {currency: str(prize) for currency, prize in sorted(self.guaranteed_minor.items())}
        return ShownStage(
            name=self.name, lines=self.lines, share=self.share / 100, guaranteed_minor=least
        )


class Hall:
    kind = "hall"

    def __init__(self, id: str, balls: int, min_players: int, stages: Sequence[Stage]) -> None:
        self.id = id
        self.balls = balls
        self.min_players = min_players
        self.stages = tuple(stages)
        self.lines = LINES[balls]
        self.rtp = Fraction(sum(stage.share for stage in stages), WHOLE)
        """The share of sales that is paid out, not counting guaranteed prizes."""
        self.definition = self._definition()
        self.fingerprint = fingerprint_of(self.definition)

    def deal(self, seeds: Sequence[RoundSeeds]) -> Cards:
        """Derives a card from each of the seeds."""
        if len(seeds) > _DEALT_AT_ONCE:
            starts = range(0, len(seeds), _DEALT_AT_ONCE)
            return np.concatenate([self.deal(seeds[at : at + _DEALT_AT_ONCE]) for at in starts])
        pools = _POOLS_90 if self.balls == 90 else bingo.CARD_POOLS
        drawn = np.frombuffer(draw_batch(seeds, pools, Scheme.STAKE), np.uint8)
        numbers = drawn.reshape(len(seeds), sum(pool.take for pool in pools))
        return _tickets_90(numbers) if self.balls == 90 else bingo.cards_of(numbers)

    def winners(self, cards: Cards, balls: Sequence[int]) -> list[tuple[int, list[int]]]:
        """Finds each stage's winning call, counted from 1, and the cards that win on that call."""
        call_of = np.zeros(self.balls + 1, np.uint8)  # the free cell, 0, is marked from the start
        call_of[list(balls)] = np.arange(1, self.balls + 1)
        completed = np.sort(call_of[cards][:, self.lines].max(axis=2), axis=1)
        calls = (completed[:, stage.lines - 1] for stage in self.stages)
        return [(int(each.min()), np.flatnonzero(each == each.min()).tolist()) for each in calls]

    def prizes(self, sales_minor: int, currency: str) -> list[int]:
        """Works out each stage's prize.

        Only the running total is rounded down, so less than one minor unit is lost in all.
        """
        prizes, shares, given = [], 0, 0
        for stage in self.stages:
            shares += stage.share
            prize = sales_minor * shares // WHOLE - given
            given += prize
            prizes.append(max(prize, stage.guaranteed_minor.get(currency, 0)))
        return prizes

    def _definition(self) -> str:
        """The rules in one spelling. Ledgers store this text, so its form can never change."""
        lines = [f'id = "{self.id}"', 'kind = "hall"', f"balls = {self.balls}"]
        lines.append(f"min_players = {self.min_players}")
        for stage in self.stages:
            lines += ["", "[[stages]]", f'name = "{stage.name}"', f"lines = {stage.lines}"]
            lines.append(f"share = {stage.share // 100}.{stage.share % 100:02}")
            guarantees = sorted(stage.guaranteed_minor.items())
            lines += [f"guaranteed_minor.{currency} = {least}" for currency, least in guarantees]
        return "\n".join(lines) + "\n"


def _tickets_90(numbers: Cards) -> Cards:
    """Lays out 90-ball cards from the drawn numbers.

    A card has three rows of five numbers, in nine columns by tens. No column is empty, and each
    ascends.
    """
    count = len(numbers)
    first, second, order, columns = np.split(numbers, [ROW, 2 * ROW, 2 * ROW + _COLUMNS_90], axis=1)
    filled = np.zeros((count, 3, _COLUMNS_90), bool)
    np.put_along_axis(filled[:, 0], first, True, axis=1)
    np.put_along_axis(filled[:, 1], second, True, axis=1)
    # The third row takes every column that is still empty, and then others in the order drawn.
    is_used = np.take_along_axis(filled.any(axis=1), order, axis=1)
    third = np.take_along_axis(order, np.argsort(is_used, axis=1, kind="stable")[:, :ROW], axis=1)
    np.put_along_axis(filled[:, 2], third, True, axis=1)

    # A column keeps as many of its three numbers as it has cells, and has the lowest on top.
    drawn = columns.reshape(count, _COLUMNS_90, 3).transpose(0, 2, 1)
    is_kept = np.arange(3)[:, None] < filled.sum(axis=1, keepdims=True)
    ascending = np.sort(np.where(is_kept, drawn, np.uint8(255)), axis=1)
    grid = np.take_along_axis(ascending, filled.cumsum(axis=1, dtype=np.int8) - 1, axis=1)
    cards: Cards = grid[filled].reshape(count, 3 * ROW)
    return cards
