"""`fairsettle verify`: draw a round again from its seeds, with no services."""

import re

import click

from worker.cli.draw_report import verify_draw
from worker.cli.known_games import known_games
from worker.cli.output import json_option
from worker.cli.receipt_report import verify_receipt
from worker.cli.round_report import Round, print_mismatch, print_round
from worker.cli.seed_repair import proven_reading, read_commitment, slip_in
from worker.core.errors import FairsettleError
from worker.core.fair.draw import (
    MAX_CLIENT_SEED_BYTES,
    MAX_NONCE,
    MAX_SERVER_SEED_BYTES,
    commitment,
)
from worker.core.games.catalog import DEFAULT_GAME, Game
from worker.core.money import MAX_STAKE_MINOR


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
@click.option(
    "--receipt", metavar="FILE", help="Check a bet's receipt from the public log instead."
)
@click.option("--key", help="With --receipt: the log's verifier key.")
@click.option(
    "--witness", "witnesses", metavar="KEY", multiple=True, help="One that must have cosigned it."
)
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
    receipt: str | None,
    key: str | None,
    witnesses: tuple[str, ...],
    as_json: bool,
) -> None:
    """Draw a round from its seeds and show what it pays.

    Exits 1 if the server seed does not hash to --commitment, or a record or receipt is false.
    """
    of_round = server_seed, client_seed, nonce, picked, stake
    if receipt is not None or key is not None or witnesses:
        if receipt is None or key is None or {*of_round, expected, record} != {None}:
            raise FairsettleError(
                "give both --receipt and --key, and then only --witness or --json"
            )
        holds = verify_receipt(receipt, key, witnesses, as_json)
        click.get_current_context().exit(0 if holds else 1)
    if record is not None:
        if any(each is not None for each in of_round):
            raise FairsettleError("--draw takes no other option but --commitment and --json")
        holds = verify_draw(record, None if expected is None else _commitment(expected), as_json)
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
    note = None
    if expected is not None:
        reading = proven_reading(server_seed, expected.encode(errors="replace").decode())
        if reading is None:
            slip = slip_in(server_seed, _commitment(expected))
            print_mismatch(game, commitment(server_seed), slip, as_json)
            click.get_current_context().exit(1)
        server_seed, note = reading
    outcome, pay100 = game.play((server_seed, client_seed, round_nonce), picks)
    played = Round(
        game=game,
        picks=picks,
        client_seed=client_seed,
        nonce=round_nonce,
        outcome=outcome,
        pay100=pay100,
        stake_minor=stake_minor,
        commitment=commitment(server_seed),
        is_seed_checked=expected is not None,
        note=note,
    )
    print_round(played, as_json)


def _commitment(text: str) -> str:
    if (expected := read_commitment(text)) is None:
        raise FairsettleError("--commitment must be a SHA-256 hash: 64 hex characters")
    return expected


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
