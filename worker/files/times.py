"""Times and time zones as people write them, in an option or a query."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from worker.core.events import fields

_AGO = re.compile(r"([0-9]{1,6})\s*([smhd])(?:\s+ago)?")
_DURATION = re.compile(r"([0-9]{1,7})\s*([smhd]?)")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_HOW = "write 2026-01-31T03:00Z, or 2h for 2 hours ago"
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_zone_names = cache(available_timezones)


def read_time(value: object) -> datetime:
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


def read_duration(value: object) -> timedelta:
    """Reads a length of time. A bare number is seconds."""
    if found := _DURATION.fullmatch(str(value).strip().lower()):
        return timedelta(seconds=int(found[1]) * _SECONDS[found[2] or "s"])
    raise fields.FieldError("is not a length of time; write 90s, 4m, 2h or 1d")


def read_date_or_time(value: object) -> date:
    moment = read_time(value)
    return moment.date() if _DATE.fullmatch(str(value).strip()) else moment


def start_of(when: date, zone: tzinfo) -> datetime:
    """Returns a date's midnight in the zone. A datetime is returned unchanged."""
    return when if isinstance(when, datetime) else datetime.combine(when, time(), zone)


def read_zone(value: object) -> tzinfo:
    if value == "UTC":
        return UTC
    if value not in _zone_names():
        raise fields.FieldError("is not a time zone; use a name such as Europe/Malta")
    return ZoneInfo(str(value))
