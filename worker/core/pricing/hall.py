"""A hall: cards that share one draw, and race for a Line prize and a Bingo prize."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import inf

from worker.core.pricing.balls import PricingError, check_drawn

MAX_BALLS = 255  # the simulation keeps a ball's call in one byte
MAX_CARDS = 10_000
MAX_CELLS = 1_000_000

Patterns = tuple[frozenset[int], ...]


@dataclass(frozen=True)
class Card:
    id: str
    lines: Patterns
    holder: str | None = None

    @cached_property
    def numbers(self) -> frozenset[int]:
        return frozenset().union(*self.lines)


@dataclass(frozen=True)
class Race:
    """One prize. Either it has `winners`, or each card `needs` any one of some sets of balls."""

    prize: Fraction
    winners: tuple[int, ...]
    needs: dict[int, Patterns]


@dataclass(frozen=True)
class Hall:
    """A hall's cards, its prizes and the balls drawn so far.

    Cards are referred to by their index in `cards`. A prize not won within `draws` is unclaimed.
    """

    board: range
    draws: int
    cards: tuple[Card, ...]
    line: Fraction
    bingo: Fraction
    drawn: tuple[int, ...] = ()

    @property
    def pot(self) -> Fraction:
        return self.line + self.bingo

    @property
    def draws_left(self) -> int:
        return self.draws - len(self.drawn)

    @cached_property
    def undrawn(self) -> list[int]:
        return sorted(set(self.board).difference(self.drawn))

    @cached_property
    def races(self) -> list[Race]:
        """The races for Line and for Bingo, without one whose prize is zero."""
        prizes = (self.line, self._lines()), (self.bingo, self._houses())
        return [self._race(prize, patterns) for prize, patterns in prizes if prize]

    def after(self, drawn: Sequence[int]) -> "Hall":
        return replace(self, drawn=tuple(drawn))

    def line_winners(self) -> tuple[int, ...]:
        return self._first(self._lines())[1]

    def check(self) -> None:
        check_count(len(self.cards))
        lines = [line for card in self.cards for line in card.lines]
        per_card = max(len(card.lines) for card in self.cards) * max(map(len, lines))
        per_card += max(len(card.numbers) for card in self.cards)
        if per_card * len(self.cards) > MAX_CELLS:
            raise PricingError(
                f"the cards come to {per_card * len(self.cards):,} cells, and the limit is "
                f"{MAX_CELLS:,}; use fewer or smaller cards"
            )
        ((id, uses),) = Counter(card.id for card in self.cards).most_common(1)
        if uses > 1:
            raise PricingError(f"{uses} cards have the id {id!r}; give each its own")
        if not 1 <= self.draws <= len(self.board):
            raise PricingError(f"draws must be from 1 to {len(self.board)}")
        if min(self.line, self.bingo) < 0 or not self.pot:
            raise PricingError("no prize may be negative, and one must be above zero")
        check_drawn(self.drawn, self.board, self.draws)

    def ending(self) -> tuple[int, tuple[int, ...]] | None:
        """Returns how many balls the game took and who won Bingo, or None if it is not over."""
        call, winners = self._first(self._houses())
        return (call, winners) if winners or not self.draws_left else None

    def _lines(self) -> list[Patterns]:
        return [card.lines for card in self.cards]

    def _houses(self) -> list[Patterns]:
        return [(card.numbers,) for card in self.cards]

    def _first(self, patterns: list[Patterns]) -> tuple[int, tuple[int, ...]]:
        calls = {ball: call for call, ball in enumerate(self.drawn, 1)}
        called = frozenset(calls)
        filled = [
            min((max(calls[n] for n in each) for each in own if each <= called), default=inf)
            for own in patterns
        ]
        if (first := min(filled)) == inf:
            return len(self.drawn), ()
        return int(first), tuple(card for card, call in enumerate(filled) if call == first)

    def _race(self, prize: Fraction, patterns: list[Patterns]) -> Race:
        if winners := self._first(patterns)[1]:
            return Race(prize, winners, {})
        called, needs = frozenset(self.drawn), {}
        for card, own in enumerate(patterns):
            wanted = (each - called for each in own)
            if in_reach := tuple(each for each in wanted if len(each) <= self.draws_left):
                needs[card] = in_reach
        return Race(prize, (), needs)


def check_count(cards: int) -> None:
    if not 1 <= cards <= MAX_CARDS:
        raise PricingError(f"a hall takes from 1 card to the limit of {MAX_CARDS:,}, not {cards:,}")
