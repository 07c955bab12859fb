"""`fairsettle alarms`."""

import asyncio

import click

from worker.cli.options import TEXT, who
from worker.cli.output import json_option, print_json, printable, stdout
from worker.cli.wiring import load_settings, open_database
from worker.ledger.alarms import StoredAlarm, acknowledge, list_alarms


@click.group()
def command() -> None:
    """List and acknowledge the monitor's alarms."""


@command.command("list")
@click.option("--all", "acknowledged_too", is_flag=True, help="Acknowledged ones too.")
@json_option
def list_command(acknowledged_too: bool, as_json: bool) -> None:
    """Show the open alarms, newest first. Exit 1 if there is one."""

    async def read() -> list[StoredAlarm]:
        async with open_database(load_settings()) as database, database.transaction() as tx:
            return await list_alarms(tx, acknowledged_too=acknowledged_too)

    alarms = asyncio.run(read())
    if as_json:
        print_json({"alarms": alarms})
    elif not alarms:
        stdout.print("No alarms.")
    else:
        for alarm in alarms:
            _print(alarm)
    if any(alarm.acknowledged_at is None for alarm in alarms):
        raise SystemExit(1)


@command.command("ack")
@click.argument("ids", metavar="ID...", type=click.IntRange(1, 2**62), nargs=-1, required=True)
@click.option("--reason", type=TEXT, required=True, help="What was found, for the record.")
@click.option("--by", type=TEXT, help="Who, for the record.  [default: user@host]")
def ack_command(ids: tuple[int, ...], reason: str, by: str | None) -> None:
    """Close alarms. Their checks start afresh, and ring again if the fault goes on."""

    async def write() -> None:
        async with open_database(load_settings()) as database, database.transaction() as tx:
            await acknowledge(tx, ids, by or who(), reason)

    asyncio.run(write())
    stdout.print(f"Acknowledged {', '.join(map(str, ids))}.")


def _print(alarm: StoredAlarm) -> None:
    named = {"game": alarm.game, "wallet": alarm.wallet_id, "player": alarm.player_id}
    about = ", ".join(f"{kind} {name}" for kind, name in named.items() if name)
    heading = f"{alarm.id}  {alarm.raised_at:%Y-%m-%d %H:%M:%SZ}  {alarm.check}  {about}"
    stdout.print(printable(heading), style="dim" if alarm.acknowledged_at else "bold red")
    stdout.print(printable(f"    {alarm.evidence['summary']}"), soft_wrap=True)
    if alarm.acknowledged_at:
        stdout.print(printable(f"    Acknowledged by {alarm.acknowledged_by}: {alarm.reason}"))
