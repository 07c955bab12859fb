"""`fairsettle alarms`."""

import asyncio
import os
import time

import click
from msgspec import Struct

from worker.cli.controls import impatient_cluster
from worker.cli.money import known_decimals
from worker.cli.options import TEXT, who
from worker.cli.output import json_option, print_json, printable, stdout, warn
from worker.cli.whole_ledger import require_whole_ledger
from worker.cli.wiring import load_settings, open_database
from worker.core.errors import FairsettleError
from worker.services.controls.log import NotOnKafkaError, logged
from worker.settings.environment import Environment
from worker.stores.ledger.alarms import StoredAlarm, acknowledge, list_alarms
from worker.stores.ledger.monitor import progress
from worker.stores.ledger.operator_log import Logged

_STALLED_SECONDS = 300  # as in the alert FairsettleMonitorStalled


class Listing(Struct):
    alarms: list[StoredAlarm]
    unwatched_offsets: int
    ledger_checked: bool = False

    @property
    def has_open_alarm(self) -> bool:
        return any(alarm.acknowledged_at is None for alarm in self.alarms)


@click.group()
def command() -> None:
    """List and acknowledge the monitor's alarms."""


@command.command("list")
@click.option("--all", "acknowledged_too", is_flag=True, help="Acknowledged ones too.")
@json_option
def list_command(acknowledged_too: bool, as_json: bool) -> None:
    """Show the open alarms, newest first. Exit 1 if there is one.

    With none open, exit 2 if the ledger is behind Kafka or the monitor is not running.
    """
    listing = asyncio.run(_read(acknowledged_too))
    if as_json:
        print_json(listing)
    elif listing.alarms:
        for alarm in listing.alarms:
            _print(alarm)
    elif unwatched := listing.unwatched_offsets:
        stdout.print(f"No alarms so far: the monitor has yet to read {unwatched:,} offsets.")
    else:
        stdout.print("No alarms.")
    if listing.has_open_alarm:
        raise SystemExit(1)


async def _read(acknowledged_too: bool) -> Listing:
    settings = load_settings()
    async with open_database(settings) as database:
        async with database.transaction("REPEATABLE READ") as tx:
            passed_at, unwatched = await progress(tx)
            alarms = await list_alarms(
                tx, None, known_decimals(), acknowledged_too=acknowledged_too
            )
            listing = Listing(alarms, unwatched)
        try:
            listing.ledger_checked = await require_whole_ledger(settings, database)
            _require_monitor(time.time() - passed_at, unwatched)
        except FairsettleError as doubt:
            # Open alarms are still listed: they are findings, and are needed in an outage too.
            if not listing.has_open_alarm:
                raise
            warn(f"there may be more alarms: {doubt}")
    return listing


def _require_monitor(idle_seconds: float, unwatched: int) -> None:
    if unwatched and idle_seconds > _STALLED_SECONDS:
        raise FairsettleError(
            f"the monitor is not running: it last ran {idle_seconds // 60:,.0f} minutes ago "
            f"and has yet to read {unwatched:,} offsets; run a worker with FAIRSETTLE_MONITOR=on"
        )


@command.command("ack")
@click.argument("ids", metavar="ID...", type=click.IntRange(1, 2**62), nargs=-1, required=True)
@click.option("--reason", type=TEXT, required=True, help="What was found, for the record.")
@click.option("--by", type=TEXT, help="Who, for the record.  [default: user@host]")
def ack_command(ids: tuple[int, ...], reason: str, by: str | None) -> None:
    """Close alarms. Their checks start afresh, and fire again if the fault goes on."""
    try:
        asyncio.run(_acknowledge(ids, by or who(), reason))
    except NotOnKafkaError as error:
        warn(str(error))
    stdout.print(f"Acknowledged {', '.join(map(str, ids))}.")


async def _acknowledge(ids: tuple[int, ...], by: str, reason: str) -> None:
    settings = load_settings()
    async with open_database(settings) as database:
        if not Environment(os.environ).get("KAFKA"):
            await database.ask(lambda tx: acknowledge(Logged(tx), ids, by, reason))
            raise NotOnKafkaError("FAIRSETTLE_KAFKA is not set")
        async with (
            impatient_cluster(settings) as cluster,
            logged(cluster, database, despite=(FairsettleError,)) as tx,
        ):
            await acknowledge(tx, ids, by, reason)


def _print(alarm: StoredAlarm) -> None:
    named = {
        "game": alarm.game,
        "wallet": alarm.wallet_id,
        "player": alarm.player_id,
        "currency": alarm.currency,
        "bet": alarm.bet_id,
    }
    about = ", ".join(f"{kind} {name}" for kind, name in named.items() if name)
    heading = f"{alarm.id}  {alarm.raised_at:%Y-%m-%d %H:%M:%SZ}  {alarm.check}  {about}"
    style = "dim" if alarm.acknowledged_at else "bold red"
    stdout.print(printable(heading), style=style, soft_wrap=True)
    lines = [str(alarm.evidence["summary"]), *(f"{f.name}: {f.value}" for f in alarm.figures)]
    lines.append(f"Likely cause: {alarm.likely_cause}")
    if alarm.acknowledged_at:
        lines.append(f"Acknowledged by {alarm.acknowledged_by}: {alarm.reason}")
    else:
        lines.append(f"Next step: {alarm.next_step}")
    for line in lines:
        stdout.print(printable(f"    {line}"), soft_wrap=True)
