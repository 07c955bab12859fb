"""What every kind of game provides. No other package asks which kind a game is."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple, Protocol, runtime_checkable

from worker.core.fair.batch import RoundSeeds, draw_batch
from worker.core.fair.draw import Pool, Scheme, draw
from worker.core.games.odds import Table
from worker.core.games.outcome import Outcome
from worker.core.games.shapes import Cells

Picks = tuple[int, ...] | None
"""A bet's choice: distinct numbers in ascending order, or None where there is nothing to choose."""


class Round(NamedTuple):
    outcome: Outcome
    pay100: int


@runtime_checkable
class Game(Protocol):
    """A game at fixed odds. Each kind subclasses this, and implements the methods with no body."""

    id: str
    kind: str
    scheme: Scheme
    balls: int
    draws: int
    pools: tuple[Pool, ...]
    """What a round draws, in order. The last pool is the balls."""
    takes_picks: bool
    pays_by_count: bool
    """Whether only the number of marks matters, and not which they are."""
    definition: str
    fingerprint: str
    named_lines: Mapping[str, Cells] = MappingProxyType({})
    """The sets of a card's cells that count, in the order of their numbers. Keno has none."""
    pictures: Sequence[str] = ()
    """Those sets as a game file draws them, if they are a pattern's."""

    def __hash__(self) -> int:
        """Hashes by identity, so that figures can be cached for a game."""
        return object.__hash__(self)

    def play(self, seeds: RoundSeeds, picks: Picks) -> Round:
        """Derives one round by the reference draw, so it also serves as a check on the kernel."""
        outcome = self.outcome(draw(*seeds, self.pools, self.scheme), picks)
        return Round(outcome, self.table_for(picks).pay100[outcome.count])

    def play_all(
        self, seeds: Sequence[RoundSeeds], picks: Sequence[Picks]
    ) -> tuple[list[Outcome], list[int]]:
        """Derives many rounds by the kernel. Returns their outcomes and their multipliers."""
        return self.score_all(self.draw_all(seeds), picks)

    def draw_all(self, seeds: Sequence[RoundSeeds]) -> bytes:
        """The first half of `play_all`: the rounds' numbers. The kernel releases the GIL."""
        return draw_batch(seeds, self.pools, self.scheme)

    def score_all(self, numbers: bytes, picks: Sequence[Picks]) -> tuple[list[Outcome], list[int]]:
        """The second half of `play_all`."""
        outcomes = self.outcomes(numbers, picks)
        pays = [table.pay100 for table in map(self.table_for, picks)]
        return outcomes, [pay100[o.count] for pay100, o in zip(pays, outcomes, strict=True)]

    def table_for(self, picks: Picks) -> Table:
        """The table that a bet with these picks is paid by."""
        return self.table(len(picks) if picks else None)

    def check_picks(self, picks: Picks) -> str | None:
        """Says why these picks cannot be played, or returns None if they can."""

    def outcome(self, numbers: bytes, picks: Picks = None) -> Outcome:
        """Works out a round's outcome from the numbers that were drawn from `pools`."""

    def outcomes(self, numbers: bytes, picks: Sequence[Picks] | None = None) -> list[Outcome]:
        """Works out the outcomes of many rounds, whose numbers follow one another."""

    def table(self, spots: int | None = None) -> Table:
        """The paytable and exact odds for so many picks."""

    def tables(self) -> list[Table]:
        """Every table, by ascending spots."""

    def mark_chances(self) -> tuple[Fraction, ...]:
        """The chance of each number of marks on a dealt card. Empty if no card is dealt."""

    def whole_card(self, numbers: Sequence[int]) -> list[int]:
        """Puts in any cell that people leave out when they write a card down."""

    def check_card(self, card: Sequence[int]) -> str | None:
        """Says why no round can have this card, or returns None."""

    def card_value(self, card: Sequence[int], drawn: Sequence[int]) -> Fraction:
        """The card's mean payout per unit staked, once these balls have been drawn."""
