"""The periods that a report can have, and how each is named."""

from datetime import datetime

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
