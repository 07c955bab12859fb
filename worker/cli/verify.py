"""`fairsettle verify`: draw a round again from its seeds, with no services."""

import math
import re
from dataclasses import dataclass

import click
import msgspec
from rich.table import Table
from rich.text import Text

from worker.cli.card import line_name, render_round
from worker.cli.draw_report import verify_draw
from worker.cli.known_games import known_games
from worker.cli.output import json_option, multiplier, print_json, printable, stdout
from worker.core.errors import FairsettleError
from worker.core.fair.draw import (
    MAX_CLIENT_SEED_BYTES,
    MAX_NONCE,
    MAX_SERVER_SEED_BYTES,
    commitment,
)
from worker.core.games.catalog import DEFAULT_GAME, Game
from worker.core.games.outcome import Outcome
from worker.core.money import MAX_STAKE_MINOR, payout_minor

_MOST_BALLS_PER_ROW = 20


@dataclass(frozen=True, kw_only=True)
class _Round:
    game: Game
    picks: tuple[int, ...] | None
    client_seed: str
    nonce: int
    outcome: Outcome
    pay100: int
    stake_minor: int | None
    commitment: str
    expected_commitment: str | None

    @property
    def mismatch(self) -> bool:
        return self.expected_commitment not in (None, self.commitment)


class _DiscreetCommand(click.Command):
    """A command whose usage errors are one line and quote no value.

    A misplaced value may be a seed that is still in play.
    """

    allow_extra_args = True  # click's own error would quote them

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            extra = super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            hint = " or ".join(error.possibilities or ["--help"])
            raise FairsettleError(f"verify got an option it does not know; try {hint}") from None
        except click.UsageError as error:
            raise FairsettleError(error.format_message()) from None
        if extra:
            raise FairsettleError("verify takes only options; put quotes round a seed with spaces")
        return extra


@click.command(cls=_DiscreetCommand)
@click.option("--server-seed", help="The revealed server seed.")
@click.option("--client-seed", help="The client seed, exactly as in the bet.")
@click.option("--nonce", metavar="N", help="The bet's nonce.")
@click.option("--game", "game_id", default=DEFAULT_GAME, show_default=True, help="The bet's game.")
@click.option("--picks", "picked", metavar="N,N,...", help="A keno bet's picks, in any order.")
@click.option("--commitment", "expected", metavar="HASH", help="The hash given out before play.")
@click.option("--stake", metavar="N", help="The stake in minor units, to work out the payout.")
@click.option("--draw", "record", metavar="FILE", help="Check a shared draw's record instead.")
@json_option
def command(
    server_seed: str | None,
    client_seed: str | None,
    nonce: str | None,
    game_id: str,
    picked: str | None,
    expected: str | None,
    stake: str | None,
    record: str | None,
    as_json: bool,
) -> None:
    """Draw a round from its seeds and show what it pays.

    Exits 1 if the server seed does not hash to --commitment, or a draw's record is false.
    """
    if expected is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", expected):
        raise FairsettleError("--commitment must be a SHA-256 hash: 64 hex characters")
    if record is not None:
        if any(each is not None for each in (server_seed, client_seed, nonce, picked, stake)):
            raise FairsettleError("--draw takes no other option but --commitment and --json")
        holds = verify_draw(record, expected and expected.lower(), as_json)
        click.get_current_context().exit(0 if holds else 1)
    if server_seed is None or client_seed is None or nonce is None:
        given = {"--server-seed": server_seed, "--client-seed": client_seed, "--nonce": nonce}
        raise FairsettleError(f"Missing option '{next(o for o in given if given[o] is None)}'.")
    _check_seed("--server-seed", server_seed, MAX_SERVER_SEED_BYTES)
    _check_seed("--client-seed", client_seed, MAX_CLIENT_SEED_BYTES)
    round_nonce = _whole_number("--nonce", nonce, 0, MAX_NONCE)
    stake_minor = None if stake is None else _whole_number("--stake", stake, 1, MAX_STAKE_MINOR)
    games = known_games()
    if game_id not in games:
        raise FairsettleError(f"--game must be one of: {', '.join(games)}")

    game = games[game_id]
    picks = _picks(game, picked)
    outcome, pay100 = game.play((server_seed, client_seed, round_nonce), picks)
    played = _Round(
        game=game,
        picks=picks,
        client_seed=client_seed,
        nonce=round_nonce,
        outcome=outcome,
        pay100=pay100,
        stake_minor=stake_minor,
        commitment=commitment(server_seed),
        expected_commitment=None if expected is None else expected.lower(),
    )
    if as_json:
        print_json(_as_json(played))
    else:
        _show(played)
    if played.mismatch:
        click.get_current_context().exit(1)


