"""Keno on any board, paid by how many of the player's picks are drawn."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from worker.core.fair.draw import Pool, Scheme
from worker.core.games.canonical import definition_text, fingerprint_of
from worker.core.games.game import Game, Picks
from worker.core.games.numbers import numbers_problem
from worker.core.games.odds import Table, hits_chance
from worker.core.games.outcome import Outcome

MAX_BALLS = 255  # the draw gives each number one byte
MAX_SPOTS = 20


class Keno(Game):
    """A keno game. `pays[spots][hits]` is a multiplier in hundredths.

    A count left out pays nothing.
    """

    kind = "keno"
    takes_picks = True
    pays_by_count = True

    def __init__(
        self,
        id: str,
        balls: int,
        draws: int,
        pays: Mapping[int, Mapping[int, int]],
        scheme: Scheme = Scheme.DEFAULT,
    ) -> None:
        if not 1 <= draws <= balls <= MAX_BALLS:
            raise ValueError(f"{id}: cannot draw {draws} of {balls} balls")
        if not pays or not all(1 <= spots <= min(balls, MAX_SPOTS) for spots in pays):
            raise ValueError(f"{id}: pays must list spots from 1 to {min(balls, MAX_SPOTS)}")
        if not all(0 <= n <= spots and pays[spots][n] >= 0 for spots in pays for n in pays[spots]):
            raise ValueError(f"{id}: a table pays an impossible count or a negative multiplier")
        self.id = id
        self.scheme = scheme
        self.balls = balls
        self.draws = draws
        self.pools = (Pool(1, balls, draws),)
        self._tables = {spots: self._priced(spots, pays[spots]) for spots in sorted(pays)}
        sections = {
            f"pays.{spots}": {hits: pay100 for hits, pay100 in pays[spots].items() if pay100}
            for spots in self._tables
        }
        sizes = {"balls": balls, "draws": draws}
        self.definition = definition_text(id, self.kind, sizes, sections, scheme)
        self.fingerprint = fingerprint_of(self.definition)

    def check_picks(self, picks: Picks) -> str | None:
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

    def outcome(self, numbers: bytes, picks: Picks = None) -> Outcome:
        if picks is None:
            raise ValueError(f"a round of {self.id} needs picks")
        return Outcome(balls=list(numbers), hits=sorted(filter(numbers.__contains__, picks)))

    def outcomes(self, numbers: bytes, picks: Sequence[Picks] | None = None) -> list[Outcome]:
        draws, outcome = self.draws, self.outcome
        rounds = zip(range(0, len(numbers), draws), picks or (), strict=True)
        return [outcome(numbers[at : at + draws], picked) for at, picked in rounds]

    def table(self, spots: int | None = None) -> Table:
        if spots is None or spots not in self._tables:
            raise ValueError(f"{self.id} has no table for {spots} spots")
        return self._tables[spots]

    def tables(self) -> list[Table]:
        return list(self._tables.values())

    def mark_chances(self) -> tuple[Fraction, ...]:
        return ()

    def whole_card(self, numbers: Sequence[int]) -> list[int]:
        return list(numbers)

    def check_card(self, card: Sequence[int]) -> str | None:
        board = range(1, self.balls + 1)
        return numbers_problem(card, board, "card") or self.check_picks(tuple(sorted(card)))

    def card_value(self, card: Sequence[int], drawn: Sequence[int]) -> Fraction:
        draws, balls = self.draws - len(drawn), self.balls - len(drawn)
        unmarked = len(set(card).difference(drawn))
        pays = enumerate(self.table(len(card)).pay100[len(card) - unmarked :])
        parts = (pay100 * hits_chance(more, unmarked, draws, balls) for more, pay100 in pays)
        return sum(parts, Fraction()) / 100

    def _priced(self, spots: int, pays: Mapping[int, int]) -> Table:
        counts = range(spots + 1)
        chances = (hits_chance(hits, spots, self.draws, self.balls) for hits in counts)
        return Table(spots, tuple(chances), tuple(pays.get(hits, 0) for hits in counts))

    def _spot_choices(self) -> str:
        *fewer, most = self._tables
        if len(fewer) > 1 and most - fewer[0] == len(fewer):
            return f"from {fewer[0]} to {most}"
        return f"{', '.join(map(str, fewer))} or {most}" if fewer else str(most)
