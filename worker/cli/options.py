"""Option types that several commands share."""

import getpass
import os
import socket
from collections.abc import Callable
from datetime import date, datetime, tzinfo

import click

from worker.core.events import fields
from worker.files.times import read_date_or_time, read_time, read_zone, start_of


def read_with(reader: Callable[[object], object], name: str) -> click.ParamType:
    class Reader(click.ParamType):
        def convert(self, value: object, *where: click.Parameter | click.Context | None) -> object:
            try:
                return reader(value)
            except fields.FieldError as error:
                self.fail(f"it {error}")

    Reader.name = name
    return Reader()


def span_of(since: date | None, until: date | None, zone: tzinfo) -> tuple[datetime, datetime]:
    """The times that --since and --until stand for. One that is left out sets no limit."""
    start = start_of(since or fields.EARLIEST_TIME, zone)
    end = start_of(until or fields.LATEST_TIME, zone)
    if start >= end:
        raise click.UsageError("--since must be before --until")
    return start, end


def who() -> str:
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = str(os.getuid())
    return f"{user}@{socket.gethostname()}"


TIME = read_with(read_time, "time")
DATE_OR_TIME = read_with(read_date_or_time, "time")
ZONE = read_with(read_zone, "zone")
ID = read_with(fields.identifier, "id")
TEXT = read_with(lambda value: fields.text(value, 2000), "text")
CURRENCY = read_with(fields.currency, "currency")

by_option = click.option(
    "--by", type=TEXT, default=who, help="Who, for the record.  [default: user@host]"
)
reason_option = click.option("--reason", type=TEXT, required=True, help="Why, for the record.")
