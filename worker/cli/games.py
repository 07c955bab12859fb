"""`fairsettle games`."""

import asyncio
from functools import partial

import click

from worker.cli.closed_draws import ClosedDraws, cancel_draws, print_draws, unfinished_draws
from worker.cli.controls import for_whom, make_change, read_log_and_rules
from worker.cli.options import ID, by_option, reason_option
from worker.cli.output import json_option, print_json, stdout, warn
from worker.core.events.log_entry import Author
from worker.core.settlement.controls import Closure
from worker.services.controls.listing import list_controls
from worker.services.controls.log import NotOnKafkaError
from worker.services.controls.plans import close_game, open_game

_SETTING = "FAIRSETTLE_DISABLED_GAMES"


@click.group()
def command() -> None:
    """Close and reopen games."""


@command.command()
@click.argument("game", type=ID)
@click.option("--wallet", "wallet_id", type=ID, help="For this wallet alone.")
@reason_option
@by_option
@json_option
def close(game: str, wallet_id: str | None, reason: str, by: str, as_json: bool) -> None:
    """Refund every bet on a game from now on, and cancel its draws that are on sale.

    Once this returns, no worker accepts another bet on it, and none of its draws opens. Draws that
    have closed are paid. With --wallet the draws go on, without that wallet's new tickets.
    """
    plan, draws = partial(close_game, closure=Closure(game, wallet_id)), ClosedDraws()
    earlier = set() if wallet_id else asyncio.run(unfinished_draws(game))
    try:
        changes, rules = asyncio.run(make_change(Author(by, reason), plan, wallet_id, game))
    except NotOnKafkaError:
        if earlier and not as_json:
            print_draws(asyncio.run(cancel_draws(game, earlier, has_kafka=False)))
        raise
    if not wallet_id and (game in rules.halls or rules.games[game].takes_picks):
        draws = asyncio.run(cancel_draws(game, earlier, has_kafka=True))
    if as_json:
        print_json({"changes": changes, "draws": draws})
    else:
        stdout.print(f"{game} is closed for {for_whom(wallet_id)}.", soft_wrap=True)
        print_draws(draws)


@command.command("open")
@click.argument("game", type=ID)
@click.option("--wallet", "wallet_id", type=ID, help="For this wallet alone.")
@reason_option
@by_option
@json_option
def open_(game: str, wallet_id: str | None, reason: str, by: str, as_json: bool) -> None:
    """Take bets on a closed game again. Without --wallet, from every wallet."""
    plan = partial(open_game, closure=Closure(game, wallet_id))
    changes, rules = asyncio.run(make_change(Author(by, reason), plan, wallet_id, game))
    if game in rules.disabled_games:
        warn(f"{game} stays closed on every worker that has it in {_SETTING}")
    if as_json:
        print_json({"changes": changes})
        return
    for change in changes:
        stdout.print(f"Opened {game} for {for_whom(change.subject['wallet_id'])}.", soft_wrap=True)
    if not changes:
        stdout.print(f"No command had closed {game}, so nothing has changed.", soft_wrap=True)


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """Show every game and hall, and for whom it is closed."""
    _, rules, checked = asyncio.run(read_log_and_rules())
    closed = list_controls(rules).closed
    if as_json:
        games = [
            {
                "id": name,
                "kind": game.kind,
                "closed": rules.is_closed(None, name),
                "closed_for": [c.wallet_id for c in closed if c.game == name and c.wallet_id],
            }
            for name, game in rules.catalog.items()
        ]
        print_json({"games": games, "ledger_checked": checked})
        return
    for name in rules.names:
        closures = [
            f"closed for {for_whom(each.wallet_id)}"
            + (f" by {_SETTING}" if each.set_by == "setting" else "")
            for each in closed
            if each.game == name
        ]
        stdout.print(f"{name}: {'; '.join(closures) or 'open'}", soft_wrap=True)
