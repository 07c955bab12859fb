"""The table of `report --totals`."""

from rich.table import Table

from worker.cli.output import printable
from worker.cli.tables import listing
from worker.core.rtp.revenue import PeriodTotals


def table_of(rows: list[PeriodTotals]) -> Table:
    figures = ["Staked", "Paid", "Adjusted", "GGR", "Refunded"]
    if has_voids := any(row.voids for row in rows):
        figures.append("By voids")
    table = listing(("Period", "Wallet", "Currency", "Funding"), figures, whole=("Period",))
    for row in rows:
        amounts = (row.stake_minor, row.payout_minor, row.adjustments_minor, row.ggr_minor)
        table.add_row(
            *map(printable, (row.period, row.wallet_id, row.currency or "-", row.funding)),
            *(f"{int(amount):,}" for amount in amounts),
            f"{int(row.refunds_minor):,}{'*' if row.refunds_without_stake else ' '}",
            *([f"{int(row.voids_minor):,}"] if has_voids else []),
        )
    table.caption = "Amounts in minor units. * without the refunds whose stake is not known"
    if has_voids:
        table.caption += ". By voids is part of Adjusted"
    return table
