"""`fairsettle verifier`."""

import hashlib
from pathlib import Path

import click

from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.wiring import load_settings
from worker.files.source import FileError
from worker.web.verifier import build_verifier


@click.command()
@click.option("--out", type=Path, required=True, metavar="FILE", help="The HTML file to write.")
@json_option
def command(out: Path, as_json: bool) -> None:
    """Write the public verifier: one HTML file in which players check their bets.

    It holds the built-in games and those in FAIRSETTLE_GAMES_DIR, and no secret. It works on any
    host, or opened from a disk. For tickets' links, see `fairsettle draws publish`.
    """
    settings = load_settings()
    games = settings.rules().catalog
    page = build_verifier(games, settings.currency_decimals()).encode()
    try:
        out.write_bytes(page)
    except OSError as error:
        raise FileError(str(out), None, f"cannot be written: {error.strerror}") from None
    digest = hashlib.sha256(page).hexdigest()
    if as_json:
        print_json({"games": list(games), "sha256": digest})
    else:
        stdout.print(f"Wrote {printable(str(out))} with {', '.join(games)}.", soft_wrap=True)
        stdout.print(f"SHA-256 {digest}", soft_wrap=True)
