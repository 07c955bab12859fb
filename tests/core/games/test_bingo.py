"""No whole round is published. Those in bingo-rounds.jsonl come from a separate implementation
of the published rules, which reproduces the values published with Betkyo's verifier.
"""

import json
from pathlib import Path

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.core.fair.draw import draw
from worker.core.games.bingo import Bingo
from worker.core.games.catalog import DEFAULT_GAME, builtin_games
from worker.core.games.outcome import Outcome

GAME = builtin_games()[DEFAULT_GAME]
ROUNDS_FILE = Path(__file__).parents[2] / "data" / "bingo-rounds.jsonl"
ROUNDS = [json.loads(line) for line in ROUNDS_FILE.read_bytes().splitlines()]


@pytest.mark.parametrize("expected", ROUNDS)
def test_reference_round(expected):
    numbers = draw(expected["server_seed"], expected["client_seed"], expected["nonce"], GAME.pools)
    outcome = GAME.outcome(numbers)
    assert outcome == Outcome(
        card=expected["card"], balls=expected["balls"], lines=expected["lines"]
    )
    assert GAME.table().pay100[outcome.count] == expected["pay100"]


def test_the_reference_rounds_cover_every_line_and_counts_up_to_nine():
    assert {line for played in ROUNDS for line in played["lines"]} == set(range(12))
    assert {len(played["lines"]) for played in ROUNDS} == set(range(10))


@given(st.integers(0, 10**9), st.integers(1, 75))
def test_the_masks_find_the_lines_that_a_player_would(nonce, draws):
    game = Bingo("test", draws, {1: 100})
    outcome = game.outcome(draw("server", "client", nonce, game.pools))
    rows = [outcome.card[start : start + 5] for start in range(0, 25, 5)]
    diagonals = [[rows[i][i] for i in range(5)], [rows[i][4 - i] for i in range(5)]]
    lines = [*rows, *zip(*rows, strict=True), *diagonals]
    marked = {0, *outcome.balls}
    assert outcome.lines == [number for number, line in enumerate(lines) if set(line) <= marked]


def test_the_highest_entry_covers_all_above_and_gaps_pay_nothing():
    assert Bingo("test", 38, {1: 100, 3: 900}).table().pay100 == (0, 100, 0, *[900] * 10)


@pytest.mark.parametrize(
    ("draws", "pays"), [(0, {1: 1}), (76, {1: 1}), (38, {}), (38, {13: 1}), (38, {1: -1})]
)
def test_impossible_rules_are_refused(draws, pays):
    with pytest.raises(ValueError, match="house"):
        Bingo("house", draws, pays)


def test_a_losing_outcome_still_lists_its_lines():
    encoded = msgspec.json.encode(Outcome(card=[1], balls=[2], lines=[]))
    assert encoded == b'{"card":[1],"balls":[2],"lines":[]}'
