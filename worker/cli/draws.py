"""`fairsettle draws`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import UTC, datetime, timedelta
from typing import TypeVar

import click
from rich.table import Table

from worker.cli.draw_report import print_draw
from worker.cli.draws_publish import publish
from worker.cli.money import money
from worker.cli.options import CURRENCY, ID, TEXT, by_option, read_with
from worker.cli.output import json_option, print_json, printable, stdout, warn
from worker.cli.tables import listing, print_listing
from worker.cli.wiring import load_settings, open_database, open_vault
from worker.core.draws.public import PublicRecord
from worker.core.draws.record import Draw, State
from worker.core.draws.refusals import DEFAULT_SALE, rules_for
from worker.core.draws.schedules import Schedule, Terms, read_name, schedules_in
from worker.core.events import fields
from worker.core.events.log_entry import Action, Author
from worker.files.times import read_duration
from worker.services.caller.mirror import catch_up
from worker.services.caller.relay import prove_beacon
from worker.services.caller.scheduling import new_schedule, set_schedule
from worker.services.caller.showing import list_draws, public_record
from worker.services.caller.steps import Caller
from worker.services.controls.log import read_log
from worker.services.controls.wallets import is_known, unknown_wallet
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.draws import DrawFilter, DrawPosition
from worker.stores.postgres.database import Database
from worker.stores.postgres.migrate import require_latest_schema

T = TypeVar("T")

_DURATION, _NAME = read_with(read_duration, "duration"), read_with(read_name, "name")
_price_option = click.option(
    "--price",
    type=read_with(fields.stake, "n"),
    help="Of a card, in minor units. Without it, keno takes any stake.",
)
_cap_option = click.option(
    "--prize-cap",
    "cap",
    type=read_with(fields.stake, "n"),
    help="The most that a keno draw pays in all, in minor units.",
)
_wallets_option = click.option(
    "--wallet",
    "wallets",
    type=ID,
    multiple=True,
    help="Only this wallet's tickets. Repeat it for more.",
)
_reason_option = click.option("--reason", type=TEXT, help="Why, for the record.")


@click.group()
def command() -> None:
    """Run bingo halls and scheduled keno."""


command.add_command(publish)


@command.command("open")
@click.option("--game", type=ID, required=True, help="A hall, or a keno game.")
@click.option("--currency", type=CURRENCY, required=True, help="Of every ticket.")
@_price_option
@_cap_option
@_wallets_option
@click.option("--closes-in", "sale", type=_DURATION, help="Such as 60s or 2h.  [default: 10m]")
@json_option
def open_(
    game: str,
    currency: str,
    price: int | None,
    cap: int | None,
    wallets: tuple[str, ...],
    sale: timedelta | None,
    as_json: bool,
) -> None:
    """Open a draw, and print its id and commitment. A worker closes and pays it."""
    sale = DEFAULT_SALE if sale is None else sale
    terms = Terms.of(game, currency, price, cap, wallets)
    rules = rules_for(load_settings().rules(), terms, sale)

    async def open_draw(caller: Caller) -> Draw:
        await _require_known(caller.database, wallets)
        return await caller.open(rules, terms, datetime.now(UTC) + sale)

    _step(open_draw, as_json)


@command.command()
@click.argument("draw_id", type=ID)
@_reason_option
@by_option
@json_option
def close(draw_id: str, reason: str | None, by: str, as_json: bool) -> None:
    """End a draw's sale now. A worker then calls the balls and pays it."""
    _step(lambda caller: caller.close(draw_id, Author(by, reason or "")), as_json)


@command.command()
@click.argument("draw_id", type=ID)
@_reason_option
@by_option
@json_option
def cancel(draw_id: str, reason: str | None, by: str, as_json: bool) -> None:
    """Refund every ticket of a draw that is on sale, or is stuck on a wrong beacon key."""
    _step(lambda caller: caller.cancel(draw_id, Author(by, reason or "")), as_json)


@command.command()
@click.argument("draw_id", type=ID)
@click.option("--values", is_flag=True, help="Add each card's fair value, for a small hall.")
@json_option
def show(draw_id: str, values: bool, as_json: bool) -> None:
    """Show a draw. With --json this is its public record, which `verify --draw` checks."""
    _print(_read(lambda _, database: public_record(database, draw_id, values=values)), as_json)


