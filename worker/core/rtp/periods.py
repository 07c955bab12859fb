"""The periods that a report can have, and how each is named."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta, tzinfo
from functools import cache, partial
from typing import NamedTuple

PERIODS = {
    "hour": "%Y-%m-%d %H:00",
    "day": "%Y-%m-%d",
    "week": "%G-W%V",
    "month": "%Y-%m",
    "year": "%Y",
    "all": "all",
}


class Split(NamedTuple):
    """How verdicts are grouped by time and by stake."""

    minutes: int
    """Times are rounded down to this, which must keep each within its period."""
    period_of: Callable[[datetime], datetime | None] = lambda time: time
    edges: Sequence[int] = ()
    """The stakes, in ascending order, at which a new band begins."""


BY_MINUTE, BY_DAY = Split(1), Split(24 * 60)


def split_by(period: str, zone: tzinfo, edges: Sequence[int] = ()) -> Split:
    # Every time zone's hours begin at a multiple of 15 minutes.
    return Split(15, cache(partial(period_start, period, zone=zone)), edges)


def period_name(period: str, start: datetime | None) -> str:
    return f"{start:{PERIODS[period]}}" if start else period


def period_start(period: str, time: datetime, zone: tzinfo) -> datetime | None:
    """When the period began, by that zone's clocks. It is what SQL's `date_trunc` gives."""
    hour = time.astimezone(zone).replace(minute=0, second=0, microsecond=0, tzinfo=None)
    day = hour.replace(hour=0)
    starts = {
        "hour": hour,
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }
    return starts.get(period)
