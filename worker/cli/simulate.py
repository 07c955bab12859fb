"""`fairsettle simulate`: a made-up history, honest or rigged, that `audit` reads."""

import math
import sys

import click

from worker.cli.known_games import game_named, table_named
from worker.core.drift.engines import SLOT_LINES, Engine, Scenario, Stakes, play
from worker.core.games.catalog import DEFAULT_GAME

_CSV_HEADER = "player_id,currency,stake_minor,payout_minor"
_CSV = "{},{},{},{}"
_JSON = '{{"player_id":"{}","currency":"{}","stake_minor":{},"payout_minor":{}'


@click.command(context_settings={"show_default": True})
@click.option("--engine", type=click.Choice([engine.value for engine in Engine]), required=True)
@click.option("--rounds", type=click.IntRange(1), default=100_000, help="How many in all.")
@click.option("--seed", type=click.IntRange(0), default=1, help="The same seed, the same history.")
@click.option(
    "--fault-from", type=click.IntRange(0), default=0, help="How many honest rounds come first."
)
@click.option(
    "--size",
    type=click.FloatRange(0, 1),
    help="The share of wins skimmed (0.05), of top prizes withheld or refunded (1), of winners "
    "raised on (1), or of the slot's fall in chance (1).",
)
@click.option(
    "--stakes",
    type=click.Choice([stakes.value for stakes in Stakes]),
    help="How stakes are chosen: flat unless given, and even for the slot.",
)
@click.option("--players", type=click.IntRange(1, 10**7), default=20, help="They take turns.")
@click.option("--game", "game_id", default=DEFAULT_GAME, help="For every engine but the slot.")
@click.option("--spots", type=int, help="Keno's picks: the game's middle table unless given.")
@click.option(
    "--lines", type=click.IntRange(1, SLOT_LINES), default=SLOT_LINES, help="Slot lines played."
)
@click.option("--json/--csv", "as_json", default=True, help="JSON Lines, or CSV.")
def command(
    engine: str,
    rounds: int,
    seed: int,
    fault_from: int,
    size: float | None,
    stakes: str | None,
    players: int,
    game_id: str,
    spots: int | None,
    lines: int,
    as_json: bool,
) -> None:
    """Write made-up rounds, to test the checks and drill the alerts.

    No engine here can be set to settle a bet.
    """
    if size is not None and math.isnan(size):
        raise click.UsageError("--size must be a number from 0 to 1")
    if engine == Engine.HONEST and (size or fault_from):
        raise click.UsageError("the honest engine has no fault; drop --size and --fault-from")
    if fault_from >= rounds:
        raise click.UsageError("the fault would never start; raise --rounds above --fault-from")
    game = game_named(game_id)
    tables = game.tables()
    table = tables[(len(tables) - 1) // 2] if spots is None else table_named(game, spots)
    scenario = Scenario(
        engine=Engine(engine),
        game=game_id,
        table=table,
        rounds=rounds,
        fault_from=fault_from,
        size=size,
        stakes=Stakes(stakes or (Stakes.EVEN if engine == Engine.SCRIPTED_SLOT else Stakes.FLAT)),
        players=players,
        lines=lines,
    )
    spots = None if engine == Engine.SCRIPTED_SLOT else table.spots
    if as_json:
        row = (_JSON + (f',"spots":{spots}' if spots else "") + "}}\n").format
    else:
        sys.stdout.write(_CSV_HEADER + (",spots" if spots else "") + "\n")
        row = (_CSV + (f",{spots}" if spots else "") + "\n").format
    for batch in play(scenario, seed):
        amounts = map(int, batch.stakes_minor), map(int, batch.payouts_minor)
        sys.stdout.write("".join(map(row, batch.player_ids, batch.currencies, *amounts)))
    sys.stdout.flush()
