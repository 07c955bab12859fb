"""The table of `report --draws`."""

from rich.table import Table

from worker.cli.money import money
from worker.cli.output import printable
from worker.cli.tables import listing
from worker.core.draws.accounts import Account


def table_of(rows: list[Account]) -> Table:
    figures = {"Sales": "sales_minor", "Free": "free_minor", "Prizes": "prizes_minor"}
    for name in ("guarantees", "jackpots", "adjustments"):
        if any(int(getattr(row, f"{name}_minor")) for row in rows):
            figures[name.title()] = f"{name}_minor"
    figures |= {"Cash result": "cash_result_minor", "Owes": "owes_minor"}
    table = listing(["Period", "Wallet"], list(figures), whole=("Period",))
    for row in rows:
        table.add_row(
            printable(row.period),
            printable(row.wallet_id) if row.wallet_id else "(the house)",
            *(money(getattr(row, field), row.currency) for field in figures.values()),
            style=None if row.wallet_id else "bold",
        )
    table.caption = (
        "Free is part of Sales, and guarantees and jackpots are part of Prizes. "
        "Owes is negative for whoever is owed"
    )
    return table
