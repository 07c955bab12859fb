"""Running sums from which RTP is read without scanning the ledger."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field
from functools import cache
from typing import NamedTuple

from worker.core.events.answers import VOIDED, Adjustment, Payout
from worker.core.games.catalog import Game
from worker.core.games.odds import Table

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


@dataclass
class Counts:
    """The totals of some verdicts of one partition."""

    totals: defaultdict[TotalKey, Total] = field(default_factory=lambda: defaultdict(Total))
    rejections: Counter[str] = field(default_factory=Counter)

    def __bool__(self) -> bool:
        return bool(self.totals or self.rejections)

    def add_rounds(
        self,
        games: Mapping[str, Game],
        key: TotalKey,
        stake_mod_100: int,
        rounds: int,
        stake_minor: int,
        payout_minor: int,
    ) -> None:
        known = find_table(games, key.game, key.spots)
        rounding = rounding_nano(games[key.game], key.spots, stake_mod_100) if known else 0
        self.totals[key].add(rounds, stake_minor, payout_minor, rounds * rounding)

    def less(self, other: "Counts") -> "Counts":
        """Subtracts `other`, and leaves out the keys on which the two agree."""
        gaps = Counts()
        for key in self.totals.keys() | other.totals.keys():
            ours, theirs = (astuple(side.totals.get(key, Total())) for side in (self, other))
            if ours != theirs:
                gaps.totals[key] = Total(*map(operator.sub, ours, theirs))
        for reason in self.rejections.keys() | other.rejections.keys():
            if gap := self.rejections[reason] - other.rejections[reason]:
                gaps.rejections[reason] = gap
        return gaps


def find_table(games: Mapping[str, Game], game: str, spots: int) -> Table | None:
    """Finds a game's table for these spots. Only a row that no worker wrote can lack one."""
    tables = games[game].tables() if game in games else []
    return next((table for table in tables if (table.spots or 0) == spots), None)


def total_key(p: Payout) -> TotalKey:
    return TotalKey(p.wallet_id, p.game, p.currency, len(p.picks or ()), p.outcome.count)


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


def add_up_adjustments(
    adjustments: Iterable[Adjustment], payouts: Iterable[Payout]
) -> dict[TotalKey, Total]:
    """Files each adjustment under the round that it corrects, which must be among `payouts`.

    Voids are left out, since a voided round counts as it was played. So are tickets' adjustments.
    """
    keys = {payout.source: None if payout.draw_id else total_key(payout) for payout in payouts}
    totals: dict[TotalKey, Total] = {}
    for adjustment in adjustments:
        amount = int(adjustment.amount_minor)
        if amount and adjustment.reason != VOIDED and (key := keys[adjustment.source]):
            totals.setdefault(key, Total()).add(0, 0, amount, 0)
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
