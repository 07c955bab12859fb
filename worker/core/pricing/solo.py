"""One bingo card or keno ticket against a paytable, valued exactly per unit staked."""

from collections.abc import Sequence
from fractions import Fraction

from worker.core.games.catalog import Game
from worker.core.games.shapes import FREE
from worker.core.pricing.balls import PricingError, check_drawn


class Solo:
    """A solo bet in mid-draw. `card` is bingo's 25 cells row by row, or keno's picks."""

    def __init__(self, game: Game, card: Sequence[int], drawn: Sequence[int]) -> None:
        self.game, self.card, self.drawn = game, tuple(card), tuple(drawn)
        self.board = range(1, game.balls + 1)
        self.numbers = frozenset(card) - {FREE}
        if problem := game.check_card(card):
            raise PricingError(problem)
        check_drawn(self.drawn, self.board, game.draws)

    def value(self) -> Fraction:
        return self.value_after(self.drawn)

    def path(self) -> list[Fraction]:
        """The value before the first ball, and after each."""
        return [self.value_after(self.drawn[:count]) for count in range(len(self.drawn) + 1)]

    def value_after(self, drawn: Sequence[int]) -> Fraction:
        return self.game.card_value(self.card, drawn)
