"""A bingo hall's rules: cards share one run of balls, and race for each stage's share of sales."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from worker.core.fair.batch import RoundSeeds, draw_batch
from worker.core.fair.draw import Scheme
from worker.core.games.canonical import fingerprint_of, hundredths
from worker.core.games.patterns import Pattern, pattern_line, picture_of
from worker.core.games.shapes import Cards, Shape
from worker.core.games.strips import STRIP, STRIP_POOLS, lay_out_strips

WHOLE = 10_000  # shares are in hundredths of a percent

_DEALT_AT_ONCE = 5000  # laying a card out takes ten times the memory that it then needs

Hand = tuple[str, int, int]
"""A ticket's key, its first card's number, and how many cards it has."""


class ShownStage(TypedDict):
    """`share` is a percentage of sales. `guaranteed_minor` is the least prize, by currency.
    A stage has `lines`, or the pictures of a `pattern`, with `/` between their rows.
    """

    name: str
    lines: int | None
    pattern: NotRequired[list[str]]
    within_calls: NotRequired[int]
    share: float
    guaranteed_minor: dict[str, str]


class ShownJackpot(TypedDict):
    """`share` is a percentage of sales. `seed_minor` is the least pot, by currency."""

    pot: str
    share: float
    within_calls: int
    seed_minor: dict[str, str]


class Stage(NamedTuple):
    """It is won by the first cards to complete `needed` of the `sets`."""

    name: str
    sets: Pattern
    needed: int
    is_drawn: bool
    """Whether the sets are a pattern's, and not the card's lines."""
    share: int
    guaranteed_minor: Mapping[str, int]
    """The minimum prize, by currency."""
    within_calls: int | None = None

    def shown(self, shape: Shape) -> ShownStage:
        shown = ShownStage(
            name=self.name,
            lines=None if self.is_drawn else self.needed,
            share=self.share / 100,
            guaranteed_minor=_as_text(self.guaranteed_minor),
        )
        if self.is_drawn:
            shown["pattern"] = [picture_of(cells, shape) for cells in self.sets]
        if self.within_calls:
            shown["within_calls"] = self.within_calls
        return shown


class Jackpot(NamedTuple):
    pot: str
    """The pot's name: the game's id, unless it carries on another game's pot."""
    share: int
    within_calls: int
    seed_minor: Mapping[str, int]

    def shown(self) -> ShownJackpot:
        return ShownJackpot(
            pot=self.pot,
            share=self.share / 100,
            within_calls=self.within_calls,
            seed_minor=_as_text(self.seed_minor),
        )


class Hall:
    kind = "hall"

    def __init__(
        self,
        id: str,
        shape: Shape,
        min_players: int,
        stages: Sequence[Stage],
        strips: bool = False,
        jackpot: Jackpot | None = None,
    ) -> None:
        self.id = id
        self.shape = shape
        self.balls = shape.balls
        self.min_players = min_players
        self.stages = tuple(stages)
        self.strips = strips
        self.jackpot = jackpot
        self.definition = self._definition()
        self.fingerprint = fingerprint_of(self.definition)

    def deal(self, seed: str, hands: Sequence[Hand]) -> Cards:
        """Derives the tickets' cards, one after another."""
        step = STRIP if self.strips else 1
        seeds = [(seed, key, n) for key, at, count in hands for n in range(at, at + count, step)]
        starts = range(0, len(seeds) or 1, _DEALT_AT_ONCE)
        cards = np.concatenate([self._lay_out(seeds[at : at + _DEALT_AT_ONCE]) for at in starts])
        if not self.strips:
            return cards
        taken = [min(STRIP, count - n) for _, _, count in hands for n in range(0, count, STRIP)]
        kept: Cards = cards[(np.arange(STRIP) < np.array(taken, int)[:, None]).ravel()]
        return kept

    def _lay_out(self, seeds: Sequence[RoundSeeds]) -> Cards:
        pools = STRIP_POOLS if self.strips else self.shape.pools
        drawn = np.frombuffer(draw_batch(seeds, pools, Scheme.STAKE), np.uint8)
        numbers = drawn.reshape(len(seeds), sum(pool.take for pool in pools))
        return lay_out_strips(numbers) if self.strips else self.shape.lay_out(numbers)

    def winners(self, cards: Cards, balls: Sequence[int]) -> list[tuple[int, list[int]]]:
        """Finds the call that ends each stage, counted from 1, and the cards that win on it.

        A stage that nobody wins within its calls ends with the last of them.
        """
        call_of = np.zeros(self.balls + 1, np.uint8)  # the free cell, 0, is marked from the start
        call_of[list(balls)] = np.arange(1, self.balls + 1)
        marked_at = np.ascontiguousarray(call_of[cards].T)
        completed = {
            sets: np.sort([marked_at[list(cells)].max(axis=0) for cells in sets], axis=0)
            for sets in {stage.sets for stage in self.stages}
        }
        results = []
        for stage in self.stages:
            calls = completed[stage.sets][stage.needed - 1]
            call = min(int(calls.min()), stage.within_calls or self.balls)
            results.append((call, np.flatnonzero(calls == call).tolist()))
        return results

    def shares_minor(self, sales_minor: int) -> list[int]:
        """Works out each stage's share of the sales.

        Only the running total is rounded down, so less than one minor unit is lost in all.
        """
        amounts, shares, given = [], 0, 0
        for stage in self.stages:
            shares += stage.share
            amounts.append(sales_minor * shares // WHOLE - given)
            given += amounts[-1]
        return amounts

    def prizes(self, sales_minor: int, currency: str) -> list[int]:
        """What each stage pays if it is won."""
        shares = zip(self.stages, self.shares_minor(sales_minor), strict=True)
        return [max(share, stage.guaranteed_minor.get(currency, 0)) for stage, share in shares]

    def _definition(self) -> str:
        """The rules in one spelling. Ledgers store this text, so its form can never change."""
        lines = [f'id = "{self.id}"', 'kind = "hall"', f"balls = {self.balls}"]
        lines.append(f"min_players = {self.min_players}")
        if self.strips:
            lines.append("strips = true")
        for stage in self.stages:
            lines += ["", "[[stages]]", f'name = "{stage.name}"']
            drawn = stage.is_drawn and pattern_line(stage.sets, self.shape)
            lines.append(drawn or f"lines = {stage.needed}")
            if stage.within_calls:
                lines.append(f"within_calls = {stage.within_calls}")
            lines.append(f"share = {hundredths(stage.share)}")
            lines += _by_currency("guaranteed_minor", stage.guaranteed_minor)
        if jackpot := self.jackpot:
            lines += ["", "[jackpot]", f'pot = "{jackpot.pot}"']
            lines.append(f"within_calls = {jackpot.within_calls}")
            lines.append(f"share = {hundredths(jackpot.share)}")
            lines += _by_currency("seed_minor", jackpot.seed_minor)
        return "\n".join(lines) + "\n"


def _by_currency(key: str, amounts: Mapping[str, int]) -> list[str]:
    return [f"{key}.{currency} = {amount}" for currency, amount in sorted(amounts.items())]


def _as_text(amounts: Mapping[str, int]) -> dict[str, str]:
    return {currency: str(amount) for currency, amount in sorted(amounts.items())}