@command.command("list")
@click.option("--game", type=ID, help="Only this game's.")
@click.option("--state", type=click.Choice(list(map(str, State))), help="Only those in this state.")
@click.option("--unfinished", is_flag=True, help="Only those that are on sale or not yet paid.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, show_default=True)
@json_option
def list_(game: str | None, state: str | None, unfinished: bool, limit: int, as_json: bool) -> None:
    """List the latest draws, the newest first."""
    newest, wanted = DrawPosition(fields.LATEST_TIME, ""), DrawFilter(unfinished, game, state)
    draws = _read(lambda _, ledger: list_draws(ledger, newest, limit, wanted))
    if as_json:
        print_json({"draws": draws})
    elif draws:
        print_listing(_table_of(draws))
    else:
        stdout.print("No draws.")


@command.command()
@click.option("--game", type=ID, help="A hall, or a keno game.")
@click.option("--currency", type=CURRENCY, help="Of every ticket.")
@_price_option
@_cap_option
@_wallets_option
@click.option("--every", type=_DURATION, help="Such as 4m.")
@click.option("--ahead", type=int, metavar="N", help="Draws on sale at once.  [default: 1]")
@click.option("--name", type=_NAME, help="[default: GAME-CURRENCY]")
@click.option("--stop", "stopped", type=_NAME, metavar="NAME", help="End this schedule.")
@_reason_option
@by_option
@json_option
def schedule(
    game: str | None,
    currency: str | None,
    price: int | None,
    cap: int | None,
    wallets: tuple[str, ...],
    every: timedelta | None,
    ahead: int | None,
    name: str | None,
    stopped: str | None,
    reason: str | None,
    by: str,
    as_json: bool,
) -> None:
    """Keep draws on sale at all times. With no options, list the schedules."""
    has_terms = wallets or any(
        x is not None for x in (game, currency, price, cap, every, ahead, name)
    )
    if has_terms and stopped:
        raise click.UsageError("--stop takes a schedule's name, and none of its terms")
    wanted = None
    if has_terms:
        if game is None or currency is None or every is None:
            raise click.UsageError("a schedule needs --game, --currency and --every")
        settings = load_settings()
        terms = Terms.of(game, currency, price, cap, wallets)
        wanted = new_schedule(settings.rules(), name, terms, every, 1 if ahead is None else ahead)
        asyncio.run(prove_beacon(settings.beacon()))

    async def change(cluster: Cluster, database: Database) -> list[Schedule]:
        await _require_known(database, wallets)
        if changed := wanted.name if wanted else stopped:
            rules, author = load_settings().rules(), Author(by, reason or "")
            await set_schedule(cluster, database, rules, author, changed, wanted)
        log = await read_log(cluster, database, [Action.DRAWS_SCHEDULE])
        return list(schedules_in(log).values())

    schedules = _read(change)
    if as_json:
        print_json({"schedules": schedules})
        return
    for each in schedules:
        stdout.print(printable(_describe(each)))
    if not schedules:
        stdout.print("No schedules.")


def _describe(each: Schedule) -> str:
    parts = (
        f"{each.name}: {each.game}",
        money(each.price_minor, each.currency) if each.price_minor else each.currency,
        f"every {each.every_seconds} s",
        each.ahead > 1 and f"{each.ahead} ahead",
        each.prize_cap_minor and f"prizes capped at {money(each.prize_cap_minor, each.currency)}",
        each.wallets and f"only for {' and '.join(each.wallets)}",
    )
    return ", ".join(str(part) for part in parts if part)


async def _require_known(database: Database, wallets: tuple[str, ...]) -> None:
    for wallet_id in wallets:
        if not await is_known(settings := load_settings(), database, wallet_id):
            raise unknown_wallet(settings, wallet_id)


def _step(take: Callable[[Caller], Awaitable[Draw]], as_json: bool) -> None:
    async def run() -> PublicRecord:
        async with _open_caller() as caller:
            return await public_record(caller.database, (await take(caller)).draw_id)

    _print(asyncio.run(run()), as_json)


@contextlib.asynccontextmanager
async def _open_caller() -> AsyncIterator[Caller]:
    settings = load_settings()
    beacon = settings.beacon()
    async with open_vault(settings) as (database, vault), Cluster(settings.kafka()) as cluster:
        await require_latest_schema(database)
        yield Caller(cluster, database, vault, beacon, settings.rules(), settings.transparency())


def _read(read: Callable[[Cluster, Database], Awaitable[T]]) -> T:
    """Runs `read` once the ledger has caught up with Kafka, so a restore shows no stale draw."""

    async def run() -> T:
        settings = load_settings()
        async with open_database(settings) as database, Cluster(settings.kafka()) as cluster:
            await require_latest_schema(database)
            await catch_up(cluster, database)
            return await read(cluster, database)

    return asyncio.run(run())


def _print(record: PublicRecord, as_json: bool) -> None:
    if as_json:
        print_json(record)
        return
    print_draw(record)
    if record.warning:
        warn(record.warning.removesuffix("."))


def _table_of(draws: list[Draw]) -> Table:
    table = listing(("Draw", "Game", "State", "Closes (UTC)"), ("Tickets", "Sales"))
    for draw in draws:
        table.add_row(
            *map(printable, (draw.draw_id, draw.game, draw.state)),
            f"{draw.closed_at or draw.closes_at:%Y-%m-%d %H:%M:%S}",
            *(f"{draw.ticket_count:,}", money(draw.sales_minor, draw.currency)),
        )
    return table
