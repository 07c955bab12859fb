"""What the commands print with: results go to stdout, logs and progress to stderr."""

import contextlib
from collections.abc import Iterable

import click
import msgspec
from rich.console import Console


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # On a closed pipe rich and click both exit 1, which here would mean a finding.
        with contextlib.suppress(SystemExit):
            super().on_broken_pipe()
        raise SystemExit(2)


# Ids and seeds come from users, so a string is never read as markup. Style with `rich.text.Text`.
stdout = _Console(markup=False, emoji=False, highlight=False)
stderr = _Console(markup=False, emoji=False, highlight=False, stderr=True)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def print_json(value: object) -> None:
    """Writes one line of UTF-8 JSON. It bypasses rich, which would wrap the line."""
    try:
        click.echo(msgspec.json.encode(value))
    except BrokenPipeError:
        stdout.on_broken_pipe()


def printable(text: str) -> str:
    """Escapes the control characters in a user's text, so that it cannot drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def multiplier(pay100: int) -> str:
    """Formats a multiplier that is in hundredths: 150 as `x1.5`, 400 as `x4`."""
    whole, hundredths = divmod(pay100, 100)
    return f"x{whole:,}.{hundredths:02}".rstrip("0").rstrip(".")


def print_checks(checks: Iterable[tuple[str, bool]]) -> None:
    for claim, holds in checks:
        line = f"{'ok' if holds else 'FALSE':6}{printable(claim)}"
        stdout.print(line, style="green" if holds else "bold red")


def warn(text: str) -> None:
    stderr.print(f"Warning: {text}.", style="yellow", soft_wrap=True)
