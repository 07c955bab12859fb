"""Figures are those Betkyo publishes for the game, unless a test says otherwise."""

from decimal import Decimal
from fractions import Fraction

import pytest

from worker.core.games.bingo import Bingo
from worker.core.games.catalog import DEFAULT_GAME, builtin_games
from worker.core.games.odds import all_called

GAME = builtin_games()[DEFAULT_GAME]
TABLE = GAME.table()
LINE_CHANCES = [all_called(len(set(cells) - {12}), GAME.draws, 75) for cells in GAME.lines]


def rounds_to(figure):
    """Equal to whatever rounds to `figure`, at the precision it is written in."""
    half_a_digit = 10.0 ** Decimal(figure).as_tuple().exponent / 2
    return pytest.approx(float(figure), rel=0, abs=half_a_digit)


@pytest.mark.parametrize(
    ("lines", "percent"),
    list(enumerate(["62.82", "28.60", "7.059", "1.288", "0.2007", "0.02913", "0.004060"])),
)
def test_chance_of_each_count(lines, percent):
    assert float(100 * TABLE.probabilities[lines]) == rounds_to(percent)


@pytest.mark.parametrize(
    ("lines", "points"), list(enumerate(["42.89", "28.24", "15.46", "6.02", "2.91", "0.81"], 1))
)
def test_share_of_return(lines, points):
    assert float(100 * TABLE.shares[lines]) == rounds_to(points)


def test_seven_lines_or_more():
    assert float(100 * sum(TABLE.probabilities[7:])) == rounds_to("0.000645")
    assert float(100 * sum(TABLE.shares[7:])) == rounds_to("0.32")


@pytest.mark.parametrize(
    ("lines", "one_in"),
    [(7, "179e3"), (8, "1.30e6"), (9, "12.1e6"), (10, "67.5e6"), (12, "2.67e9")],
)
def test_rare_counts(lines, one_in):
    assert float(1 / TABLE.probabilities[lines]) == rounds_to(one_in)


def test_eleven_lines_are_impossible():
    assert TABLE.probabilities[11] == 0


def test_headline_figures():
    assert float(100 * TABLE.rtp) == rounds_to("96.66")
    assert float(100 * TABLE.hit_rate) == rounds_to("37.18")
    assert TABLE.sd == rounds_to("3.26")


def test_exact_return():
    """Computed separately, not published."""
    assert TABLE.rtp == Fraction(2871662235810853, 2970818879419950)


def test_lines_on_a_card():
    mean = sum(lines * chance for lines, chance in enumerate(TABLE.probabilities))
    assert float(mean) == rounds_to("0.476")
    assert mean == sum(LINE_CHANCES)


@pytest.mark.parametrize("line", range(12))
def test_chance_of_each_line(line):
    percent = "6.073" if line in (2, 7, 10, 11) else "2.908"
    assert float(100 * LINE_CHANCES[line]) == rounds_to(percent)


def test_marks_on_a_card():
    chances = GAME.mark_chances()
    assert sum(chances) == 1
    assert sum(marks * chance for marks, chance in enumerate(chances)) == Fraction("12.16")


@pytest.mark.parametrize(
    ("marks", "percent"), [(8, "2.44"), (10, "11.20"), (12, "19.46"), (14, "13.07"), (16, "3.33")]
)
def test_chance_of_so_many_marks(marks, percent):
    assert float(100 * GAME.mark_chances()[marks]) == rounds_to(percent)


@pytest.mark.parametrize(
    ("stake_minor", "percent"), [(1, "82.364"), (2, "96.662"), (3, "91.896"), (11, "95.362")]
)
def test_return_after_rounding_down(stake_minor, percent):
    """Computed separately, not published."""
    returned = TABLE.rtp - TABLE.rounding_loss(stake_minor) / stake_minor
    assert float(100 * returned) == rounds_to(percent)


def test_a_line_by_the_twentieth_call():
    """Durango Bill's figure."""
    assert float(Bingo("twenty", 20, {1: 100}).table().hit_rate) == rounds_to("0.022874")


@pytest.mark.parametrize(("draws", "lines"), [(3, 0), (75, 12)])
def test_draws_that_leave_nothing_to_chance(draws, lines):
    """From the rules alone."""
    assert Bingo("certain", draws, {1: 100}).table().probabilities[lines] == 1
