"""The games that come with fairsettle."""

from functools import cache
from importlib.resources import files

from worker.core.games.bingo import Bingo
from worker.core.games.definition import parse_game, parse_rules
from worker.core.games.game import Game
from worker.core.games.hall import Hall
from worker.core.games.keno import Keno

__all__ = ["DEFAULT_GAME", "Bingo", "Game", "Keno", "builtin_games", "builtin_rules", "parse_game"]

# Bets that name no game are replayed from the topic too, so this can never change.
DEFAULT_GAME = "bingo75.v1"


def builtin_games() -> dict[str, Game]:
    """The games by id, in a new dict that the caller may add to."""
    return {game.id: game for game in _packaged() if not isinstance(game, Hall)}


def builtin_rules() -> dict[str, Game | Hall]:
    """The built-in games and halls, by id."""
    return {rules.id: rules for rules in _packaged()}


@cache
def _packaged() -> tuple[Game | Hall, ...]:
    paths = sorted((files("worker.core.games") / "builtin").iterdir(), key=lambda path: path.name)
    return tuple(parse_rules(path.read_text("utf-8"), path.name) for path in paths)
