"""`fairsettle void`."""

import contextlib
from pathlib import Path
from typing import Any, get_args

import click
import uvloop

from worker.cli.money import money
from worker.cli.options import ID, TEXT, by_option
from worker.cli.output import json_option, print_json, stdout
from worker.cli.replay.scanning import jobs_option, open_scan, range_options, read_scope
from worker.cli.tables import listing, print_listing
from worker.cli.wiring import load_settings
from worker.core.events.answers import Acceptance
from worker.core.events.bet import Funding
from worker.files.table import WriteRow, write_table
from worker.services.history.scope import Permissions
from worker.services.history.void.rulings import Request, Ruling, VoidSummary
from worker.services.history.void.run import void

_OF_THE_BET = ("wallet_id", "bet_id", "player_id", "game", "currency", "stake_minor")
_COLUMNS = (*_OF_THE_BET, "settled_at", "status", "paid_minor", "amount_minor")


@click.command()
@range_options
@click.option("--bet", "bet_ids", type=ID, multiple=True, help="Only this bet. Repeatable.")
@click.option("--funding", type=click.Choice(get_args(Funding)), help="Only bets funded so.")
@click.option("--payouts-only", is_flag=True, help="Take back what was paid, and return no stake.")
@click.option("--out", type=Path, metavar="FILE", help="Write every bet, as .csv or .jsonl.")
@jobs_option
@click.option("--apply", is_flag=True, help="Send the adjustments. Safe to kill and to repeat.")
@click.option("--reason", type=TEXT, help="Why, for the record. --apply needs it.")
@by_option
@json_option
def command(
    bet_ids: tuple[str, ...],
    funding: Funding | None,
    payouts_only: bool,
    out: Path | None,
    jobs: int | None,
    apply: bool,
    reason: str | None,
    by: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Undo settled bets: return each stake, and take back what was paid.

    It changes nothing without --apply. A bet is voided once, permanently. Times are those of
    settlement, and for a ticket also of its purchase. Exit 1 if a bet was left out because its rows
    and events do not agree, or a ticket because it waits for its draw.
    """
    request = Request(read_scope(options), frozenset(bet_ids), payouts_only, funding)
    if request.scope.is_everything and not (bet_ids or funding):
        raise click.UsageError("choose the bets, with --bet, a range or a filter")
    if apply and not reason:
        raise click.UsageError("--apply needs --reason")
    permissions = Permissions(by, reason) if apply and reason else None

    with contextlib.ExitStack() as stack:
        write = stack.enter_context(write_table(out, _COLUMNS)) if out else None
        summary = uvloop.run(_run(request, permissions, jobs, write))
    if as_json:
        print_json(summary)
    else:
        _print(summary)
    if summary.unproven or summary.waiting:
        raise SystemExit(1)


async def _run(
    request: Request, permissions: Permissions | None, jobs: int | None, write: WriteRow | None
) -> VoidSummary:
    async with open_scan(load_settings(), request.scope, jobs) as (context, crew):
        return await void(
            context,
            crew,
            request,
            permissions,
            lambda ruling: write and write(_row(ruling)),
            lambda ticket: write and write(_waiting_row(ticket)),
        )


def _row(ruling: Ruling) -> list[object]:
    payout, due = ruling.payout, ruling.adjustment
    return [
        *(getattr(payout, name) for name in _OF_THE_BET),
        *(payout.settled_at.isoformat(), ruling.status.value),
        *((str(ruling.paid_minor), due.amount_minor) if due else (None, None)),
    ]


def _waiting_row(ticket: Acceptance) -> list[object]:
    return [*(getattr(ticket, name) for name in _OF_THE_BET), None, "waiting", None, None]


def _print(summary: VoidSummary) -> None:
    verb = "Voided" if summary.run_id else "Would void"
    stdout.print(f"{verb} {summary.voided:,} bets.", style="bold")
    table = listing((), ("Staked", "Paid", "Net to players"))
    for currency, net in summary.net_minor.items():
        table.add_row(
            money(summary.stake_minor[currency], currency),
            money(summary.paid_minor[currency], currency),
            money(net, currency, signed=True),
        )
    if summary.voided:
        print_listing(table)
    if summary.voided_before:
        stdout.print(f"{summary.voided_before:,} more were voided before.")
    if summary.unproven:
        stdout.print(
            f"{summary.unproven:,} are left out: their rows differ from their events, the "
            "events have expired, or the player is erased. --out lists them. "
            "`fairsettle replay --apply` repairs rows.",
            style="yellow",
            soft_wrap=True,
        )
    if summary.waiting:
        stdout.print(
            f"{summary.waiting:,} tickets wait for their draws. Run this again once they are paid, "
            "with the same range.",
            style="yellow",
            soft_wrap=True,
        )
    if summary.purchases_expired:
        stdout.print(
            "The accepted topic no longer covers this range, so tickets that were bought in it "
            "and paid later may be left out.",
            style="yellow",
            soft_wrap=True,
        )
    if summary.reaches_archive:
        stdout.print("Part of the range is archived, and is left out.", style="yellow")
    if summary.run_id:
        stdout.print(f"Recorded as run {summary.run_id}.")
    else:
        stdout.print("Nothing was changed. To void them, add --apply --reason 'WHY'.")
