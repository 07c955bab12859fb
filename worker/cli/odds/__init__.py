"""`fairsettle odds`: a game's paytables with their exact chances."""

from pathlib import Path

import click

from worker.cli.known_games import known_rules, rules_named, table_named
from worker.cli.odds.hall import DEFAULT_CARDS, hall_document, hall_warnings, show_hall
from worker.cli.odds.report import as_document, show, warnings_of
from worker.cli.output import json_option, print_json, warn
from worker.core.draws.record import MOST_CARDS
from worker.core.games.catalog import DEFAULT_GAME, Game
from worker.core.games.hall import Hall
from worker.files.games import read_rules
from worker.files.source import STDIN


@click.command()
@click.argument("name", metavar="[GAME or FILE]", default=DEFAULT_GAME)
@click.option("--spots", type=int, metavar="N", help="Only keno's table for this many picks.")
@click.option(
    "--cards",
    type=click.IntRange(1, MOST_CARDS),
    metavar="N",
    help=f"A hall's chances with this many cards in a draw.  [default: {DEFAULT_CARDS}]",
)
@json_option
def command(name: str, spots: int | None, cards: int | None, as_json: bool) -> None:
    """Print a game's exact odds, or a hall's prizes, computed from its rules.

    GAME is bingo75.v1 unless given. FILE is a game's TOML file, or - for standard input; it is
    checked as a worker would check it.
    """
    game = _game(name)
    if isinstance(game, Hall):
        if spots is not None:
            raise click.UsageError(f"--spots is for keno, and {game.id} is a hall")
        _print_hall(game, cards or DEFAULT_CARDS, as_json)
        return
    if cards is not None:
        raise click.UsageError(f"--cards is for a hall, and {game.id} is not one")
    tables = game.tables() if spots is None else [table_named(game, spots)]
    if as_json:
        print_json(as_document(game, tables))
    else:
        show(game, tables)
        for warning in warnings_of(tables):
            warn(warning)


def _print_hall(hall: Hall, cards: int, as_json: bool) -> None:
    if as_json:
        print_json(hall_document(hall, cards))
    else:
        show_hall(hall, cards)
        for warning in hall_warnings(hall, cards):
            warn(warning)


def _game(name: str) -> Game | Hall:
    # An obvious path skips FAIRSETTLE_GAMES_DIR, so a broken file there cannot block this one.
    is_path = name == STDIN or "/" in name or name.lower().endswith(".toml")
    if is_path or (name not in known_rules() and Path(name).is_file()):
        return read_rules(name)
    return rules_named(name)