def _check_seed(option: str, seed: str, max_bytes: int) -> None:
    try:
        size = len(seed.encode())
    except UnicodeEncodeError:
        raise FairsettleError(f"{option} must be UTF-8 text") from None
    if not 1 <= size <= max_bytes:
        raise FairsettleError(f"{option} must be 1 to {max_bytes:,} bytes long, not {size:,}")


def _whole_number(option: str, text: str, lowest: int, highest: int) -> int:
    # `int` alone would also take signs, underscores and the digits of other scripts.
    if not re.fullmatch(r"[0-9]{1,64}", text) or not lowest <= int(text) <= highest:
        raise FairsettleError(f"{option} must be a whole number from {lowest} to {highest}")
    return int(text)


def _picks(game: Game, text: str | None) -> tuple[int, ...] | None:
    picks = None
    if text is not None:
        if not game.takes_picks:
            raise FairsettleError(f"--picks is for keno, and {game.id} is {game.kind}; add --game")
        # The brackets are for a list copied from a bet.
        words = text.strip().removeprefix("[").removesuffix("]").replace(",", " ").split()
        if not all(re.fullmatch(r"[0-9]{1,3}", word) for word in words):
            raise FairsettleError(f"--picks must be numbers from 1 to {game.balls}, as in 3,14,15")
        picks = tuple(sorted(map(int, words)))
        if len(set(picks)) < len(picks):
            raise FairsettleError("--picks repeats a number; give each once")
    if problem := game.check_picks(picks):
        raise FairsettleError(f"--{problem}")
    return picks


def _as_json(played: _Round) -> dict[str, object]:
    report: dict[str, object] = {
        "game": played.game.id,
        **({"picks": played.picks} if played.picks else {}),
        **msgspec.to_builtins(played.outcome),
        "pay100": played.pay100,
        "commitment": played.commitment,
    }
    if played.expected_commitment is not None:
        report["commitment_matches"] = not played.mismatch
    if played.stake_minor is not None:
        # Digit strings, as in the payout event.
        report["stake_minor"] = str(played.stake_minor)
        report["amount_minor"] = str(payout_minor(played.stake_minor, played.pay100))
    return report


def _show(played: _Round) -> None:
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
        facts.add_row("Lines", ", ".join(map(line_name, played.outcome.lines or ())) or "none")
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
    stdout.print(_verdict(played))


def _balls(outcome: Outcome) -> Text:
    marked = set(outcome.card or outcome.hits or ())
    balls = [Text(f"{ball:2}", "yellow" if ball in marked else "dim") for ball in outcome.balls]
    rows = math.ceil(len(balls) / _MOST_BALLS_PER_ROW)
    per_row = math.ceil(len(balls) / rows)
    starts = range(0, len(balls), per_row)
    return Text("\n").join(Text(" ").join(balls[at : at + per_row]) for at in starts)


def _verdict(played: _Round) -> Text:
    if played.expected_commitment is None:
        return Text("The seed was not checked: add --commitment with the bet's hash.", "dim")
    if played.mismatch:
        return Text("MISMATCH: this is not the server seed that was committed to.", "bold red")
    return Text("The server seed matches the commitment.", "bold green")
