"""`fairsettle local`: a Kafka and a Postgres to develop against."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import click

from worker.core.errors import FairsettleError
from worker.local import detached
from worker.local.python import module_arguments
from worker.settings import Settings

_DEFAULT_DIRECTORY = ".fairsettle"

_directory_option = click.option(
    "--dir",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    default=_DEFAULT_DIRECTORY,
    show_default=True,
    help="Where the stack keeps its data, keys and logs.",
)


@click.group("local")
def command() -> None:
    """Run real Kafka and Postgres on loopback, without Docker."""


@command.command()
@_directory_option
def up(directory: Path) -> None:
    """Start both in the background, with tables and topics."""
    click.echo(f"Starting Kafka and Postgres in {directory}", err=True)
    settings = detached.up(directory, Settings(os.environ).installation())
    # A secret that the shell gives as a file belongs to some other deployment.
    replaced = {f"{name}_FILE" for name in settings}
    inherited = {name: value for name, value in os.environ.items() if name not in replaced}
    migrate = [sys.executable, *module_arguments("worker"), "migrate"]
    if subprocess.run(migrate, env=inherited | settings, check=False).returncode != 0:
        raise FairsettleError(
            f"the servers in {directory} are running but could not be prepared: "
            "run `fairsettle local up` again, or `fairsettle local down`"
        )
    click.echo(f"Ready. To use it: export $(fairsettle local env{_flag(directory)})", err=True)


@command.command()
@_directory_option
def env(directory: Path) -> None:
    """Print the running stack's settings as KEY=value lines."""
    for name, value in detached.env(directory).items():
        click.echo(f"{name}={value}")


@command.command()
@_directory_option
def down(directory: Path) -> None:
    """Stop both. Data and keys stay until the directory is deleted."""
    if detached.down(directory):
        click.echo(f"Stopped. Data and keys are kept in {directory}", err=True)
    else:
        click.echo(f"Nothing was running in {directory}", err=True)


def _flag(directory: Path) -> str:
    return "" if directory == Path(_DEFAULT_DIRECTORY) else f" --dir {shlex.quote(str(directory))}"
