"""`fairsettle archive`."""

from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

import click
import uvloop

from worker.cli.options import TEXT, TIME, by_option
from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.replay.scanning import jobs_option, open_scan
from worker.cli.wiring import load_settings
from worker.core.events.log_entry import Author
from worker.services.history.findings import Kind
from worker.services.history.scope import Scope
from worker.stores.archive.access import Archive, open_store, read_url

if TYPE_CHECKING:
    from worker.services.history.archive.run import ArchiveSummary

_ACCEPTABLE = (Kind.OVERPAID, Kind.ANSWERED_TWICE, Kind.OTHER_BET, Kind.CANNOT_TELL)


@click.command()
@click.option(
    "--before",
    type=TIME,
    required=True,
    help="What was decided before 2026-01-31T03:00Z, a date in UTC, or 30d for 30 days ago.",
)
@click.option("--to", required=True, metavar="URL", help="A folder, or s3://bucket/prefix.")
@click.option(
    "--accept",
    type=click.Choice([kind.value for kind in _ACCEPTABLE]),
    multiple=True,
    help="Archive verdicts with this difference as they are. Repeatable.",
)
@jobs_option
@click.option("--apply", is_flag=True, help="Move them. Safe to kill and to repeat.")
@click.option("--reason", type=TEXT, default="not given", help="Why, for the record.")
@by_option
@json_option
def command(
    before: datetime,
    to: str,
    accept: tuple[str, ...],
    jobs: int | None,
    apply: bool,
    reason: str,
    by: str,
    as_json: bool,
) -> None:
    """Check old verdicts as a replay does, and move them from the ledger to Parquet files.

    It changes nothing without --apply, and can run beside the workers. An archived bet can still be
    looked up, reported and checked, but no longer adjusted or voided.
    Exit 1: it found differences, and those verdicts stay.
    """
    if not to.strip():
        raise click.UsageError("--to is empty; name a folder, or s3://bucket/prefix")
    url = read_url(to)
    summary = uvloop.run(_run(before, accept, url, jobs, Author(by, reason) if apply else None))
    if as_json:
        print_json(summary)
    else:
        _print(summary, url)
    if summary.differences:
        raise SystemExit(1)


async def _run(
    before: datetime, accepted: tuple[str, ...], url: str, jobs: int | None, author: Author | None
) -> "ArchiveSummary":
    settings, store = load_settings(), await open_store(url)

    # Imported late, because it needs pyarrow, which `open_store` has just checked for.
    from worker.services.history.archive.run import Request, archive, preview

    async with open_scan(settings, Scope(), jobs) as (context, crew):
        context, request = replace(context, archive=Archive(url)), Request(before, accepted)
        if author is None:
            return await preview(context, crew, request)
        return await archive(context, crew, store, request, author)


def _print(summary: "ArchiveSummary", url: str) -> None:
    verb = "Archived" if summary.run_id else "Would archive"
    line = f"{verb} {summary.verdicts:,} verdicts to {printable(url)}."
    stdout.print(line, style="bold", soft_wrap=True)
    for note in summary.notes:
        stdout.print(f"Note: {printable(note)}.", style="yellow", soft_wrap=True)
    if summary.differences:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in summary.differences.items())
        stdout.print(
            f"Found differences: {kinds}. {summary.waiting:,} verdicts that are old enough stay. "
            "Repair them with `fairsettle replay --apply`. If a kind is to stay as it is, name it "
            "with --accept.",
            style="red",
            soft_wrap=True,
        )
    elif summary.waiting:
        stdout.print(
            f"{summary.waiting:,} more are old enough, and stay for now. Verdicts leave in order, "
            "and only once they are announced and the monitor has seen them: check that a worker "
            "is running, with FAIRSETTLE_MONITOR on.",
            style="yellow",
            soft_wrap=True,
        )
    if summary.run_id:
        stdout.print(f"Wrote {summary.size_bytes:,} bytes. Recorded as run {summary.run_id}.")
    else:
        stdout.print("Nothing was changed. To move them, add --apply.")
