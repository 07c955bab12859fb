"""`fairsettle archive`."""

from datetime import datetime
from typing import TYPE_CHECKING

import click
import uvloop

from worker.archive.access import open_store, read_url
from worker.broker.cluster import Cluster
from worker.cli.options import TEXT, TIME, by_option
from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.progress import show_progress
from worker.cli.wiring import load_settings, open_database, relax_collector
from worker.events.log_entry import Author
from worker.ledger.migrate import require_latest_schema

if TYPE_CHECKING:
    from worker.replay.archive_run import ArchiveSummary


@click.command()
@click.option(
    "--before",
    type=TIME,
    required=True,
    help="What was decided before 2026-01-31T03:00Z, a date in UTC, or 30d for 30 days ago.",
)
@click.option("--to", required=True, metavar="URL", help="A folder, or s3://bucket/prefix.")
@click.option("--apply", is_flag=True, help="Move them. Safe to kill and to repeat.")
@click.option("--reason", type=TEXT, default="not given", help="Why, for the record.")
@by_option
@json_option
def command(before: datetime, to: str, apply: bool, reason: str, by: str, as_json: bool) -> None:
    """Move old verdicts from the ledger to Parquet files.

    It changes nothing without --apply, and can run beside the workers. An archived bet can still be
    looked up, reported and checked, but no longer adjusted or voided.
    """
    if not to.strip():
        raise click.UsageError("--to is empty; name a folder, or s3://bucket/prefix")
    url = read_url(to)
    summary = uvloop.run(_run(before, url, Author(by, reason) if apply else None))
    if as_json:
        print_json(summary)
    else:
        _print(summary, url)


async def _run(before: datetime, url: str, author: Author | None) -> "ArchiveSummary":
    settings, store = load_settings(), await open_store(url)

    # Imported late, because it needs pyarrow, which `open_store` has just checked for.
    from worker.replay.archive_run import archive, preview

    relax_collector()
    async with open_database(settings) as database, Cluster(settings.kafka()) as cluster:
        await require_latest_schema(database)
        if author is None:
            return await preview(cluster, database, before)
        with show_progress() as start_stage:
            return await archive(cluster, database, store, before, author, start_stage)


def _print(summary: "ArchiveSummary", url: str) -> None:
    verb = "Archived" if summary.run_id else "Would archive"
    line = f"{verb} {summary.verdicts:,} verdicts to {printable(url)}."
    stdout.print(line, style="bold", soft_wrap=True)
    if summary.waiting:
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
