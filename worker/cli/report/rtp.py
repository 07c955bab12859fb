"""The rows and the table of the RTP report."""

from msgspec import Struct
from rich import box
from rich.table import Table

from worker.cli.output import printable
from worker.ledger.figures import ReportLine
from worker.rtp.periods import period_name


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


def row_of(line: ReportLine, period: str) -> Row:
    figures, rtp = line.figures, line.figures.rtp()
    return Row(
        period_name(period, line.period),
        *(line.book.game, line.book.wallet_id, line.book.currency, figures.rounds),
        *(str(figures.stake_minor), str(figures.payout_minor), str(line.adjustments_minor)),
        *(rtp.observed_rtp, rtp.expected_rtp, rtp.tolerance),
        abs(rtp.observed_rtp - rtp.expected_rtp) <= rtp.tolerance,
    )


def table_of(rows: list[Row]) -> Table:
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
