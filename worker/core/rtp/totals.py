"""Running sums from which RTP is read without scanning the ledger."""

import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field
from functools import cache
from typing import NamedTuple

from worker.core.events.answers import Adjustment, Payout
from worker.core.games.catalog import Game
from worker.core.games.odds import Table
from worker.core.rtp.groups import Corrections, Group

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


def count(groups: Iterable[Group], games: Mapping[str, Game]) -> Counts:
    """Folds groups into running totals."""
    counts = Counts()
    for g in groups:
        if g.type == "rejection":
            counts.rejections[g.reason] += g.answers
        elif g.is_solo_play:
            rounds = g.answers if g.type == "payout" else 0
            lost = _rounding_nano(games[g.game], g.spots, g.stake_mod_100) if g.game in games else 0
            counts.totals[_key(g)].add(rounds, g.stake_minor, g.amount_minor, rounds * lost)
    return counts


def add_up(payouts: Iterable[Payout], games: Mapping[str, Game]) -> dict[TotalKey, Total]:
    return count(_groups(payouts), games).totals


def add_up_adjustments(
    adjustments: Iterable[Adjustment], payouts: Iterable[Payout]
) -> dict[TotalKey, Total]:
    """Files each adjustment under the round that it corrects, if that is among `payouts`."""
    rounds = {payout.source: group for payout in payouts for group in _groups([payout])}
    groups = (rounds[a.source].adjusted_by(a) for a in adjustments if a.source in rounds)
    return count(groups, games={}).totals


def moved_rounds(corrections: Corrections) -> Counter[TotalKey]:
    """Counts the rounds that corrections moved to another number of lines or hits.

    A round is subtracted from its first total, and added to that of its last correction.
    """
    last = {a.source: (_key(group), a) for group, a in corrections if group.is_solo_play}
    moved: Counter[TotalKey] = Counter()
    for key, adjustment in last.values():
        moved[key] -= 1
        moved[key._replace(outcome_count=adjustment.outcome.count)] += 1
    return moved


def add_together(*parts: Mapping[TotalKey, Total]) -> dict[TotalKey, Total]:
    totals: dict[TotalKey, Total] = {}
    for part in parts:
        for key, each in part.items():
            total = totals.setdefault(key, Total())
            total.add(each.rounds, each.stake_minor, each.payout_minor, each.rounding_nano)
    return totals


def _key(g: Group) -> TotalKey:
    return TotalKey(g.wallet_id, g.game, g.currency, g.spots, g.outcome_count)


def _groups(payouts: Iterable[Payout]) -> Iterator[Group]:
    alike = Counter(
        (
            p.wallet_id,
            p.game,
            p.currency,
            p.draw_id,
            len(p.picks or ()),
            p.outcome.count,
            p.stake_minor,
            p.amount_minor,
        )
        for p in payouts
    )
    for (wallet_id, game, currency, draw_id, spots, hits, stake, amount), rounds in alike.items():
        yield Group(
            "payout",
            wallet_id=wallet_id,
            game=game,
            currency=currency,
            is_ticket=bool(draw_id),
            spots=spots,
            outcome_count=hits,
            stake_mod_100=int(stake) % 100,
            answers=rounds,
            stake_minor=rounds * int(stake),
            amount_minor=rounds * int(amount),
        )


@cache
def _rounding_nano(game: Game, spots: int, stake_mod_100: int) -> int:
    # Whole numbers add up to the same total however the rounds were batched.
    table = find_table({game.id: game}, game.id, spots)
    return round(table.rounding_loss(stake_mod_100 + 100) * NANO) if table else 0
