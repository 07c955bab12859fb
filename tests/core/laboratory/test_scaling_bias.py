from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest

from worker.core.fair.draw import Scheme, hop, stake_pick, unit_number
from worker.core.games.catalog import builtin_games
from worker.core.laboratory.draws import BIAS_PER_NUMBER, scaling_bias

PICKS = {
    Scheme.DEFAULT: (2**64, lambda size, n: hop(list(range(size)), unit_number(n.to_bytes(8)))),
    Scheme.STAKE: (2**32, lambda size, n: stake_pick(list(range(size)), n)),
}


def first_with(index, size, span, pick):
    low, high = 0, span
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if pick(size, middle) >= index else (middle + 1, high)
    return low


@pytest.mark.parametrize("scheme", Scheme)
def test_every_index_is_within_the_bound_and_the_bound_is_near(scheme):
    (span, pick), worst = PICKS[scheme], 0
    for size in (*range(1, 81), 255):
        ends = [first_with(index, size, span, pick) for index in range(size + 1)]
        bias = max(abs(Fraction((b - a) * size, span) - 1) for a, b in pairwise(ends))
        worst = max(worst, bias / size / Fraction(BIAS_PER_NUMBER[scheme]))
    assert 0.1 < worst < 1


@pytest.mark.parametrize("game", ["bingo75.v1", "keno80.v1", "keno40-low.v1"])
def test_the_docs_give_each_games_bound(game):
    page = (Path(__file__).parents[3] / "docs/laboratory.md").read_text()
    (row,) = (line for line in page.splitlines() if line.startswith(f"| `{game}`"))
    assert row.endswith(f"| {scaling_bias(builtin_games()[game]):.2g} |")
