"""Renders a bingo card or a keno board. Brackets repeat what colours show, for pipes and logs."""

from rich import box
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from worker.core.games.catalog import Game
from worker.core.games.outcome import Outcome
from worker.core.games.shapes import FREE, WIDTHS

_BOARD_WIDTH = 10

_IN_LINE = "bold black on green"
_MARKED = "bold yellow"
_UNMARKED = "dim"
_MISSED = "bold red"


def render_round(
    game: Game, outcome: Outcome, picks: tuple[int, ...] | None = None
) -> RenderableType:
    """Bingo's card or keno's board, with a key."""
    if outcome.card:
        return _render_card(game, outcome.card, outcome)
    return _render_board(game.balls, outcome, picks or ())


def _render_card(game: Game, card: list[int], outcome: Outcome) -> RenderableType:
    """The card with its marks and completed lines, and a key to them."""
    marked = {FREE, *outcome.balls}
    in_line = {cell for name in line_names(game, outcome) for cell in game.named_lines[name]}
    cells = [
        _cell(number, marked=number in marked, in_line=cell in in_line)
        for cell, number in enumerate(card)
    ]

    width, is_75 = WIDTHS[len(card)], FREE in card
    grid = Table(box=box.ROUNDED, border_style="dim", header_style="bold cyan", show_header=is_75)
    for letter in "BINGO"[:width]:
        grid.add_column(Text(f"  {letter} "), no_wrap=True)
    for start in range(0, len(cells), width):
        grid.add_row(*cells[start : start + width])
    key = Text.assemble(
        " ", ("( )", _MARKED), " marked  ", ("[ ]", _IN_LINE), " in a line", "  ** free" * is_75
    )
    return Group(grid, key)


def _render_board(balls: int, outcome: Outcome, picks: tuple[int, ...]) -> RenderableType:
    looks = {
        **dict.fromkeys(outcome.balls, ("()", _MARKED)),
        **dict.fromkeys(picks, ("<>", _MISSED)),
        **dict.fromkeys(outcome.hits or (), ("[]", _IN_LINE)),
    }
    cells = []
    for number in range(1, balls + 1):
        brackets, style = looks.get(number, ("  ", _UNMARKED))
        cells.append(Text(f"{brackets[0]}{number:{len(str(balls))}}{brackets[1]}", style))

    rows = (Text(" ").join(cells[at : at + _BOARD_WIDTH]) for at in range(0, balls, _BOARD_WIDTH))
    board = Panel(Text("\n").join(rows), box.ROUNDED, border_style="dim", expand=False)
    key = Text.assemble(
        " ", ("[ ]", _IN_LINE), " hit  ", ("< >", _MISSED), " missed  ", ("( )", _MARKED), " drawn"
    )
    return Group(board, key)


def line_names(game: Game, outcome: Outcome) -> list[str]:
    """Names the completed lines for players, such as `row 1`, `column B` or `picture 2`."""
    return [list(game.named_lines)[line] for line in outcome.lines or ()]


def _cell(number: int, *, marked: bool, in_line: bool) -> Text:
    label = "**" if number == FREE else f"{number:2}"
    if in_line:
        return Text.assemble((f"[{label}]", _IN_LINE))
    if marked:
        return Text.assemble((f"({label})", _MARKED))
    return Text.assemble((f" {label} ", _UNMARKED))
