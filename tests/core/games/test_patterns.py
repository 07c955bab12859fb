"""Solo bingo on every shape, and with patterns."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import numpy as np
import pytest

from tests.core.draws import plain
from worker.core.games.definition import parse_rules

CORNERS_OR_CROSS = ["X.X/.../X.X", ".X./XXX/.X."]
PATTERNS = {
    30: (12, CORNERS_OR_CROSS),
    75: (40, ["X...X/.X.X./..X../.X.X./X...X", "X...X/...../...../...../X...X"]),
    80: (45, ["XXXX/X.../X.../X...", "XXXX/...X/...X/...X", "..../.XX./.XX./...."]),
    90: (50, ["X...X/...../X...X", "XXXXX/...../....."]),
}


def solo(balls, draws, pattern=None):
    drawn = f"pattern = {pattern}\n" if pattern else ""
    head = f'id = "g"\nkind = "bingo"\nscheme = "stake"\nballs = {balls}\ndraws = {draws}\n'
    return parse_rules(f"{head}{drawn}[pays]\n1 = 0.5\n2 = 2\n", "g")


def completed(pattern, rows, called):
    if not pattern:
        return plain.lines_on(rows, called)
    return sum(plain.has_won({"pattern": [picture]}, rows, called) for picture in pattern)


@pytest.mark.parametrize("pattern", [CORNERS_OR_CROSS, None])
def test_exact_odds_are_those_of_every_way_to_mark_a_card(pattern):
    rows, chances = [[1, 2, 3], [4, 5, 6], [7, 8, 9]], Counter()
    for marks in product((0, 1), repeat=9):
        called = {n for n, mark in enumerate(marks, 1) if mark}
        ways = Fraction(comb(21, 12 - len(called)), comb(30, 12))
        chances[completed(pattern, rows, called)] += ways
    table = solo(30, 12, pattern).table()
    assert {n: chance for n, chance in enumerate(table.probabilities) if chance} == chances


@pytest.mark.parametrize("has_pattern", [True, False])
@pytest.mark.parametrize("balls", PATTERNS)
def test_rounds_are_the_plain_ones_and_follow_the_exact_odds(balls, has_pattern):
    draws, pattern = PATTERNS[balls][0], PATTERNS[balls][1] if has_pattern else None
    game, key, rounds = solo(balls, draws, pattern), plain.sha256("c")[:16], 30_000
    outcomes, _ = game.play_all([("s", key, n) for n in range(rounds)], [None] * rounds)
    for nonce, outcome in enumerate(outcomes[:200]):
        rows = plain.card({"balls": balls}, "s", "c", nonce)
        assert outcome.card == [number for row in rows for number in row]
        assert outcome.count == completed(pattern, rows, {0, *outcome.balls})
        assert game.play(("s", key, nonce), None).outcome == outcome
    chances = np.array(game.table().probabilities, float)
    seen = np.bincount([outcome.count for outcome in outcomes], minlength=len(chances))
    assert (abs(seen - rounds * chances) <= 4 * (rounds * chances) ** 0.5 + 1).all()
    assert game.card_value(outcomes[0].card, []) == game.table().rtp
    assert parse_rules(game.definition, "g").fingerprint == game.fingerprint


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("four corners", "X...X/...../...../...../X...X"),
        ("X", "X...X/.X.X./..X../.X.X./X...X"),
        ("Full House", "/".join(["XXXXX"] * 5)),
    ],
)
def test_a_name_is_its_picture(name, picture):
    other = "XXXXX/...../...../...../....."
    assert solo(75, 40, [name, other]).definition == solo(75, 40, [picture, other]).definition
