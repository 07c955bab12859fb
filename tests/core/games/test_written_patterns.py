"""Game files with patterns and jackpots, as people and their editors write them."""

import pytest

from worker.core.errors import FairsettleError
from worker.core.games.definition import parse_rules

HALL = """
id = "letters.v1"
kind = "hall"
balls = 30
min_players = 2

[[stages]]
name = "letter T"
pattern = "XXX/.X./.X."
share = 85

[jackpot]
share = 5
within_calls = 8
"""
SOLO = """
id = "corners.v1"
kind = "bingo"
draws = 38
pattern = "four corners"

[pays]
1 = 10
"""


def read(text):
    return parse_rules(text, "game.toml")


@pytest.mark.parametrize(
    "written",
    [
        '"""\r\nXXX\r\n.X.\r\n.X.\r\n"""',
        '"""\n    x x x\n    - x -\n    - x -\n    """',
        '["###", "_#_", "_#_"]',
        '[["***", ".*.", ".*."]]',
    ],
)
def test_a_picture_is_the_same_however_it_is_written(written):
    assert read(HALL.replace('"XXX/.X./.X."', written)).definition == read(HALL).definition


@pytest.mark.parametrize("text", [HALL, SOLO], ids=["hall", "solo"])
@pytest.mark.parametrize("line", ['kind = "Hall"', 'kind = ""', ""])
def test_a_wrong_or_missing_kind_is_named_and_not_a_key_that_is_right(text, line):
    lines = [line if each.startswith("kind") else each for each in text.splitlines()]
    with pytest.raises(FairsettleError, match="key 'kind': must be"):
        read("\n".join(lines))


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("li\u0301nea", "l\u00ednea"),
        ("letter\u00a0T", "letter T"),
        ("1\u00ba premio", "1\u00ba premio"),  # it fits as it is, so it may be in a fingerprint
    ],
)
def test_a_stages_name_is_normalised_only_if_it_would_be_refused(written, name):
    hall = read(HALL.replace("letter T", written))
    assert hall.stages[0].name == name
    assert read(hall.definition).fingerprint == hall.fingerprint
