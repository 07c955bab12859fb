"""`fairsettle odds`: a game's paytables with their exact chances."""

from pathlib import Path

import click

from worker.cli.known_games import game_named, known_games, table_named
from worker.cli.odds.report import as_document, show, warnings_of
from worker.cli.output import json_option, print_json, warn
from worker.core.games.catalog import DEFAULT_GAME, Game
from worker.files.games import read_game
from worker.files.source import STDIN


@click.command()
@click.argument("name", metavar="[GAME or FILE]", default=DEFAULT_GAME)
@click.option("--spots", type=int, metavar="N", help="Only keno's table for this many picks.")
@json_option
def command(name: str, spots: int | None, as_json: bool) -> None:
    """Print a game's exact odds, computed from its rules.

    GAME is bingo75.v1 unless given. FILE is a game's TOML file, or - for standard input; it is
    checked as a worker would check it.
    """
    game = _game(name)
    tables = game.tables() if spots is None else [table_named(game, spots)]
    if as_json:
        print_json(as_document(game, tables))
    else:
        show(game, tables)
        for warning in warnings_of(tables):
            warn(warning)


def _game(name: str) -> Game:
    # An obvious path skips FAIRSETTLE_GAMES_DIR, so a broken file there cannot block this one.
    is_path = name == STDIN or "/" in name or name.lower().endswith(".toml")
    if is_path or (name not in known_games() and Path(name).is_file()):
        return read_game(name)
    return game_named(name)
