"""The command line: a module or package for each command, and the helpers that they share.

A command reads its options, wires the other packages together and prints the result. The rules and
the storage are in those packages, and none of them imports this one.

Exit 0: fine. 1: a finding. 2: the job could not be done.
"""

import importlib
import io
import sys

import click

from worker.cli.crash import describe_crash
from worker.core.errors import FairsettleError

# Each name is a module or package here that defines `command`. Only the one that runs is imported,
# so that neither `verify` nor `--help` waits for Faust.
COMMANDS = {
    "alarms": "List and acknowledge the monitor's alarms.",
    "archive": "Move old verdicts from Postgres to Parquet files.",
    "audit": "Test a file of played rounds for drift.",
    "demo": "Settle bets on a local Kafka and Postgres, and check the result.",
    "doctor": "Check all that a worker needs, and say how to fix each fault.",
    "draws": "Run bingo halls and scheduled keno.",
    "erase": "Remove what identifies a player, and keep the money.",
    "export": "Write a row for each payout, rejection and adjustment.",
    "games": "Close and reopen games.",
    "lab": "Write a game's raw draws, or test them, for a test laboratory.",
    "limits": "Limit stakes, wins and currencies.",
    "local": "Run real Kafka and Postgres on loopback, without Docker.",
    "log": "Show who changed what, when and why.",
    "migrate": "Prepare the database and the topics.",
    "odds": "Print a game's exact odds, or a hall's prizes.",
    "price": "Value a card, or a hall of cards, after the balls drawn so far.",
    "replay": "Derive bets again, and compare with the ledger and the events.",
    "report": "Sum RTP or money by period, game, wallet and currency.",
    "run": "Run the worker.",
    "seeds": "Create, import, reveal, rotate and rekey server seeds.",
    "serve": "Serve the HTTP API, and settle nothing.",
    "settle": "Settle a file of bets, with no Kafka or Postgres.",
    "simulate": "Write made-up rounds, to test the checks and drill the alerts.",
    "transparency": "Check the public log, or print its key.",
    "verifier": "Write the page in which players check their bets.",
    "verify": "Draw a round from its seeds, or check a draw's record or a receipt.",
    "void": "Undo settled bets.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"worker.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fairsettle")
def fairsettle() -> None:
    """Settle provably fair bets from Kafka into Postgres, exactly once."""


def main() -> None:
    code = 2
    try:
        code = _run()
    except BaseException as error:
        click.echo(describe_crash(error), err=True)
    finally:
        sys.exit(code)  # even if the crash could not be printed: Python itself would exit 1


def _run() -> int:
    """Runs the command and returns its exit code. Whatever this raises is a crash."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # its encoding may lack some letters
    try:
        return fairsettle.main(prog_name="fairsettle", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return 2
    except (click.Abort, KeyboardInterrupt) as stop:
        if isinstance(stop.__cause__, EOFError):  # click mistakes every EOFError for Ctrl-D
            raise
        return 130
    except SystemExit as stop:
        # On a closed pipe, as with `| head`, click exits 1, which here would mean a finding.
        if isinstance(stop.__context__, BrokenPipeError):
            return 2
        if not isinstance(stop.code, int | None):
            raise
        return stop.code or 0
    except (FairsettleError, OSError) as error:
        click.echo(f"fairsettle: {error}", err=True)
        return 2
