"""`fairsettle replay`."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import uvloop
from msgspec.structs import astuple

from worker.cli.options import TEXT, who
from worker.cli.output import json_option, print_json
from worker.cli.replay.report import print_summary
from worker.cli.replay.scanning import jobs_option, open_scan, range_options, read_scope
from worker.cli.wiring import load_settings
from worker.files.table import write_table
from worker.services.history.findings import Difference, Findings, Summary
from worker.services.history.replay.run import replay
from worker.services.history.scope import Permissions, Scope
from worker.settings import Settings

_NEED_APPLY = (
    *("reason", "by", "claw_back", "acknowledge_loss"),
    *("resend_to", "resend_rejections_to", "trust_ledger"),
)


@click.command()
@range_options
@click.option("--since-backup", is_flag=True, help="Only what a restored database lacks.")
@click.option("--archive", metavar="FILE", help="`kcat -J` output, for bets the topic has lost.")
@click.option("--skip-archived", is_flag=True, help="Leave what `archive` has moved unchecked.")
@click.option("--out", type=Path, metavar="FILE", help="Write every difference, as .csv or .jsonl.")
@jobs_option
@click.option("--apply", is_flag=True, help="Repair what is found. Safe to kill and to repeat.")
@click.option("--reason", type=TEXT, help="Why, for the record.")
@click.option("--by", type=TEXT, help="Who, for the record.  [default: user@host]")
@click.option("--claw-back", is_flag=True, help="Also take back what players were overpaid.")
@click.option("--acknowledge-loss", is_flag=True, help="Accept that bets are gone, and resume.")
@click.option("--resend-to", metavar="TOPIC", help="Send the range's payouts there again.")
@click.option("--resend-rejections-to", metavar="TOPIC", help="The same for its rejections.")
@click.option("--trust-ledger", is_flag=True, help="Resend rows that nothing else bears out.")
@json_option
def command(out: Path | None, jobs: int | None, apply: bool, as_json: bool, **options: Any) -> None:
    """Derive bets again, and compare with the ledger and the events.

    With no range it checks everything. It changes nothing without --apply.
    Exit 0: no differences, or all mended. Exit 1: some remain, or a partition is held.
    """
    granted = {name: value for name in _NEED_APPLY if (value := options.pop(name))}
    if granted and not apply:
        raise click.UsageError(f"--{next(iter(granted)).replace('_', '-')} needs --apply")
    scope = read_scope(options)
    if scope.since_backup and not replace(scope, since_backup=False).is_everything:
        raise click.UsageError("--since-backup finds its own range; give it no range or filter")
    if scope.since_backup and granted.keys() & {"resend_to", "resend_rejections_to"}:
        raise click.UsageError("--since-backup cannot resend; do that afterwards, with --since")
    if out and scope.archive and out.resolve() == Path(scope.archive).resolve():
        raise click.UsageError("--out would overwrite the archive")
    permissions = replace(Permissions(who(), "not given"), **granted) if apply else None

    with contextlib.ExitStack() as stack:
        write = out and stack.enter_context(write_table(out, Difference.__struct_fields__))
        findings = Findings(lambda difference: write and write(astuple(difference)))
        summary = uvloop.run(run_replay(load_settings(), scope, permissions, findings, jobs))
    if as_json:
        print_json(summary)
    else:
        print_summary(summary)
    if summary.differences != summary.mended:
        raise SystemExit(1)


async def run_replay(
    settings: Settings,
    scope: Scope,
    permissions: Permissions | None,
    findings: Findings,
    jobs: int | None = None,
) -> Summary:
    async with open_scan(settings, scope, jobs) as (context, crew):
        return await replay(replace(context, findings=findings), crew, permissions)
