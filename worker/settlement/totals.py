"""Running sums from which RTP is read without scanning the ledger."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from worker.events.answers import Payout
from worker.games.catalog import Game
from worker.games.odds import Table

NANO = 10**9


class TotalKey(NamedTuple):
    wallet_id: str
    game: str
    currency: str
    spots: int
    """How many numbers were picked: 0 for bingo."""
    outcome_count: int
    """Completed lines, or hits."""


@dataclass(slots=True)
class Total:
    rounds: int = 0
    stake_minor: int = 0
    payout_minor: int = 0
    rounding_nano: int = 0
    """What rounding down is expected to have kept from players, in 10^-9 minor units."""

    def add(self, rounds: int, stake_minor: int, payout_minor: int, rounding_nano: int) -> None:
        self.rounds += rounds
        self.stake_minor += stake_minor
        self.payout_minor += payout_minor
        self.rounding_nano += rounding_nano


def find_table(games: Mapping[str, Game], game: str, spots: int) -> Table | None:
    """None only for a row that no worker wrote."""
    tables = games[game].tables() if game in games else []
    return next((table for table in tables if (table.spots or 0) == spots), None)


def add_up(payouts: Iterable[Payout], games: Mapping[str, Game]) -> dict[TotalKey, Total]:
    totals: dict[TotalKey, Total] = {}
    alike = Counter(
        (
            p.wallet_id,
            p.game,
            p.currency,
            len(p.picks or ()),
            p.outcome.count,
            p.stake_minor,
            p.amount_minor,
        )
        for p in payouts
    )
    for (wallet_id, game, currency, spots, count, stake, amount), rounds in alike.items():
        total = totals.setdefault(TotalKey(wallet_id, game, currency, spots, count), Total())
        rounding = rounding_nano(games[game], spots, int(stake) % 100)
        total.add(rounds, rounds * int(stake), rounds * int(amount), rounds * rounding)
    return totals


def add_together(*parts: Mapping[TotalKey, Total]) -> dict[TotalKey, Total]:
    totals: dict[TotalKey, Total] = {}
    for part in parts:
        for key, each in part.items():
            total = totals.setdefault(key, Total())
            total.add(each.rounds, each.stake_minor, each.payout_minor, each.rounding_nano)
    return totals


@cache
def rounding_nano(game: Game, spots: int, stake_mod_100: int) -> int:
    # Whole numbers add up to the same total however the rounds were batched.
    return round(game.table(spots or None).rounding_loss(stake_mod_100 + 100) * NANO)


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
