"""`fairsettle limits`."""

import asyncio
from functools import partial

import click

from worker.cli import tables
from worker.cli.controls import for_whom, make_change, read_log_and_rules
from worker.cli.money import money
from worker.cli.options import CURRENCY, ID, by_option, read_with, reason_option
from worker.cli.output import json_option, print_json, printable, stdout, warn
from worker.core.events import fields
from worker.core.events.log_entry import Author, Change
from worker.core.settlement.controls import Controls, Limit, LimitScope
from worker.core.settlement.rules import Rules
from worker.services.controls.listing import ControlList, list_controls, warnings_about
from worker.services.controls.plans import allow_currencies, clear_limits, set_limit

_AMOUNT = read_with(fields.stake, "n")
_CURRENCIES = read_with(
    lambda text: [fields.currency(code.strip()) for code in str(text).strip(", ").split(",")],
    "currencies",
)
_wallet_option = click.option("--wallet", "wallet_id", type=ID, help="For this wallet alone.")
_game_option = click.option("--game", type=ID, help="On this game alone.")


@click.group()
def command() -> None:
    """Limit stakes, wins and currencies. Give amounts in minor units.

    A bet must be within every limit that applies to it, or it is refunded.
    """


@command.command("set")
@click.option("--currency", type=CURRENCY, required=True)
@_wallet_option
@_game_option
@click.option("--min-stake", type=_AMOUNT, help="The least stake.")
@click.option("--max-stake", type=_AMOUNT, help="The greatest stake.")
@click.option("--max-win", type=_AMOUNT, help="Refund a bet whose top prize would be above this.")
@reason_option
@by_option
@json_option
def set_(
    currency: str,
    wallet_id: str | None,
    game: str | None,
    min_stake: int | None,
    max_stake: int | None,
    max_win: int | None,
    reason: str,
    by: str,
    as_json: bool,
) -> None:
    """Set a limit. A bound that you leave out keeps its value."""
    scope, limit = LimitScope(currency, wallet_id, game), Limit(min_stake, max_stake, max_win)
    if not any(limit):
        raise click.UsageError("give --min-stake, --max-stake or --max-win")
    plan = partial(set_limit, scope=scope, given=limit)
    changes, rules = asyncio.run(make_change(Author(by, reason), plan, wallet_id, game))
    _report(changes, rules, wallet_id, warnings_about(rules, scope), as_json)


@command.command()
@click.option("--currency", type=CURRENCY, help="In this currency alone.")
@_wallet_option
@_game_option
@reason_option
@by_option
@json_option
def clear(
    currency: str | None,
    wallet_id: str | None,
    game: str | None,
    reason: str,
    by: str,
    as_json: bool,
) -> None:
    """Remove the limits that were set with the same --wallet and --game.

    With neither --currency nor --game, the list of allowed currencies goes too.
    """

    def plan(controls: Controls) -> list[Change]:
        changes = clear_limits(controls, currency, wallet_id, game)
        if not (currency or game) and wallet_id in controls.currencies:
            changes += allow_currencies(controls, wallet_id, None)
        return changes

    changes, rules = asyncio.run(make_change(Author(by, reason), plan, wallet_id, game))
    cleared = [LimitScope(**change.subject) for change in changes if "currency" in change.subject]
    warnings = [warning for scope in cleared for warning in warnings_about(rules, scope)]
    if not changes:
        warnings.append("no limit was set with just these options, so nothing has changed")
    _report(changes, rules, wallet_id, warnings, as_json)


@command.command()
@click.argument("allowed", metavar="[EUR,GBP,...]", type=_CURRENCIES, nargs=-1)
@click.option("--any", "allow_any", is_flag=True, help="Remove the list.")
@_wallet_option
@reason_option
@by_option
@json_option
def currencies(
    allowed: tuple[list[str], ...],
    allow_any: bool,
    wallet_id: str | None,
    reason: str,
    by: str,
    as_json: bool,
) -> None:
    """Refund bets in any other currency. This replaces the earlier list."""
    if bool(allowed) == allow_any:
        raise click.UsageError("give either a list of currencies, such as EUR,GBP, or --any")
    codes = {code for some in allowed for code in some}
    plan = partial(allow_currencies, wallet_id=wallet_id, currencies=codes or None)
    changes, rules = asyncio.run(make_change(Author(by, reason), plan, wallet_id))
    warnings = [
        f"{code} is still refused, because the list for every wallet lacks it"
        for code in sorted(codes - (rules.currencies(wallet_id) or frozenset()))
    ]
    _report(changes, rules, wallet_id, warnings, as_json)


@command.command("list")
@click.option("--wallet", "wallet_id", type=ID, help="Only those that bind this wallet.")
@json_option
def list_(wallet_id: str | None, as_json: bool) -> None:
    """Show the limits and the allowed currencies."""
    _, rules, checked = asyncio.run(read_log_and_rules())
    listing, warnings = list_controls(rules, wallet_id), warnings_about(rules)
    if as_json:
        found = {"limits": listing.limits, "currencies": listing.currencies}
        print_json(found | {"warnings": warnings, "ledger_checked": checked})
    else:
        _print(listing, warnings)


def _report(
    changes: list[Change], rules: Rules, wallet_id: str | None, warnings: list[str], as_json: bool
) -> None:
    if as_json:
        print_json({"changes": changes, "warnings": warnings})
    else:
        _print(list_controls(rules, wallet_id), warnings)


def _print(listing: ControlList, warnings: list[str]) -> None:
    table = tables.listing(
        ("Currency", "Wallet", "Game", "Set by"), ("Least stake", "Greatest", "Top win")
    )
    for each in listing.limits:
        bounds = (each.min_stake_minor, each.max_stake_minor, each.max_win_minor)
        table.add_row(
            *(each.currency, printable(each.wallet_id or "(all)"), each.game or "(all)"),
            each.set_by,
            *(money(bound, each.currency) if bound else "-" for bound in bounds),
        )
    if listing.limits:
        tables.print_listing(table)
    else:
        stdout.print("No limits on stakes or wins.")
    for allowed in listing.currencies:
        codes = ", ".join(allowed.currencies)
        stdout.print(f"Currencies for {for_whom(allowed.wallet_id)}: {codes}", soft_wrap=True)
    for warning in warnings:
        warn(printable(warning))
