"""Prints what `fairsettle verify` found of one round."""

import math
from dataclasses import dataclass

import msgspec
from rich.table import Table
from rich.text import Text

from worker.cli.card import line_names, render_round
from worker.cli.output import multiplier, print_json, printable, stdout
from worker.core.games.catalog import Game
from worker.core.games.outcome import Outcome
from worker.core.money import payout_minor

_MOST_BALLS_PER_ROW = 20
# The commitment binds only the server seed: any other values draw some round too.
_CAUTION = (
    "Compare the balls with those that you were shown: one capital in the client seed draws "
    "another round. A ticket for a hall or a scheduled draw is checked with --draw."
)


@dataclass(frozen=True, kw_only=True)
class Round:
    game: Game
    picks: tuple[int, ...] | None
    client_seed: str
    nonce: int
    outcome: Outcome
    pay100: int
    stake_minor: int | None
    commitment: str
    is_seed_checked: bool
    note: str | None
    """Says how the server seed was repaired, if it was."""


def print_round(played: Round, as_json: bool) -> None:
    if as_json:
        print_json(_as_json(played))
    else:
        _show(played)


def print_mismatch(game: Game, commitment: str, slip: str | None, as_json: bool) -> None:
    """Reports a seed that is not the committed one. Its round is nobody's, so none is shown."""
    if as_json:
        report = {"game": game.id, "commitment": commitment, "commitment_matches": False}
        print_json(report | ({"note": slip} if slip else {}))
    elif slip:
        stdout.print(f"Nothing was drawn. {slip}", style="yellow")
    else:
        stdout.print(
            "MISMATCH: this is not the server seed that was committed to.", style="bold red"
        )
        stdout.print(f"Its hash is {commitment}.")
        stdout.print("Nothing was drawn. Make sure that both values are from the same bet.")


def _as_json(played: Round) -> dict[str, object]:
    report: dict[str, object] = {
        "game": played.game.id,
        **({"picks": played.picks} if played.picks else {}),
        **msgspec.to_builtins(played.outcome),
        "pay100": played.pay100,
        "commitment": played.commitment,
    }
    if played.is_seed_checked:
        report["commitment_matches"] = True
    if played.note:
        report["note"] = played.note
    if played.stake_minor is not None:
        # Digit strings, as in the payout event.
        report["stake_minor"] = str(played.stake_minor)
        report["amount_minor"] = str(payout_minor(played.stake_minor, played.pay100))
    return report


def _show(played: Round) -> None:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim", no_wrap=True)
    facts.add_column(overflow="fold")
    facts.add_row("Client seed", Text(f'"{printable(played.client_seed)}"'))
    facts.add_row("Nonce", str(played.nonce))
    facts.add_row("Balls", _balls(played.outcome))
    if played.picks:
        hits = played.outcome.hits or []
        facts.add_row("Picks", " ".join(map(str, played.picks)))
        listed = " ".join(map(str, hits)) or "none"
        facts.add_row("Hits", f"{listed} ({len(hits)} of {len(played.picks)})")
    else:
        facts.add_row("Lines", ", ".join(line_names(played.game, played.outcome)) or "none")
    facts.add_row("Pays", Text(multiplier(played.pay100) if played.pay100 else "nothing", "bold"))
    if played.stake_minor is not None:
        amount_minor = payout_minor(played.stake_minor, played.pay100)
        facts.add_row("Payout", f"{amount_minor} on a stake of {played.stake_minor} (minor units)")
    facts.add_row("Commitment", played.commitment)

    stdout.print(Text(played.game.id, "bold"))
    stdout.print(render_round(played.game, played.outcome, played.picks))
    stdout.print()
    stdout.print(facts)
    stdout.print()
    if played.is_seed_checked:
        stdout.print("The server seed matches the commitment.", style="bold green")
    else:
        stdout.print("The seed was not checked: add --commitment with the bet's hash.", style="dim")
    if played.note:
        stdout.print(played.note)
    stdout.print(_CAUTION, style="dim")


def _balls(outcome: Outcome) -> Text:
    marked = set(outcome.card or outcome.hits or ())
    balls = [Text(f"{ball:2}", "yellow" if ball in marked else "dim") for ball in outcome.balls]
    rows = math.ceil(len(balls) / _MOST_BALLS_PER_ROW)
    per_row = math.ceil(len(balls) / rows)
    starts = range(0, len(balls), per_row)
    return Text("\n").join(Text(" ").join(balls[at : at + per_row]) for at in starts)
