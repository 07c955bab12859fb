"""Looks up the game and the paytable that a command's arguments name."""

import os
from collections.abc import Mapping
from typing import TypeVar

from worker.cli.output import printable
from worker.core.errors import FairsettleError
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.games.odds import Table
from worker.settings import Settings

T = TypeVar("T")


def known_games() -> Mapping[str, Game]:
    """The built-in games and those in FAIRSETTLE_GAMES_DIR."""
    return Settings(os.environ).rules().games


def known_rules() -> Mapping[str, Game | Hall]:
    """The same, with the halls."""
    return Settings(os.environ).rules().catalog


def game_named(game_id: str) -> Game:
    return _named(known_games(), game_id)


def rules_named(game_id: str) -> Game | Hall:
    return _named(known_rules(), game_id)


def _named(games: Mapping[str, T], game_id: str) -> T:
    if game_id not in games:
        raise FairsettleError(f"no game '{printable(game_id)}'; choose from: {', '.join(games)}")
    return games[game_id]


def table_named(game: Game, spots: int) -> Table:
    """The table that `--spots` asks for."""
    if not game.takes_picks:
        raise FairsettleError(
            f"--spots is for keno, and {game.id} is {game.kind}; name a keno game"
        )
    tables = {table.spots: table for table in game.tables()}
    if spots not in tables:
        raise FairsettleError(f"--spots must be one of: {', '.join(map(str, tables))}")
    return tables[spots]
