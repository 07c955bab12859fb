"""The table of `report --totals`."""

from rich.table import Table

from worker.cli.money import money
from worker.cli.output import printable
from worker.cli.tables import listing
from worker.core.rtp.revenue import PeriodTotals


def table_of(rows: list[PeriodTotals], by_game: bool = False) -> Table:
    figures = ["Staked", "Paid", "Adjusted", "GGR", "Refunded"]
    if has_voids := any(row.voids for row in rows):
        figures.append("By voids")
    names = ["Period", "Wallet", "Funding", *(["Game"] if by_game else [])]
    table = listing(names, figures, whole=("Period",))
    for row in rows:
        amounts = (row.stake_minor, row.payout_minor, row.adjustments_minor, row.ggr_minor)
        table.add_row(
            *map(printable, (row.period, row.wallet_id, row.funding)),
            *([printable(row.game or "-")] if by_game else []),
            *(money(amount, row.currency) for amount in amounts),
            money(row.refunds_minor, row.currency) + ("*" if row.refunds_without_stake else " "),
            *([money(row.voids_minor, row.currency)] if has_voids else []),
        )
    table.caption = "* without the refunds whose stake is not known"
    if has_voids:
        table.caption += ". By voids is part of Adjusted"
    return table
