"""Halls of every shape, as their files, as the worker reads them, and as plain tables."""

import tomllib
from decimal import Decimal

from worker.core.games.definition import parse_rules

_BODIES = {
    "quick.v1": """balls = 30
        [[stages]]
        name = "a line"
        lines = 1
        share = 20.5
        [[stages]]
        name = "full house"
        lines = 8
        share = 60
        guaranteed_minor = {EUR = 700}
        [jackpot]
        share = 7.77
        within_calls = 21
        seed_minor = {EUR = 150}""",
    "shutters.v1": """balls = 80
        [[stages]]
        name = "corners or middle"
        pattern = ["X..X/..../..../X..X", "..../.XX./.XX./...."]
        share = 30
        within_calls = 24
        [[stages]]
        name = "two lines"
        lines = 2
        share = 55""",
    "letters.v1": """balls = 75
        [[stages]]
        name = "an X"
        pattern = ["X...X/.X.X./..X../.X.X./X...X"]
        share = 40
        [[stages]]
        name = "quick house"
        lines = 12
        within_calls = 66
        guaranteed_minor = {EUR = 5001}
        [[stages]]
        name = "a line"
        lines = 1
        share = 45""",
    "strips.v1": """balls = 90
        strips = true
        [[stages]]
        name = "corners"
        pattern = ["X...X/...../X...X"]
        share = 25
        [[stages]]
        name = "full house"
        lines = 3
        share = 60
        [jackpot]
        share = 10
        within_calls = 66""",
}
FILES = {
    name: f'id = "{name}"\nkind = "hall"\nmin_players = 2\n{body}\n'
    for name, body in _BODIES.items()
}
ROOMS = {name: parse_rules(text, name) for name, text in FILES.items()}
PLAIN = {name: tomllib.loads(text, parse_float=Decimal) for name, text in FILES.items()}
