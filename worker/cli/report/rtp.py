"""The rows and the table of the RTP report."""

import math
from collections.abc import Sequence
from datetime import tzinfo

from msgspec import Struct
from msgspec.structs import asdict
from rich.table import Table

from worker.cli.money import money
from worker.cli.output import printable
from worker.cli.tables import listing
from worker.core.rtp.periods import period_name
from worker.core.rtp.report import ReportLine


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
    tolerance: float | None
    """None for the tickets of shared draws, which are not independent rounds."""
    within_tolerance: bool | None
    voids: int
    voids_minor: str


class BandRow(Row):
    """A row for one band of stakes. Both bounds are inclusive."""

    stake_from_minor: str
    stake_to_minor: str | None
    """None for the highest band."""


def band_row_of(line: ReportLine, period: str, zone: tzinfo, edges: Sequence[int]) -> BandRow:
    least = edges[line.band - 1] if line.band else 1
    most = str(edges[line.band] - 1) if line.band < len(edges) else None
    row = row_of(line, period, zone)
    return BandRow(**asdict(row), stake_from_minor=str(least), stake_to_minor=most)


def row_of(line: ReportLine, period: str, zone: tzinfo) -> Row:
    figures, rtp = line.figures, line.figures.rtp()
    band = None if math.isnan(figures.variance) else rtp.tolerance
    return Row(
        period_name(period, line.period, zone),
        *(line.book.game, line.book.wallet_id, line.book.currency, figures.rounds),
        *(str(figures.stake_minor), str(figures.payout_minor), str(line.adjustments_minor)),
        *(rtp.observed_rtp, rtp.expected_rtp, band),
        None if band is None else abs(rtp.observed_rtp - rtp.expected_rtp) <= band,
        *(line.voids, str(line.voids_minor)),
    )


def table_of(rows: list[Row]) -> Table:
    names = ["Period", "Game", "Wallet"]
    figures = ["Rounds", "Staked", "Paid", "RTP", "Expected"]
    if any(isinstance(row, BandRow) for row in rows):
        names.append("Stakes")
    if has_voids := any(row.voids for row in rows):
        figures.append("Voids")
    table = listing(names, figures, whole=("Period", "Game"))
    for row in rows:
        voided = money(row.voids_minor, row.currency, signed=True)
        table.add_row(
            *map(printable, (row.period, row.game, row.wallet_id)),
            *([_band_name(row)] if isinstance(row, BandRow) else []),
            f"{row.rounds:,}",
            *(money(amount, row.currency) for amount in (row.stake_minor, row.payout_minor)),
            f"{row.observed_rtp:.2%}{'*' if row.within_tolerance is False else ' '}",
            f"{row.expected_rtp:.2%}"
            + ("" if row.tolerance is None else f" ±{100 * row.tolerance:.2f}"),
            *([f"{row.voids:,} for {voided}"] if has_voids else []),
        )
    table.caption = "Adjustments are included. * outside the tolerance"
    if has_voids:
        table.caption += ". Voided rounds count as they were played"
    return table


def _band_name(row: BandRow) -> str:
    least, most = money(row.stake_from_minor, row.currency), row.stake_to_minor
    return f"{least} to {money(most, row.currency)}" if most else f"{least} and up"
