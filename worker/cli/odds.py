"""`fairsettle odds`: a game's paytable with its exact chances."""

import math
from fractions import Fraction

import click
import rich.table
from rich import box
from rich.text import Text

from worker.cli.output import json_option, multiplier, print_json, printable, stdout
from worker.errors import FairsettleError
from worker.games.catalog import DEFAULT_GAME, Game, builtin_games
from worker.games.odds import Table


@click.command()
@click.argument("game_id", metavar="[GAME]", default=DEFAULT_GAME)
@json_option
def command(game_id: str, as_json: bool) -> None:
    """Print a game's exact odds, computed from its rules.

    GAME is bingo75.v1 unless given.
    """
    games = builtin_games()
    if game_id not in games:
        raise FairsettleError(f"no game '{printable(game_id)}'; choose from: {', '.join(games)}")
    game = games[game_id]
    if as_json:
        print_json({"game": game.id, "tables": [_as_json(game.table())]})
    else:
        _show(game)


def _as_json(table: Table) -> dict[str, object]:
    return {
        "spots": table.spots,
        "rtp": float(table.rtp),
        "rtp_exact": _ratio(table.rtp),
        "hit_rate": float(table.hit_rate),
        "sd": table.sd,
        "outcomes": [
            {
                "count": count,
                "probability": float(chance),
                "probability_exact": _ratio(chance),
                "pay100": table.pay100[count],
            }
            for count, chance in enumerate(table.probabilities)
        ],
    }


def _show(game: Game) -> None:
    table = game.table()
    rows = rich.table.Table(box=box.ROUNDED, border_style="dim", header_style="bold cyan")
    for heading in ("Lines", "Chance", "One in", "Pays", "Share of return"):
        # Folded, since a figure cut short on a narrow terminal would be another figure.
        rows.add_column(heading, justify="right", overflow="fold")
    for count, chance in enumerate(table.probabilities):
        share = table.shares[count]
        rows.add_row(
            str(count),
            _percent(chance),
            _one_in(chance),
            multiplier(table.pay100[count]) if share else "-",
            _percent(share) if share else "-",
            style=None if share else "dim",
        )

    summary = rich.table.Table.grid(padding=(0, 2))
    summary.add_column(style="dim", no_wrap=True)
    summary.add_column(overflow="fold")
    summary.add_row("Return to player", Text(f"{float(table.rtp):.4%}", "bold green"))
    summary.add_row("Exactly", _ratio(table.rtp))
    summary.add_row("Hit rate", f"{float(table.hit_rate):.2%}")
    summary.add_row("Standard deviation", f"{table.sd:.2f} stakes")

    stdout.print(Text.assemble((game.id, "bold"), f": {game.draws} balls; pays include the stake"))
    stdout.print(rows)
    stdout.print(summary)


def _ratio(value: Fraction) -> str:
    return f"{value.numerator}/{value.denominator}"


def _percent(value: Fraction) -> str:
    """Four significant digits, and no exponent however rare the outcome."""
    if not value:
        return "0%"
    decimals = 3 - math.floor(math.log10(value * 100))
    return f"{float(value):.{decimals}%}"


def _one_in(chance: Fraction) -> str:
    if not chance:
        return "never"
    rounds = 1 / chance
    return f"{float(rounds):.2f}" if rounds < 100 else f"{round(rounds):,}"
