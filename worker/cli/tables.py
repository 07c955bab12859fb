"""The three looks of a table in a terminal.

Cells wrap, since a figure cut short on a narrow terminal would read as a different number.
"""

import sys
from collections.abc import Collection, Iterable

from rich import box
from rich.table import Table

from worker.cli.output import stdout


def listing(
    names: Iterable[str], figures: Iterable[str] = (), whole: Collection[str] = ()
) -> Table:
    """A row for each record: its names, then its figures. The columns in `whole` never wrap."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in names:
        table.add_column(heading, overflow="fold", no_wrap=heading in whole)
    for heading in figures:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def print_listing(table: Table) -> None:
    """Prints a table and splits no figure. In a file or a pipe, each row keeps to one line."""
    for column in table.columns:
        if column.justify == "right":
            words = (word for cell in (column.header, *column.cells) for word in str(cell).split())
            column.min_width = max(map(len, words))
    if not stdout.is_terminal:
        endless = stdout.options.update_width(sys.maxsize)
        table.width = stdout.measure(table, options=endless).maximum
    stdout.print(table, crop=False)


def framed(*headings: str) -> Table:
    """Columns of figures in a frame."""
    table = Table(box=box.ROUNDED, border_style="dim", header_style="bold cyan")
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def labelled() -> Table:
    """A label and a value in each row."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    return table
