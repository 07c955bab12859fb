"""The periods that a report can have, and how each is named."""

from datetime import datetime, timedelta, tzinfo

PERIODS = {
    "hour": "%Y-%m-%d %H:00",
    "day": "%Y-%m-%d",
    "week": "%G-W%V",
    "month": "%Y-%m",
    "year": "%Y",
    "all": "all",
}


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
