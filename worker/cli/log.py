"""`fairsettle log`."""

import asyncio
from datetime import datetime
from typing import Any

import click
import msgspec

from worker.cli.controls import read_log_and_rules
from worker.cli.money import each_currency, money
from worker.cli.options import TIME
from worker.cli.output import json_option, print_json, printable, stdout
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.core.events.log_entry import BOOKKEEPING, LogEntry


@click.command()
@click.option("--since", type=TIME, help="2026-01-31T03:00Z, a date in UTC, or 2h for 2 hours ago.")
@click.option("--until", type=TIME, help="Entries before this time.")
@json_option
def command(since: datetime | None, until: datetime | None, as_json: bool) -> None:
    """Show who changed what, when and why, oldest first.

    It has every control, void, replay, change of key and acknowledged alarm.
    """
    entries, _, checked = asyncio.run(read_log_and_rules(actions=None))
    entries = [entry for entry in entries if entry.action not in BOOKKEEPING]
    entries = [e for e in entries if (since or EARLIEST_TIME) <= e.at < (until or LATEST_TIME)]
    if as_json:
        print_json({"entries": entries, "ledger_checked": checked})
        return
    for entry in entries:
        _print(entry)
    if not entries:
        stdout.print("No entries.")


def _print(entry: LogEntry) -> None:
    currency = entry.subject.get("currency")
    heading = f"{entry.at:%Y-%m-%d %H:%M:%SZ}  {entry.action}  {_values(entry.subject, currency)}"
    stdout.print(printable(heading.rstrip()), style="bold", soft_wrap=True)
    for line in (
        f"by {entry.by}: {entry.reason}",
        f"before: {_values(entry.before, currency) or 'none'}",
        f"after:  {_values(entry.after, currency) or 'none'}",
    ):
        stdout.print(printable(f"    {line}"), soft_wrap=True)


def _values(values: dict[str, Any] | None, currency: str | None) -> str:
    """Formats the values that are set, each as `name=value`."""
    given = {name: value for name, value in (values or {}).items() if value not in (None, [], {})}
    currency = given.get("currency", currency)
    return " ".join(_value(name, value, currency) for name, value in given.items())


def _value(name: str, value: Any, currency: str | None) -> str:
    if name.endswith("_minor"):
        amounts = each_currency(value) if isinstance(value, dict) else money(value, currency)
        return f"{name.removesuffix('_minor')}={amounts}"
    return f"{name}={value if isinstance(value, str) else msgspec.json.encode(value).decode()}"
