"""A file of draws for a test laboratory: one round's balls to a row, and its card if it has one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from worker.core.events import fields
from worker.core.events.document import Number
from worker.core.games.game import Game
from worker.core.games.numbers import numbers_problem
from worker.core.laboratory.draws import Draw, tested_table
from worker.files.columns import Column, whole_cell
from worker.files.rows import read_rows
from worker.files.source import FileError

_BALLS = ("drawn", "numbers", "winning_numbers")
_LIST = re.compile(r"[\[{(]?\s*([0-9]{1,9}(?:[\s,;|-]+[0-9]{1,9})*)\s*[\]})]?")


class _Given(NamedTuple):
    card: bool
    paytable_count: bool


def read_draws(path: str, game: Game) -> Iterator[Draw]:
    """Yields the file's draws, and raises at the first that the game could not have drawn."""
    advice = f"give one list, or a numbered column for each of the {game.draws} balls of {game.id}"
    columns = (
        Column("balls", _numbers, aliases=_BALLS, spread_over=game.draws, advice=advice),
        Column("card", _numbers, required=False),
        Column("paytable_count", whole_cell, required=False),
    )
    first: _Given | None = None
    for line, (balls, card, count) in read_rows(path, columns):
        # A card that the player chose is no part of the draw.
        card = game.whole_card(card) if card and len(game.pools) > 1 else None
        given = _Given(card is not None, count is not None)
        first = first or given
        if given != first:
            raise FileError(path, line, "card and paytable_count must be in every row, or in none")
        if problem := _problem(game, draw := Draw(balls, card, count)):
            raise FileError(path, line, f"{problem}; check the row and --game")
        yield draw


def _problem(game: Game, draw: Draw) -> str | None:
    if len(draw.balls) != game.draws:
        return f"balls holds {len(draw.balls)} numbers, and {game.id} draws {game.draws}"
    chances, count = tested_table(game).probabilities, draw.paytable_count
    if count is not None and not (0 <= count < len(chances) and chances[count]):
        return f"paytable_count is {count}, which {game.id} cannot give"
    return numbers_problem(draw.balls, range(1, game.balls + 1), "balls") or (
        game.check_card(draw.card) if draw.card else None
    )


def _numbers(value: object) -> list[int]:
    if isinstance(value, list):
        return list(map(whole_cell, value))
    text = value.text if isinstance(value, Number) else value
    if not (isinstance(text, str) and _LIST.fullmatch(text)):
        raise fields.FieldError("must be a list of numbers, such as 3 11 14")
    return list(map(int, re.findall("[0-9]+", text)))
