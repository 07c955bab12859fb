"""What `odds` prints for a hall, whose prizes are shares of its sales."""

from rich.text import Text

from worker.cli.money import money
from worker.cli.output import stdout
from worker.cli.tables import framed
from worker.core.games.hall import WHOLE, Hall
from worker.core.games.odds import LEAST_FAIR_RETURN


def hall_document(hall: Hall) -> dict[str, object]:
    return {
        "game": hall.id,
        "kind": hall.kind,
        "fingerprint": hall.fingerprint,
        "balls": hall.balls,
        "min_players": hall.min_players,
        "rtp": float(hall.rtp),
        "rtp_exact": f"{hall.rtp.numerator}/{hall.rtp.denominator}",
        "stages": [stage.shown() for stage in hall.stages],
        "warnings": hall_warnings(hall),
    }


def hall_warnings(hall: Hall) -> list[str]:
    low = f"the hall returns {float(hall.rtp):.2%} of its sales, which is under 85%"
    return [low] if hall.rtp < LEAST_FAIR_RETURN else []


def show_hall(hall: Hall) -> None:
    rules = f": a hall of {hall.balls} balls, for {hall.min_players} or more players"
    stdout.print(Text.assemble((hall.id, "bold"), rules))
    rows = framed("Stage", "Lines", "Share of sales", "Guaranteed", "While sales are under")
    for stage in hall.stages:
        least = sorted(stage.guaranteed_minor.items())
        rows.add_row(
            *(stage.name, str(stage.lines), f"{stage.share / WHOLE:.2%}"),
            "\n".join(money(prize, currency) for currency, prize in least) or "-",
            "\n".join(money(-(-prize * WHOLE // stage.share), c) for c, prize in least) or "-",
        )
    stdout.print(rows)
    stdout.print(Text.assemble("Return to player ", (f"{float(hall.rtp):.4%}", "bold green")))
    if any(stage.guaranteed_minor for stage in hall.stages):
        stdout.print("It is more whenever a guarantee is paid.")
    stdout.print("Every card in a draw has the same chance of each prize.")
    stdout.print(f"Fingerprint {hall.fingerprint}", style="dim", soft_wrap=True)
