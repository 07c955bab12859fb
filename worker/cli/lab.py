"""`fairsettle lab`: raw draws for a test laboratory, and statistical tests on them."""

import secrets
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import click
import msgspec
import rich.table
from click.core import ParameterSource
from rich import box
from rich.text import Text

from worker.cli.known_games import game_named
from worker.cli.options import read_with
from worker.cli.output import json_option, print_json, printable, stderr, stdout
from worker.core.errors import FairsettleError
from worker.core.events import fields
from worker.core.fair.draw import MAX_NONCE
from worker.core.games.catalog import DEFAULT_GAME
from worker.core.laboratory.draws import Draw, play_draws, scaling_bias
from worker.files.draws import read_draws

_DRAW_OPTIONS = (
    click.option("--game", "game_id", metavar="GAME", default=DEFAULT_GAME),
    click.option("--draws", type=click.IntRange(1, MAX_NONCE), default=100_000, help="How many."),
    click.option(
        "--server-seed",
        type=read_with(fields.server_seed, "text"),
        default=lambda: secrets.token_hex(32),
        show_default="random",
        help="It is printed, so never give one that is in play.",
    ),
    click.option("--client-seed", type=read_with(fields.client_seed, "text"), default="laboratory"),
    click.option("--first-nonce", type=click.IntRange(0, MAX_NONCE), default=0),
)


def _draw_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_DRAW_OPTIONS):
        function = option(function)
    return function


@click.group(context_settings={"show_default": True})
def command() -> None:
    """Write a game's raw draws, or test them, for a test laboratory."""


@command.command("draw")
@_draw_options
@click.option("--csv", "as_csv", is_flag=True, help="Write CSV, not JSON Lines.")
def write_draws(
    game_id: str, draws: int, server_seed: str, client_seed: str, first_nonce: int, as_csv: bool
) -> None:
    """Write one round's final outcome to a line, for consecutive nonces."""
    game, nonces = game_named(game_id), _nonces(first_nonce, draws)
    stderr.print(_seeds_line(server_seed, client_seed, first_nonce), soft_wrap=True)
    for nonce, draw in zip(nonces, play_draws(game, server_seed, client_seed, nonces), strict=True):
        row = _row(nonce, draw)
        if as_csv and nonce == first_nonce:
            print(",".join(row))
        print(",".join(map(_cell, row.values())) if as_csv else msgspec.json.encode(row).decode())
    sys.stdout.flush()


@command.command("test")
@click.argument("file", required=False)
@_draw_options
@click.option(
    "--significance",
    type=click.FloatRange(1e-9, 0.5),
    default=0.001,
    help="How often honest draws may fail, over all the tests together.",
)
@json_option
def run_tests(
    file: str | None,
    game_id: str,
    draws: int,
    server_seed: str,
    client_seed: str,
    first_nonce: int,
    significance: float,
    as_json: bool,
) -> None:
    """Run chi-square, runs, serial correlation and duplicates tests. Exits 1 if one fails.

    They are run on fresh draws, or on those in FILE: CSV or JSON with a column of balls or a
    column for each ball, or - for standard input. Sorted balls skip the tests of order.
    """
    if not find_spec("scipy"):
        raise FairsettleError("the tests need SciPy: pip install 'fairsettle[lab]'")
    from worker.core.laboratory.battery import examine

    if not significance > 0:  # click's range lets NaN through
        raise click.UsageError("--significance must be a number, such as 0.001")
    game = game_named(game_id)
    origin: dict[str, object]
    if file is None:
        findings = examine(
            game, play_draws(game, server_seed, client_seed, _nonces(first_nonce, draws))
        )
        origin = {
            "scheme": game.scheme,
            "server_seed": server_seed,
            "client_seed": client_seed,
            "first_nonce": first_nonce,
            "scaling_bias": scaling_bias(game),
        }
    else:
        source_of = click.get_current_context().get_parameter_source
        for name in ("draws", "server_seed", "client_seed", "first_nonce"):
            if source_of(name) is ParameterSource.COMMANDLINE:
                raise click.UsageError(f"--{name.replace('_', '-')} is for fresh draws, not a FILE")
        findings, origin = examine(game, read_draws(file, game), may_be_sorted=True), {}
    threshold = findings.threshold(significance)
    tests = [
        {"part": part, **found._asdict(), "passed": _passed(found.p_value, threshold)}
        for part, found in findings.results
    ]
    failed = any(test["passed"] is False for test in tests)
    document = {
        "verdict": "fail" if failed else "pass",
        "game": game.id,
        "draws": findings.draws,
        **origin,
        "significance": significance,
        "threshold": threshold,
        "tests": tests,
        "sorted": findings.sorted_parts,
    }
    (print_json if as_json else _show)(document)
    if failed:
        sys.exit(1)


def _passed(p_value: float | None, threshold: float) -> bool | None:
    return None if p_value is None else p_value >= threshold


def _nonces(first: int, count: int) -> range:
    if first + count - 1 > MAX_NONCE:
        raise click.UsageError("the last nonce would be past 2^53 - 1; lower --first-nonce")
    return range(first, first + count)


def _row(nonce: int, draw: Draw) -> dict[str, object]:
    return {"nonce": nonce, **{k: v for k, v in draw._asdict().items() if v is not None}}


def _cell(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _seeds_line(server_seed: str, client_seed: str, first_nonce: int) -> str:
    return printable(
        f"Server seed {server_seed}, client seed {client_seed}, from nonce {first_nonce}"
    )


def _show(document: dict[str, Any]) -> None:
    table = rich.table.Table(box=box.ROUNDED, border_style="dim", header_style="bold cyan")
    for heading in ("Part", "Test", "Statistic", "If honest", "p"):
        table.add_column(heading, justify="right" if heading in ("Statistic", "p") else "left")
    for test in document["tests"]:
        if test["passed"] is None:
            table.add_row(test["part"], test["test"], "not run", test["honest"], "-", style="dim")
        else:
            p_value = f"{test['p_value']:.3g}" + ("" if test["passed"] else " FAIL")
            cells = test["test"], f"{test['statistic']:,.2f}", test["honest"], p_value
            table.add_row(test["part"], *cells, style=None if test["passed"] else "bold red")
    stdout.print(table)
    if "scheme" in document:
        seeds = (document[name] for name in ("server_seed", "client_seed", "first_nonce"))
        stdout.print(_seeds_line(*seeds), soft_wrap=True)
        stdout.print(
            f"Scaling in the {document['scheme']} scheme changes any chance by at most "
            f"{document['scaling_bias']:.2g} of itself."
        )
    if parts := ", ".join(document["sorted"]):
        note = f"The tests of order could not run, because every draw has these sorted: {parts}."
        stdout.print(note, style="yellow", soft_wrap=True)
    ran = [test["passed"] for test in document["tests"] if test["passed"] is not None]
    summary = (
        f": {ran.count(False)} of {len(ran)} tests have p below {document['threshold']:.2g}, "
        f"in {document['draws']:,} draws of {document['game']}"
    )
    stdout.print(
        Text.assemble((document["verdict"], "bold green" if all(ran) else "bold red"), summary)
    )
