"""The next few balls of a draw, under the conditions that a question sets on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from worker.core.games.odds import all_called, hits_chance
from worker.core.pricing.balls import PricingError


@dataclass(frozen=True)
class Question:
    ahead: int
    marks: frozenset[int] = frozenset()
    """Given that these numbers are among the balls."""
    gains: int | None = None
    """Given that the balls mark exactly so many of the card's or the set's numbers."""


class Horizon:
    """The ways in which the next balls can meet a question's conditions, for a card's `numbers`."""

    def __init__(
        self, question: Question, numbers: frozenset[int], undrawn: Sequence[int], draws_left: int
    ) -> None:
        self.ahead, self.marks, self.gains = question.ahead, question.marks, question.gains
        if not draws_left:
            raise PricingError("the game is already over, so there is no ball to look ahead to")
        if not 1 <= self.ahead <= draws_left:
            raise PricingError(f"look from 1 to {draws_left} balls ahead: no more will be drawn")
        self.unmarked = numbers.intersection(undrawn)
        if strays := self.marks - self.unmarked:
            raise PricingError(f"{min(strays)} cannot be gained: it is drawn, or not on the card")
        self.optional = sorted(self.unmarked - self.marks)
        self.others = sorted(set(undrawn) - self.unmarked)
        self.chance = all_called(len(self.marks), self.ahead, len(undrawn))
        if self.chance and self.gains is not None:
            self.chance *= self._extra_chance(self.gains - len(self.marks))
        if not self.chance:
            raise PricingError(f"those marks cannot be gained in {self.ahead} balls")

    def extra_marks(self) -> dict[int, Fraction]:
        """The chance of each count of marks beyond the stated ones, given the conditions."""
        if self.gains is not None:
            return {self.gains - len(self.marks): Fraction(1)}
        chances = {count: self._extra_chance(count) for count in range(len(self.optional) + 1)}
        return {count: chance for count, chance in chances.items() if chance}

    def allows(self, balls: Sequence[int]) -> bool:
        gained = self.unmarked.intersection(balls)
        return self.marks <= gained and self.gains in (None, len(gained))

    def sample(self, random: np.random.Generator) -> list[int]:
        """Draws the next balls at random, given the conditions.

        They are built to meet the conditions, so a rare one costs no more than a common one.
        """

        def some(numbers: list[int], count: int) -> list[int]:
            return [numbers[place] for place in random.permutation(len(numbers))[:count]]

        balls = sorted(self.marks)
        if self.gains is None:
            balls += some(self.optional + self.others, self.ahead - len(balls))
        else:
            balls += some(self.optional, self.gains - len(balls))
            balls += some(self.others, self.ahead - self.gains)
        return some(balls, self.ahead)

    def _extra_chance(self, count: int) -> Fraction:
        balls = len(self.optional) + len(self.others)
        return hits_chance(count, len(self.optional), self.ahead - len(self.marks), balls)
