"""RTP and outcome counts, read from the running totals and set beside the exact odds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from worker.core.games.catalog import Game
from worker.core.rtp.totals import NANO, Total, TotalKey, find_table


@dataclass
class Return:
    """RTP of one game in one currency."""

    game: str
    currency: str
    rounds: int = 0
    stake_minor: int = 0
    payout_minor: int = 0
    fair_minor: Fraction = Fraction(0)
    """The mean payout for these stakes, were nothing rounded."""
    rounding_nano: int = 0

    @property
    def observed(self) -> float:
        return self.payout_minor / self.stake_minor

    @property
    def theoretical(self) -> float:
        return float(self.fair_minor / self.stake_minor)

    @property
    def expected(self) -> float:
        return float((self.fair_minor - Fraction(self.rounding_nano, NANO)) / self.stake_minor)


@dataclass
class OutcomeCount:
    game: str
    count: int
    rounds: int = 0
    expected_rounds: float = 0.0


def outcome_counts(
    totals: Mapping[TotalKey, Total], games: Mapping[str, Game]
) -> list[OutcomeCount]:
    """Every possible count of each game that has been played, beside its expectation."""
    found: dict[tuple[str, int], OutcomeCount] = {}

    def entry(game: str, count: int) -> OutcomeCount:
        return found.setdefault((game, count), OutcomeCount(game, count))

    played: Counter[tuple[str, int]] = Counter()
    for key, total in totals.items():
        if total.rounds:
            entry(key.game, key.outcome_count).rounds += total.rounds
            played[key.game, key.spots] += total.rounds
    for (game, spots), rounds in played.items():
        table = find_table(games, game, spots)
        for count, chance in enumerate(table.probabilities if table else ()):
            if chance:
                entry(game, count).expected_rounds += rounds * float(chance)
    return [found[key] for key in sorted(found)]


def returns(totals: Mapping[TotalKey, Total], games: Mapping[str, Game]) -> list[Return]:
    """One entry per known game and currency, the most played first."""
    found: dict[tuple[str, str], Return] = {}
    for key, total in totals.items():
        if (table := find_table(games, key.game, key.spots)) is None:
            continue
        entry = found.setdefault((key.game, key.currency), Return(key.game, key.currency))
        entry.rounds += total.rounds
        entry.stake_minor += total.stake_minor
        entry.payout_minor += total.payout_minor
        entry.fair_minor += total.stake_minor * table.rtp
        entry.rounding_nano += total.rounding_nano
    played = (entry for entry in found.values() if entry.stake_minor)
    return sorted(played, key=lambda entry: (-entry.rounds, entry.game, entry.currency))
