"""The command line. Exit 0: fine. 1: a finding. 2: the job could not be done."""

import importlib
import sys

import click

from worker.errors import FairsettleError

# Each name is a module here that defines `command`. They load on use, so that `verify` does not
# wait for Faust to import.
COMMANDS = (
    *("alarms", "audit", "demo", "doctor", "local", "migrate", "odds", "price", "replay"),
    *("report", "run", "seeds", "settle", "simulate", "verify"),
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"worker.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fairsettle")
def fairsettle() -> None:
    """Settle provably fair bets from Kafka into Postgres, exactly once."""


def main() -> None:
    try:
        sys.exit(fairsettle.main(prog_name="fairsettle", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        sys.exit(130)
    except SystemExit as stop:
        # When the reader leaves, as `head` does, click exits 1, which here would report a finding.
        if isinstance(stop.__context__, BrokenPipeError):
            sys.exit(2)
        raise
    except (FairsettleError, OSError) as error:
        click.echo(f"fairsettle: {error}", err=True)
        sys.exit(2)
