"""What `odds` prints, for scripts and for people."""

import math
from collections.abc import Sequence
from fractions import Fraction

import rich.table
from rich.text import Text

from worker.cli.output import multiplier, stdout
from worker.cli.tables import framed, labelled
from worker.core.fair.draw import Scheme
from worker.core.games.catalog import Game
from worker.core.games.odds import LEAST_FAIR_RETURN, RAREST_FAIR_PRIZE, Table

# Figures beyond these get an exponent. Otherwise keno's rarest rows would not fit in 80 columns.
_LEAST_PLAIN_CHANCE = Fraction(1, 10**6)
_MOST_PLAIN_ROUNDS = 10**10


def as_document(game: Game, tables: Sequence[Table]) -> dict[str, object]:
    document: dict[str, object] = {
        "game": game.id,
        "kind": game.kind,
        "scheme": game.scheme,
        "fingerprint": game.fingerprint,
        "tables": [_table_json(table) for table in tables],
        "warnings": warnings_of(tables),
    }
    if game.pictures:
        document["pattern"] = game.pictures
    if marks := game.mark_chances():
        document["marks"] = [_chance_json(*row) for row in enumerate(marks)]
    return document


def warnings_of(tables: Sequence[Table]) -> list[str]:
    """Names each table that a regulator or a test laboratory would question."""
    warnings = []
    for table in tables:
        name = f"the {table.spots}-spot table" if table.spots else "the table"
        if table.rtp < LEAST_FAIR_RETURN:
            warnings.append(f"{name} returns {float(table.rtp):.4%}, which is under 85%")
        if table.top_chance < RAREST_FAIR_PRIZE:
            warnings.append(
                f"{name} pays its top prize once in {one_in(1 / table.top_chance)} rounds, "
                "which is rarer than one in 100 million"
            )
    return warnings


def _table_json(table: Table) -> dict[str, object]:
    return {
        "spots": table.spots,
        "rtp": float(table.rtp),
        "rtp_exact": ratio(table.rtp),
        "edge": float(1 - table.rtp),
        "hit_rate": float(table.hit_rate),
        "sd": table.sd,
        "top_pay100": table.top_pay100,
        "outcomes": [
            _chance_json(count, chance)
            | {"pay100": table.pay100[count], "share": float(table.shares[count])}
            for count, chance in enumerate(table.probabilities)
        ],
    }


def _chance_json(count: int, chance: Fraction) -> dict[str, object]:
    return {
        "count": count,
        "probability": float(chance),
        "probability_exact": ratio(chance),
        "one_in": float(1 / chance) if chance else None,
        "odds_to_1": float(1 / chance - 1) if chance else None,
    }


def show(game: Game, tables: Sequence[Table]) -> None:
    scheme = "" if game.scheme is Scheme.DEFAULT else f", by the {game.scheme} scheme"
    rules = f": {game.draws} of {game.balls} balls{scheme}; pays include the stake"
    stdout.print(Text.assemble((game.id, "bold"), rules))
    for number, picture in enumerate(game.pictures, 1):
        stdout.print(f"\nLine {number} is this picture:\n" + picture.replace("/", "\n"))
    for table in tables:
        if table.spots:
            stdout.print(f"\n{table.spots} spot{'s' if table.spots > 1 else ''}", style="bold")
        stdout.print(_outcomes(table))
        stdout.print(_summary(table))
    if marks := game.mark_chances():
        stdout.print("\nNumbers marked on a card, any free cell aside", style="bold")
        stdout.print(_marks(marks))
    elif len(tables) > 1:
        stdout.print("\nAll tables", style="bold")
        stdout.print(_overview(tables))
    stdout.print(f"Fingerprint {game.fingerprint}", style="dim", soft_wrap=True)


def _outcomes(table: Table) -> rich.table.Table:
    counted = "Hits" if table.spots else "Lines"
    rows = framed(counted, "Chance", "One in", "Odds to 1", "Pays", "Share of\nreturn")
    for count, chance in enumerate(table.probabilities):
        share = table.shares[count]
        paid = (multiplier(table.pay100[count]), _percent(share)) if share else ("-", "-")
        rows.add_row(str(count), *_chance_cells(chance), *paid, style=None if share else "dim")
    return rows


def _summary(table: Table) -> rich.table.Table:
    top = f"{multiplier(table.top_pay100)}, one round in {one_in(1 / table.top_chance)}"
    summary = labelled()
    summary.add_row("Return to player", Text(f"{float(table.rtp):.4%}", "bold green"))
    summary.add_row("Exactly", ratio(table.rtp))
    summary.add_row("House edge", f"{float(1 - table.rtp):.4%}")
    summary.add_row("Hit rate", f"{float(table.hit_rate):.2%}")
    summary.add_row("Standard deviation", f"{table.sd:.2f} stakes")
    summary.add_row("Top prize", top)
    return summary


def _marks(chances: Sequence[Fraction]) -> rich.table.Table:
    rows = framed("Marks", "Chance", "One in", "Odds to 1")
    for marks, chance in enumerate(chances):
        if chance:
            rows.add_row(str(marks), *_chance_cells(chance))
    return rows


def _overview(tables: Sequence[Table]) -> rich.table.Table:
    rows = framed("Spots", "Return", "Edge", "Hit rate", "Deviation", "Top prize")
    for table in tables:
        ratios = (f"{float(ratio):.2%}" for ratio in (table.rtp, 1 - table.rtp, table.hit_rate))
        rows.add_row(str(table.spots), *ratios, f"{table.sd:.2f}", multiplier(table.top_pay100))
    return rows


def _chance_cells(chance: Fraction) -> tuple[str, str, str]:
    if not chance:
        return "0%", "never", "-"
    return _percent(chance), one_in(1 / chance), one_in(1 / chance - 1)


def ratio(value: Fraction) -> str:
    return f"{value.numerator}/{value.denominator}"


def _percent(value: Fraction) -> str:
    """Formats a percentage to four significant digits."""
    if value < _LEAST_PLAIN_CHANCE:
        return f"{float(value * 100):.3e}%"
    decimals = 3 - math.floor(math.log10(value * 100))
    return f"{float(value):.{decimals}%}"


def one_in(rounds: Fraction) -> str:
    if rounds >= _MOST_PLAIN_ROUNDS:
        return f"{float(rounds):.3e}"
    return f"{float(rounds):.2f}" if rounds < 100 else f"{round(rounds):,}"
