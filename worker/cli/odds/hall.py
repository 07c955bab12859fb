"""What `odds` prints for a hall, whose prizes are shares of its sales."""

from fractions import Fraction

from rich.table import Table
from rich.text import Text

from worker.cli.money import money
from worker.cli.odds.report import one_in, ratio
from worker.cli.output import stdout
from worker.cli.tables import framed
from worker.core.games.hall import WHOLE, Hall, Stage
from worker.core.games.hall_odds import (
    card_chance,
    jackpot_calls,
    room_chance,
    stages_return,
    whole_return,
)
from worker.core.games.odds import LEAST_FAIR_RETURN
from worker.core.games.patterns import picture_of

DEFAULT_CARDS = 100


def hall_document(hall: Hall, cards: int) -> dict[str, object]:
    rtp, is_exact = whole_return(hall, cards), not any(s.within_calls for s in hall.stages)
    jackpot = hall.jackpot and hall.jackpot.shown()
    return {
        "game": hall.id,
        "kind": hall.kind,
        "fingerprint": hall.fingerprint,
        "balls": hall.balls,
        "strips": hall.strips,
        "min_players": hall.min_players,
        "cards": cards,
        "rtp": float(rtp),
        "rtp_exact": ratio(rtp) if is_exact else None,
        "rtp_without_jackpot": float(stages_return(hall, cards)),
        "stages": [
            {**stage.shown(hall.shape), **_chances(hall, stage, stage.within_calls, cards)}
            for stage in hall.stages
        ],
        "jackpot": jackpot
        and {**jackpot, **_chances(hall, hall.stages[-1], jackpot_calls(hall), cards)},
        "warnings": hall_warnings(hall, cards),
    }


def _chances(hall: Hall, stage: Stage, calls: int | None, cards: int) -> dict[str, object]:
    """For a prize that may go unwon: one card's chance to make it in time, and the draw's."""
    if calls is None:
        return {}
    exact = card_chance(hall.shape, stage, calls)
    return {
        "card_probability": float(exact),
        "card_probability_exact": ratio(exact),
        "card_one_in": float(1 / exact),
        "draw_probability": room_chance(hall.shape, stage, calls, cards),
    }


def hall_warnings(hall: Hall, cards: int) -> list[str]:
    rtp = whole_return(hall, cards)
    low = f"the hall returns {float(rtp):.2%} of its sales, which is under 85%"
    return [low] if rtp < LEAST_FAIR_RETURN else []


def show_hall(hall: Hall, cards: int) -> None:
    strips = " in strips" if hall.strips else ""
    rules = f": a hall of {hall.balls} balls{strips}, for {hall.min_players} or more players"
    stdout.print(Text.assemble((hall.id, "bold"), rules))
    stdout.print(_stages(hall))
    limited = [(stage.name, stage, stage.within_calls) for stage in hall.stages]
    limited.append(("jackpot", hall.stages[-1], jackpot_calls(hall)))
    if any(calls for _, _, calls in limited):
        stdout.print(_limited(hall, limited, cards))
    rtp = Text(f"{float(whole_return(hall, cards)):.4%}", "bold green")
    needs_luck = any(stage.within_calls for stage in hall.stages)
    stdout.print(Text.assemble("Return to player ", rtp, f" with {cards:,} cards" * needs_luck))
    if jackpot := hall.jackpot:
        without = f"{float(stages_return(hall, cards)):.4%}"
        stdout.print(f"Without the jackpot {without}; {jackpot.share / WHOLE:.2%} joins the pot.")
        for currency, seed in sorted(jackpot.seed_minor.items()):
            stdout.print(f"The house starts each pot at {money(seed, currency)}, on top of that.")
    if any(stage.guaranteed_minor for stage in hall.stages):
        stdout.print("It is more whenever a guarantee is paid.")
    stdout.print("Every card in a draw has the same chance of each prize.")
    stdout.print(f"Fingerprint {hall.fingerprint}", style="dim", soft_wrap=True)


def _stages(hall: Hall) -> Table:
    heading = "Won by" if any(stage.is_drawn for stage in hall.stages) else "Lines"
    rows = framed("Stage", heading, "Share of sales", "Guaranteed", "While sales are under")
    for stage in hall.stages:
        least = sorted(stage.guaranteed_minor.items())
        pictures = (picture_of(cells, hall.shape).replace("/", "\n") for cells in stage.sets)
        lines = f"{stage.needed}" + " line(s)" * (heading != "Lines")
        breaks_even = (money(-(-p * WHOLE // stage.share), c) for c, p in least if stage.share)
        rows.add_row(
            stage.name,
            "\nor\n".join(pictures) if stage.is_drawn else lines,
            f"{stage.share / WHOLE:.2%}",
            "\n".join(money(prize, currency) for currency, prize in least) or "-",
            "\n".join(breaks_even) or "-",
        )
    return rows


def _limited(hall: Hall, prizes: list[tuple[str, Stage, int | None]], cards: int) -> Table:
    rows = framed(
        "Prize", "Within calls", "One card in", f"With {cards:,} cards, about one draw in"
    )
    for name, stage, calls in prizes:
        if calls:
            in_a_draw = Fraction(room_chance(hall.shape, stage, calls, cards))
            chances = card_chance(hall.shape, stage, calls), in_a_draw
            rows.add_row(name, str(calls), *(one_in(1 / chance) for chance in chances))
    return rows
