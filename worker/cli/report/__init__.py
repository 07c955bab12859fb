"""`fairsettle report`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from datetime import date, tzinfo
from pathlib import Path
from typing import TypeVar

import click
from msgspec import Struct

from worker.cli.options import DATE_OR_TIME, ID, ZONE, span_of
from worker.cli.output import json_option, print_json, stdout
from worker.cli.report import draws, rtp, totals
from worker.cli.report.rtp import BandRow, Row
from worker.cli.tables import print_listing
from worker.cli.whole_ledger import require_whole_ledger
from worker.cli.wiring import load_settings, open_database
from worker.core.draws.accounts import Account
from worker.core.money import MAX_STAKE_MINOR
from worker.core.rtp.periods import PERIODS
from worker.core.rtp.revenue import PeriodTotals
from worker.files.table import write_table
from worker.stores.archive.access import Archive
from worker.stores.archive.sums import draws_report, money_report, rtp_report
from worker.stores.ledger.games import all_games
from worker.stores.ledger.reconciliation import Selection
from worker.stores.postgres.database import Transaction

T = TypeVar("T")

_POWERS_OF_TEN = [10**power for power in range(1, len(str(MAX_STAKE_MINOR)))]


@click.command()
@click.option(
    "--totals",
    "as_totals",
    is_flag=True,
    help="Stakes, payouts, refunds, adjustments and revenue, in place of RTP.",
)
@click.option(
    "--draws", "as_draws", is_flag=True, help="What each wallet owes for shared draws, or is owed."
)
@click.option("--period", type=click.Choice(PERIODS), help="[default: month; with --totals, day]")
@click.option(
    "--timezone", "zone", type=ZONE, default="UTC", show_default=True, help="Of periods and dates."
)
@click.option(
    "--since",
    type=DATE_OR_TIME,
    help="2026-01-31T03:00Z, a date in that zone, or 30d for 30 days ago.",
)
@click.option("--until", type=DATE_OR_TIME, help="Rounds settled before this time.")
@click.option("--wallet", "wallet_id", type=ID, help="Only this wallet.")
@click.option("--game", type=ID, help="Only this game.")
@click.option("--by-game", is_flag=True, help="Split the totals by game, as RTP always is.")
@click.option(
    "--by-stake", is_flag=True, help="Split each row into bands: stakes of 1-9, 10-99 and so on."
)
@click.option(
    "--band-from",
    "own_edges",
    type=click.IntRange(1, MAX_STAKE_MINOR),
    multiple=True,
    metavar="STAKE",
    help="Split by your own bands: one begins at this stake, in minor units. Repeat it for more.",
)
@click.option("--out", type=Path, metavar="FILE", help="Also write the rows, as .csv or .jsonl.")
@json_option
def command(
    as_totals: bool,
    as_draws: bool,
    period: str | None,
    zone: tzinfo,
    since: date | None,
    until: date | None,
    wallet_id: str | None,
    game: str | None,
    by_game: bool,
    by_stake: bool,
    own_edges: tuple[int, ...],
    out: Path | None,
    as_json: bool,
) -> None:
    """RTP per period, game, wallet and currency, for a regulator.

    One honest row in twenty falls outside its 1.96-sigma tolerance, so that is no finding.
    Exit 2 if the ledger lacks answers that Kafka has.
    """
    span, period = span_of(since, until, zone), period or ("day" if as_totals else "month")
    edges = sorted(set(own_edges)) or (_POWERS_OF_TEN if by_stake else [])
    if edges and as_totals:
        raise click.UsageError("stake bands split the RTP report; leave out --totals")
    if as_draws and (as_totals or edges or by_game):
        raise click.UsageError("--draws goes with no other split; for one game, give --game")
    archive, selection = Archive(load_settings().archive()), Selection(*span, wallet_id, game)

    async def read_rtp(tx: Transaction) -> list[Row]:
        games = await all_games(tx, load_settings().rules().games)
        lines = await rtp_report(archive, tx, games, selection, period, zone, edges)
        if edges:
            return [rtp.band_row_of(line, period, zone, edges) for line in lines]
        return [rtp.row_of(line, period, zone) for line in lines]

    async def read_totals(tx: Transaction) -> list[PeriodTotals]:
        return await money_report(archive, tx, selection, period, zone, by_game)

    async def read_draws(tx: Transaction) -> list[Account]:
        return await draws_report(archive, tx, selection, period, zone)

    rows: Sequence[Struct]
    if as_draws:
        rows, checked = asyncio.run(_from_whole_ledger(read_draws))
        columns, table = Account.__struct_fields__, draws.table_of(rows)
    elif as_totals:
        rows, checked = asyncio.run(_from_whole_ledger(read_totals))
        columns = tuple(x for x in PeriodTotals.__struct_fields__ if by_game or x != "game")
        table = totals.table_of(rows, by_game)
    else:
        rows, checked = asyncio.run(_from_whole_ledger(read_rtp))
        columns, table = (BandRow if edges else Row).__struct_fields__, rtp.table_of(rows)
    if out:
        with write_table(out, columns, whole=True) as write:
            for row in rows:
                write([getattr(row, column) for column in columns])
    if as_json:
        print_json({"timezone": str(zone), "rows": rows, "ledger_checked": checked})
    elif rows:
        print_listing(table)
    else:
        stdout.print("No rounds.")


async def _from_whole_ledger(read: Callable[[Transaction], Awaitable[T]]) -> tuple[T, bool]:
    """Returns what was read, and whether the ledger was compared with Kafka first."""
    settings = load_settings()
    async with open_database(settings) as database:
        checked = await require_whole_ledger(settings, database)
        async with database.transaction("REPEATABLE READ", deadline=False) as tx:
            return await read(tx), checked
