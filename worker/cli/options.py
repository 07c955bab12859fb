"""Option types that several commands share."""

import getpass
import os
import re
import socket
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta, tzinfo

import click

from worker.events import fields

_AGO = re.compile(r"([0-9]{1,6})\s*([smhd])(?:\s+ago)?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_HOW = "write 2026-01-31T03:00Z, or 2h for 2 hours ago"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def read_with(reader: Callable[[object], object], name: str) -> click.ParamType:
    class Reader(click.ParamType):
        def convert(self, value: object, *where: click.Parameter | click.Context | None) -> object:
            try:
                return reader(value)
            except fields.FieldError as error:
                self.fail(f"it {error}")

    Reader.name = name
    return Reader()


def _time(value: object) -> datetime:
    text = str(value).strip()
    if ago := _AGO.fullmatch(text):
        return datetime.now(UTC) - timedelta(seconds=int(ago[1]) * _SECONDS[ago[2]])
    if text.isdigit() and len(text) < 12:
        raise fields.FieldError(f"could be seconds or a date; {_HOW}")
    if not text[:1].isdigit():
        raise fields.FieldError(f"is not a time; {_HOW}")
    if _DATE.fullmatch(text):
        text += "T00:00Z"
    return fields.time(text)


def _date_or_time(value: object) -> date:
    moment = _time(value)
    return moment.date() if _DATE.fullmatch(str(value).strip()) else moment


def start_of(when: date, zone: tzinfo) -> datetime:
    """A bare date's midnight in the zone. A time is left as it is."""
    return when if isinstance(when, datetime) else datetime.combine(when, time(), zone)


def who() -> str:
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = str(os.getuid())
    return f"{user}@{socket.gethostname()}"


TIME = read_with(_time, "time")
DATE_OR_TIME = read_with(_date_or_time, "time")
ID = read_with(fields.identifier, "id")
TEXT = read_with(lambda value: fields.text(value, 2000), "text")
