"""`fairsettle export`."""

import asyncio
import signal
from datetime import date, tzinfo
from pathlib import Path

import click
import msgspec

from worker.cli.options import DATE_OR_TIME, ID, ZONE, span_of
from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.whole_ledger import require_whole_ledger
from worker.cli.wiring import load_settings, open_database
from worker.files.table import WriteRow, write_table
from worker.stores.archive.access import Archive
from worker.stores.archive.export import export_rows
from worker.stores.ledger.reconciliation import EXPORT_COLUMNS, Selection


@click.command()
@click.option(
    "--since", type=DATE_OR_TIME, help="2026-01-31T03:00Z, a date, or 2h for 2 hours ago."
)
@click.option("--until", type=DATE_OR_TIME, help="What was decided before this time.")
@click.option("--timezone", "zone", type=ZONE, default="UTC", show_default=True, help="Of dates.")
@click.option("--wallet", "wallet_id", type=ID, help="Only this wallet.")
@click.option("--out", type=Path, required=True, metavar="FILE", help="A .csv or .jsonl file.")
@json_option
def command(
    since: date | None,
    until: date | None,
    zone: tzinfo,
    wallet_id: str | None,
    out: Path,
    as_json: bool,
) -> None:
    """Write a row for each payout, rejection and adjustment, oldest first.

    The file appears only once it is complete. Exit 2 if the ledger lacks answers that Kafka has.
    """
    selection = Selection(*span_of(since, until, zone), wallet_id)
    # Treat SIGTERM like Ctrl-C, so that the unfinished file is removed.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with write_table(out, EXPORT_COLUMNS, whole=True) as write:
            count, checked = asyncio.run(_export(selection, write))
    finally:
        signal.signal(signal.SIGTERM, before)
    if as_json:
        print_json({"rows": count, "ledger_checked": checked})
    else:
        rows = "1 row" if count == 1 else f"{count:,} rows"
        stdout.print(f"Wrote {rows} to {printable(str(out))}.", soft_wrap=True)


async def _export(selection: Selection, write: WriteRow) -> tuple[int, bool]:
    """Returns how many rows it wrote, and whether the ledger was compared with Kafka."""
    settings, count = load_settings(), 0
    async with open_database(settings) as database:
        checked = await require_whole_ledger(settings, database)
        async with database.transaction("REPEATABLE READ", deadline=False) as tx:
            async for row in export_rows(Archive(settings.archive()), tx, selection):
                write(msgspec.to_builtins(row))  # formats times as in the events
                count += 1
    return count, checked
