"""`fairsettle report`."""

import asyncio
from datetime import UTC, date
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

import click
from msgspec import Struct
from msgspec.structs import astuple
from rich import box
from rich.table import Table

from worker.cli.options import DATE_OR_TIME, ID
from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.whole_ledger import require_whole_ledger
from worker.cli.wiring import load_settings, open_database
from worker.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.files.table import write_table
from worker.files.times import start_of
from worker.ledger.figures import ReportLine, report
from worker.ledger.games import all_games

_PERIODS = {
    "hour": "%Y-%m-%d %H:00",
    "day": "%Y-%m-%d",
    "week": "%G-W%V",
    "month": "%Y-%m",
    "year": "%Y",
    "all": "all",
}


class Row(Struct):
    period: str
    game: str
    wallet_id: str
    currency: str
    rounds: int
    stake_minor: str
    payout_minor: str
    adjustments_minor: str
    observed_rtp: float
    expected_rtp: float
    tolerance: float
    within_tolerance: bool


@click.command()
@click.option("--period", type=click.Choice(_PERIODS), default="month", show_default=True)
@click.option("--timezone", "zone", default="UTC", show_default=True, help="Of periods and dates.")
@click.option(
    "--since",
    type=DATE_OR_TIME,
    help="2026-01-31T03:00Z, a date in that zone, or 30d for 30 days ago.",
)
@click.option("--until", type=DATE_OR_TIME, help="Rounds settled before this time.")
@click.option("--wallet", "wallet_id", type=ID, help="Only this wallet.")
@click.option("--game", type=ID, help="Only this game.")
@click.option("--out", type=Path, metavar="FILE", help="Also write the rows, as .csv or .jsonl.")
@json_option
def command(
    period: str,
    zone: str,
    since: date | None,
    until: date | None,
    wallet_id: str | None,
    game: str | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """RTP per period, game, wallet and currency, for a regulator.

    One honest row in twenty falls outside its 1.96-sigma tolerance, so that is no finding.
    Exit 2 if the ledger lacks answers that Kafka has.
    """
    if zone != "UTC" and zone not in available_timezones():
        raise click.BadParameter("use a name such as Europe/Malta", param_hint="--timezone")
    local = UTC if zone == "UTC" else ZoneInfo(zone)
    span = (start_of(since or EARLIEST_TIME, local), start_of(until or LATEST_TIME, local))
    if span[0] >= span[1]:
        raise click.UsageError("--since must be before --until")

    async def read() -> tuple[list[ReportLine], bool]:
        settings = load_settings()
        async with open_database(settings) as database:
            checked = await require_whole_ledger(settings, database)
            async with database.transaction(deadline=False) as tx:
                games = await all_games(tx, settings.rules().games)
                return await report(tx, games, period, zone, span, wallet_id, game), checked

    lines, checked = asyncio.run(read())
    rows = [_row(line, period) for line in lines]
    if out:
        with write_table(out, Row.__struct_fields__) as write:
            for row in rows:
                write(astuple(row))
    if as_json:
        print_json({"timezone": zone, "rows": rows, "ledger_checked": checked})
    else:
        stdout.print(_table(rows) if rows else "No rounds.", crop=False)


def _row(line: ReportLine, period: str) -> Row:
    figures, rtp = line.figures, line.figures.rtp()
    return Row(
        f"{line.period:{_PERIODS[period]}}" if line.period else period,
        *(line.book.game, line.book.wallet_id, line.book.currency, figures.rounds),
        *(str(figures.stake_minor), str(figures.payout_minor), str(line.adjustments_minor)),
        *(rtp.observed_rtp, rtp.expected_rtp, rtp.tolerance),
        abs(rtp.observed_rtp - rtp.expected_rtp) <= rtp.tolerance,
    )


def _table(rows: list[Row]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in ("Period", "Game", "Wallet", "Currency"):
        table.add_column(heading, overflow="fold", no_wrap=heading in ("Period", "Game"))
    for heading in ("Rounds", "Staked", "Paid", "RTP", "Expected"):
        table.add_column(heading, justify="right", overflow="fold")
    for row in rows:
        table.add_row(
            *map(printable, (row.period, row.game, row.wallet_id, row.currency)),
            *(f"{int(number):,}" for number in (row.rounds, row.stake_minor, row.payout_minor)),
            f"{row.observed_rtp:.2%}{' ' if row.within_tolerance else '*'}",
            f"{row.expected_rtp:.2%} ±{100 * row.tolerance:.2f}",
        )
    table.caption = "Amounts in minor units, adjustments included. * outside the tolerance"
    return table
