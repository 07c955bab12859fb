"""`fairsettle doctor`."""

import asyncio

import click
from rich.text import Text

from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.wiring import load_settings
from worker.doctor.examine import examine

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red", "skipped": "dim"}


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Check all that a worker needs, and say how to fix each fault.

    Run it with the worker's own settings. It changes nothing, and prints no secret.
    Exit 0: fine, perhaps with warnings. Exit 1: a check failed. Exit 2: a check crashed.
    """
    report = asyncio.run(examine(load_settings()))
    if as_json:
        checks = [{"check": check, **finding._asdict()} for check, finding in report.lines()]
        print_json({"ok": report.is_fine, "checks": checks})
    else:
        for check, (status, detail) in report.lines():
            line = Text.assemble((f"{status:9}", _STYLES[status]), f"{check:14}", printable(detail))
            stdout.print(line, soft_wrap=True)
    if report.crashes:
        raise BaseExceptionGroup("checks crashed", report.crashes)
    if not report.is_fine:
        raise SystemExit(1)
