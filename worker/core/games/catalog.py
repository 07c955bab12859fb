"""The games that come with fairsettle."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from worker.core.games.definition import parse_rules
from worker.core.games.game import Game as Game
from worker.core.games.hall import Hall

# Bets that name no game are replayed from the topic too, so this can never change.
DEFAULT_GAME = "bingo75.v1"


def builtin_games() -> dict[str, Game]:
    """The games by id, in a new dict that the caller may add to."""
    return solo_games(builtin_rules())


def builtin_rules() -> dict[str, Game | Hall]:
    """The built-in games and halls, by id."""
    return {rules.id: rules for rules in _packaged()}


def solo_games(games: Mapping[str, Game | Hall]) -> dict[str, Game]:
    """Keeps the games at fixed odds, which a bet can play without a draw."""
    return {name: game for name, game in games.items() if not isinstance(game, Hall)}


def halls_among(games: Mapping[str, Game | Hall]) -> dict[str, Hall]:
    return {name: game for name, game in games.items() if isinstance(game, Hall)}


@cache
def _packaged() -> tuple[Game | Hall, ...]:
    paths = sorted((files("worker.core.games") / "builtin").iterdir(), key=lambda path: path.name)
    return tuple(parse_rules(path.read_text("utf-8"), path.name) for path in paths)
