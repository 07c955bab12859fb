"""What a void, a correction, a ticket and a refund count for, in each of the three folds."""

import math
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from worker.core.errors import FairsettleError
from worker.core.games.catalog import builtin_games
from worker.core.rtp.groups import Group
from worker.core.rtp.report import ReportSums, add_to_report, report_lines
from worker.core.rtp.revenue import add_to_periods, period_totals
from worker.core.rtp.tally import Tally
from worker.core.rtp.totals import Total, TotalKey, count

GAMES, KENO = builtin_games(), "keno80.v1"
TABLE = GAMES[KENO].table(3)
BOOK = {"period": datetime(2026, 1, 31, tzinfo=UTC), "wallet_id": "w", "currency": "EUR"}
ROUND = {**BOOK, "game": KENO, "spots": 3, "outcome_count": 2}

SOLO = [
    Group("payout", **ROUND, answers=4, stake_minor=400, stake_squares=40_000, amount_minor=800),
    Group("adjustment", "wrong_amount", **ROUND, answers=2, amount_minor=30),
    Group("adjustment", "voided", **ROUND, amount_minor=-100),
]
TICKETS = [replace(group, is_ticket=True) for group in SOLO]
REJECTIONS = [
    Group("rejection", "unknown_seed", **BOOK, answers=3, without_stake=1, stake_minor=70),
    Group("rejection", "of_a_later_release", **BOOK, stake_minor=5),
    Group("rejection", "bet_id_conflict", **BOOK, stake_minor=1000),
    Group("rejection", "malformed", answers=2, without_stake=2),
]
ALL = SOLO + TICKETS + REJECTIONS


def report(groups):
    sums = ReportSums()
    add_to_report(sums, groups)
    return report_lines(sums, GAMES)


def revenue(groups):
    sums = Tally()
    add_to_periods(sums, groups)
    return period_totals(sums, "day", UTC)


def test_running_totals_take_corrections_and_neither_voids_nor_tickets():
    counts = count(ALL, GAMES)
    assert counts.totals == {TotalKey("w", KENO, "EUR", 3, 2): Total(4, 400, 830, 0)}
    assert counts.rejections == {group.reason: group.answers for group in REJECTIONS}


def test_the_report_keeps_voids_apart_and_gives_tickets_a_line_with_no_variance():
    solo, tickets = report(ALL)
    assert (solo.book.game, tickets.book.game) == (KENO, f"{KENO}@draws")
    for line in (solo, tickets):
        figures = line.figures
        assert (figures.rounds, figures.stake_minor, figures.payout_minor) == (4, 400, 830)
        assert figures.expected_minor == float(400 * TABLE.rtp)
        assert (line.adjustments_minor, line.voids, line.voids_minor) == (30, 1, -100)
    assert solo.figures.variance == 40_000 * TABLE.sd**2
    assert math.isnan(tickets.figures.variance)


def test_revenue_takes_tickets_voids_and_only_the_rejections_that_refund():
    (row,) = revenue(ALL)
    assert (row.period, row.rounds, row.stake_minor) == ("2026-01-31", 8, "800")
    assert (row.adjustments, row.adjustments_minor) == (6, "-140")
    assert (row.voids, row.voids_minor) == (2, "-200")
    assert (row.refunds, row.refunds_minor, row.refunds_without_stake) == (4, "75", 1)
    assert (row.payout_minor, row.ggr_minor) == ("1600", "-660")


def test_refunds_that_name_no_currency_come_last():
    rows = revenue([replace(REJECTIONS[0], currency=""), *SOLO])
    assert [row.currency for row in rows] == ["EUR", None]


def test_no_fold_depends_on_how_a_source_splits_or_orders_its_groups():
    def rounds(answers, stake):
        sums = {"stake_minor": answers * stake, "stake_squares": answers * stake**2}
        return Group("payout", **ROUND, stake_mod_100=stake % 100, answers=answers, **sums)

    whole = [rounds(5, 10**30 + 7), rounds(3, 133)]
    split = [rounds(1, 133), rounds(2, 10**30 + 7), rounds(2, 133), rounds(3, 10**30 + 7)]
    for fold in (report, revenue, lambda groups: count(groups, GAMES)):
        assert fold(whole) == fold(split)


@pytest.mark.parametrize("altered", [{"game": "no-such.v1"}, {"spots": 77}])
def test_rounds_that_fit_no_game_are_recounted_and_never_reported(altered):
    groups = [replace(SOLO[0], **altered)]
    assert list(count(groups, GAMES).totals.values()) == [Total(4, 400, 800, 0)]
    with pytest.raises(FairsettleError, match="fit no game"):
        report(groups)
