import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worker.core.games.catalog import builtin_games
from worker.core.pricing.solo import Solo

BINGO, KENO = builtin_games()["bingo75.v1"], builtin_games()["keno80.v1"]
LINES = (Path(__file__).parents[2] / "data/bingo-rounds.jsonl").read_text().splitlines()
ROUNDS = [json.loads(line) for line in LINES]
CARD = ROUNDS[1]["card"]


def test_the_reference_cards_values():
    path = Solo(BINGO, CARD, ROUNDS[1]["balls"]).path()
    values = [round(float(path[count]), 9) for count in (0, 10, 20, 37)]
    assert values == [0.966623127, 0.475155962, 0.508125796, 1.565789474]


def test_a_path_runs_from_the_games_return_to_the_payout():
    for row in ROUNDS:
        path = Solo(BINGO, row["card"], row["balls"]).path()
        assert (path[0], path[38]) == (BINGO.table().rtp, Fraction(row["pay100"], 100))
    for table in KENO.tables():
        path = Solo(KENO, range(1, table.spots + 1), range(3, 23)).path()
        paid = table.pay100[max(table.spots - 2, 0)]
        assert (path[0], path[20]) == (table.rtp, Fraction(paid, 100))


@pytest.mark.parametrize(("game", "card"), [(BINGO, CARD), (KENO, range(1, 70, 7))])
@settings(max_examples=15)
@given(st.data())
def test_todays_value_is_the_mean_of_the_next_balls(game, card, data):
    solo = Solo(game, card, [])
    order, count = data.draw(st.permutations(solo.board)), data.draw(st.integers(0, game.draws - 1))
    later = [solo.value_after([*order[:count], ball]) for ball in order[count:]]
    assert solo.value_after(order[:count]) == sum(later) / len(later)
