"""Keno on any board, paid by how many of the player's picks are drawn."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import comb
from typing import Literal

from worker.fair.draw import Pool
from worker.games.canonical import definition_text, fingerprint_of
from worker.games.odds import Table
from worker.games.outcome import Outcome

MAX_BALLS = 255  # the draw gives each number one byte
MAX_SPOTS = 20


class Keno:
    """`pays` maps a number of picks, its spots, to a multiplier in hundredths for each hit count.

    A count left out pays nothing.
    """

    kind: Literal["keno"] = "keno"

    def __init__(
        self, id: str, balls: int, draws: int, pays: Mapping[int, Mapping[int, int]]
    ) -> None:
        if not 1 <= draws <= balls <= MAX_BALLS:
            raise ValueError(f"{id}: cannot draw {draws} of {balls} balls")
        if not pays or not all(1 <= spots <= min(balls, MAX_SPOTS) for spots in pays):
            raise ValueError(f"{id}: pays must list spots from 1 to {min(balls, MAX_SPOTS)}")
        if not all(0 <= n <= spots and pays[spots][n] >= 0 for spots in pays for n in pays[spots]):
            raise ValueError(f"{id}: a table pays an impossible count or a negative multiplier")
        self.id = id
        self.balls = balls
        self.draws = draws
        self.pools: tuple[Pool, ...] = (Pool(1, balls, draws),)
        self._tables = {spots: self._priced(spots, pays[spots]) for spots in sorted(pays)}
        sections = {
            f"pays.{spots}": {hits: pay100 for hits, pay100 in pays[spots].items() if pay100}
            for spots in self._tables
        }
        self.definition = definition_text(id, self.kind, {"balls": balls, "draws": draws}, sections)
        self.fingerprint = fingerprint_of(self.definition)

    def check_picks(self, picks: tuple[int, ...] | None) -> str | None:
        """Why these sorted, distinct picks cannot be played, or None if they can."""
        if not picks:
            return f"picks is missing: {self.id} needs a list of numbers from 1 to {self.balls}"
        if picks[0] < 1 or picks[-1] > self.balls:
            stray = picks[0] if picks[0] < 1 else picks[-1]
            return f"picks holds {stray}, which is off the board; choose from 1 to {self.balls}"
        if len(picks) not in self._tables:
            return (
                f"picks has a length of {len(picks)}, for which {self.id} has no table; "
                f"the length must be {self._spot_choices()}"
            )
        return None

    def outcome(self, numbers: bytes, picks: tuple[int, ...] | None = None) -> Outcome:
        """Read the numbers that `draw` gave for `pools`."""
        if picks is None:
            raise ValueError(f"a round of {self.id} needs picks")
        return Outcome(balls=list(numbers), hits=sorted(filter(numbers.__contains__, picks)))

    def outcomes(
        self, numbers: bytes, picks: Sequence[tuple[int, ...] | None] | None = None
    ) -> list[Outcome]:
        """The same for many rounds, one after another, each with its own picks."""
        draws, outcome = self.draws, self.outcome
        rounds = zip(range(0, len(numbers), draws), picks or (), strict=True)
        return [outcome(numbers[at : at + draws], picked) for at, picked in rounds]

    def pay100(self, outcome: Outcome, spots: int | None = None) -> int:
        return self.table(spots).pay100[outcome.count]

    def table(self, spots: int | None = None) -> Table:
        """The exact odds of a ticket with so many picks."""
        if spots is None or spots not in self._tables:
            raise ValueError(f"{self.id} has no table for {spots} spots")
        return self._tables[spots]

    def tables(self) -> list[Table]:
        """By ascending spots."""
        return list(self._tables.values())

    def _priced(self, spots: int, pays: Mapping[int, int]) -> Table:
        counts = range(spots + 1)
        undrawn, tickets = self.balls - self.draws, comb(self.balls, spots)
        chances = (
            Fraction(comb(self.draws, n) * comb(undrawn, spots - n), tickets) for n in counts
        )
        return Table(spots, tuple(chances), tuple(pays.get(hits, 0) for hits in counts))

    def _spot_choices(self) -> str:
        *fewer, most = self._tables
        if len(fewer) > 1 and most - fewer[0] == len(fewer):
            return f"from {fewer[0]} to {most}"
        return f"{', '.join(map(str, fewer))} or {most}" if fewer else str(most)
