"""Folds groups into the regulator's RTP report.

An adjustment belongs to the period and the stake band of the round that it corrects.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from fractions import Fraction
from typing import NamedTuple

from worker.core.errors import FairsettleError
from worker.core.games.catalog import Game
from worker.core.rtp.figures import KENO_DRAWS, Book, Figures, book_name
from worker.core.rtp.groups import Group
from worker.core.rtp.tally import Tally
from worker.core.rtp.totals import find_table


class ReportKey(NamedTuple):
    """Rounds that have one period, band and expected return."""

    period: datetime | None
    game: str
    wallet_id: str
    currency: str
    band: int
    spots: int
    stake_mod_100: int
    draw_id: str


ReportSums = Tally[ReportKey]
"""Rounds, stakes, squared stakes, payouts, corrections, voids, and the voids' amounts."""


class ReportLine(NamedTuple):
    period: datetime | None
    book: Book
    band: int
    """The stake band: how many of the bands' edges its stakes reach."""
    figures: Figures
    """Its payouts include corrections. A voided round counts as it was played."""
    adjustments_minor: int
    voids: int
    voids_minor: int


def add_to_report(sums: ReportSums, groups: Iterable[Group]) -> None:
    for g in groups:
        game = book_name(g.game, is_keno=g.spots > 0) if g.is_ticket else g.game
        odds = g.spots, 0 if g.is_ticket and not g.spots else g.stake_mod_100, g.draw_id
        key = ReportKey(g.period, game, g.wallet_id, g.currency, g.band, *odds)
        if g.type == "payout":
            sums.add(key, (g.answers, g.stake_minor, g.stake_squares, g.amount_minor, 0, 0, 0))
        elif g.is_void:
            sums.add(key, (0, 0, 0, 0, 0, g.answers, g.amount_minor))
        elif g.type == "adjustment":
            sums.add(key, (0, 0, 0, 0, g.amount_minor, 0, 0))


def report_lines(
    sums: ReportSums, games: Mapping[str, Game], draw_returns: Mapping[str, Fraction] | None = None
) -> list[ReportLine]:
    """Turns the sums into one line for each period, book and band.

    `draw_returns` has each hall's mean prizes over its sales, and for a capped keno draw the part
    of its mean prizes that the cap lets through. A line of tickets has a variance of NaN: tickets
    share their balls, so variances do not add.
    """
    lines: defaultdict[tuple[datetime | None, Book, int], Figures] = defaultdict(Figures)
    others: Tally[tuple[datetime | None, Book, int]] = Tally()
    # In a fixed order, so that sums of floats come out the same each time.
    for key, (rounds, stake, squares, payout, adjusted, voids, voided) in sorted(sums.items()):
        if table := find_table(games, key.game.removesuffix(KENO_DRAWS), key.spots):
            expected = stake * table.rtp - rounds * table.rounding_loss(key.stake_mod_100)
            expected *= (draw_returns or {}).get(key.draw_id, 1)
            variance = math.nan if key.game.endswith(KENO_DRAWS) else table.sd**2 * squares
        elif draw_returns and key.draw_id in draw_returns:
            expected, variance = stake * draw_returns[key.draw_id], math.nan
        else:
            raise FairsettleError("the ledger has rounds that fit no game; run `fairsettle replay`")
        line = key.period, Book(key.wallet_id, key.game, key.currency), key.band
        lines[line] += Figures(rounds, stake, payout + adjusted, float(expected), variance)
        others.add(line, (adjusted, voids, voided))
    return [ReportLine(*line, figures, *others[line]) for line, figures in lines.items()]
