"""RTP over some set of rounds, with the band that regulators ask for."""

from dataclasses import dataclass
from typing import NamedTuple

from worker.core.drift.band import tolerance

KENO_DRAWS = "@draws"


class Book(NamedTuple):
    """The wallet, game and currency that one RTP figure covers."""

    wallet_id: str
    game: str
    currency: str


def book_name(game: str, *, is_keno: bool) -> str:
    """The name of a game's draws in RTP figures. Keno's are kept separate from its solo bets."""
    return game + KENO_DRAWS if is_keno else game


class Rtp(NamedTuple):
    rounds: int
    observed_rtp: float
    expected_rtp: float
    """The exact RTP for the stakes played, after payouts are rounded down."""
    tolerance: float
    """Half the width of the 1.96-sigma band, weighted by stake."""


@dataclass(frozen=True, slots=True)
class Figures:
    rounds: int = 0
    stake_minor: int = 0
    payout_minor: int = 0
    expected_minor: float = 0.0
    variance: float = 0.0
    """The variance of the total payout."""

    def __add__(self, other: "Figures") -> "Figures":
        return Figures(
            self.rounds + other.rounds,
            self.stake_minor + other.stake_minor,
            self.payout_minor + other.payout_minor,
            self.expected_minor + other.expected_minor,
            self.variance + other.variance,
        )

    def rtp(self) -> Rtp:
        stake = self.stake_minor
        spread = float(tolerance(self.variance, float(stake)))
        return Rtp(self.rounds, self.payout_minor / stake, self.expected_minor / stake, spread)
