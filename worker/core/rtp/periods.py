"""The periods that a report can have, and how each is named."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, partial
from typing import NamedTuple

PERIODS = {
    "hour": "%Y-%m-%d %H:%M",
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


def period_name(period: str, start: datetime | None, zone: tzinfo) -> str:
    """Names a period by that zone's clocks. An hour that they show twice has its offset too."""
    if start is None:
        return period
    if period != "hour":
        return f"{start:{PERIODS[period]}}"
    start = start.replace(tzinfo=UTC)
    # Where the clocks change by half an hour, the hour that they land in has only its second half.
    local = (start + timedelta(minutes=-start.astimezone(zone).minute % 60)).astimezone(zone)
    if local.replace(fold=0).utcoffset() == local.replace(fold=1).utcoffset():
        return f"{local:{PERIODS[period]}}"
    return local.isoformat(" ", "minutes")


def period_start(period: str, time: datetime, zone: tzinfo) -> datetime | None:
    """When the period began, as the fragment `period` of `reconciliation.sql` gives it too.

    A day or more begins by that zone's clocks. An hour begins in UTC, since they may show it twice.
    """
    local = time.astimezone(zone)
    hour = local.replace(minute=0, second=0, microsecond=0, tzinfo=None)
    day = hour.replace(hour=0)
    starts = {
        "hour": hour - (local.utcoffset() or timedelta()),
        "day": day,
        "week": day - timedelta(days=day.weekday()),
        "month": day.replace(day=1),
        "year": day.replace(month=1, day=1),
    }
    return starts.get(period)
