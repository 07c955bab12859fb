"""The game that a command's argument names."""

from worker.cli.output import printable
from worker.errors import FairsettleError
from worker.games.catalog import Game, builtin_games


def game_named(game_id: str) -> Game:
    games = builtin_games()
    if game_id not in games:
        raise FairsettleError(f"no game '{printable(game_id)}'; choose from: {', '.join(games)}")
    return games[game_id]
