"""The answer of `price`, for a person."""

from collections.abc import Iterable, Sequence

import rich.table
from rich import box

from worker.cli.output import printable, stdout
from worker.cli.price.answer import Answer

_MOST_PATHS = 6


def show(answer: Answer, only_sets: bool) -> None:
    if "cards" in answer:
        _hall(answer, only_sets)
    else:
        _solo(answer)
    if "future" in answer:
        _future(answer["future"])


def _solo(answer: Answer) -> None:
    left = f"{answer['draws_left']} to come" if answer["draws_left"] else "the round is over"
    stdout.print(f"{answer['game']} after {len(answer['drawn'])} balls; {left}")
    stdout.print(f"Value {answer['value']:.9f} per unit staked, exact")
    if "path" in answer:
        _paths(answer["drawn"], [answer | {"id": "Value"}])


def _hall(answer: Answer, only_sets: bool) -> None:
    cards, sets, prizes = answer["cards"], answer["sets"], answer["prizes"]
    stdout.print(
        f"{len(cards):,} cards after {len(answer['drawn'])} balls; "
        f"Line {prizes['line']:,.12g}, Bingo {prizes['bingo']:,.12g}"
    )
    if answer["line_won_by"]:
        stdout.print(f"Line won by {printable(', '.join(answer['line_won_by']))}")
    if only_sets:
        chosen = set(sets[0]["cards"])
        cards = [card for card in cards if card["id"] in chosen]
        if len(cards) == 1:
            sets = []
    for heading, entries in (("Card", cards), ("Set", sets)):
        if entries:
            headings = [heading, "Value", *(["Split"] if "pot_minor" in answer else [])]
            _table(headings, map(_row, entries))
    if answer["unclaimed"] > 1e-9 * sum(prizes.values()):
        part = f", or {answer['unclaimed_minor']} of the split" if "pot_minor" in answer else ""
        stdout.print(f"Unclaimed {_amount(answer['unclaimed'])}{part}")
    if answer["method"] == "exact":
        stdout.print("Exact")
    else:
        playouts, seed = answer["playouts"], answer["seed"]
        stdout.print(f"Simulated: {playouts:,} playouts, seed {seed}; ± is one standard error")
    if not answer["precise"]:
        stdout.print("The limit on work came before the precision asked for", style="yellow")
    if "path" in cards[0]:
        entries = sets or cards
        _paths(answer["drawn"], entries[:_MOST_PATHS])
        if len(entries) > _MOST_PATHS:
            stdout.print("For the other paths, use --card, --holder or --json")


def _row(entry: Answer) -> list[str]:
    part = [f"{int(entry['amount_minor']):,}"] if "amount_minor" in entry else []
    return [printable(entry["id"]), _estimate(entry), *part]


def _paths(drawn: Sequence[int], entries: list[Answer]) -> None:
    rows = (
        [str(call), str(ball), *(_amount(entry["path"][call]) for entry in entries)]
        for call, ball in enumerate(["-", *drawn])
    )
    _table(["Call", "Ball", *(printable(entry["id"]) for entry in entries)], rows)


def _future(future: Answer) -> None:
    method = "nested simulation" if future["nested"] else future["method"]
    stdout.print(f"\n{future['ahead']} more drawn: {method}")
    rows = [["Chance of those marks", f"{future['chance']:.4%}"]] if future["chance"] < 1 else []
    rows += [["Mean value", _estimate(future)], ["Standard deviation", _amount(future["sd"])]]
    rows += [[f"Percentile {n}", _amount(value)] for n, value in future["quantiles"].items()]
    if future["nested"]:
        rows.append(["Noise in the percentiles", _amount(future["noise"])])
    for side in ("call", "put") if "strike" in future else ():
        rows.append([f"{side.title()} at {future['strike']:,.12g}", _estimate(future[side])])
    _table([], rows)


def _estimate(entry: Answer) -> str:
    error = f" ± {_amount(entry['stderr'])}" if entry["stderr"] else ""
    bias = f", bias within {_amount(entry['bias'])}" if entry.get("bias") else ""
    return _amount(entry["value"]) + error + bias


def _amount(value: float) -> str:
    return f"{value:.2e}" if 0 < value < 0.001 else f"{value:,.4f}"


def _table(headings: list[str], rows: Iterable[list[str]]) -> None:
    table = rich.table.Table(
        box=box.ROUNDED, border_style="dim", header_style="bold cyan", show_header=bool(headings)
    )
    for heading in headings or ["", ""]:
        table.add_column(heading, justify="right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    stdout.print(table)
