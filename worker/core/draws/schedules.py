"""Schedules of recurring draws. Like the controls, they are derived from the operators' log."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from worker.core.events.answers import Digits
from worker.core.events.fields import FieldError
from worker.core.events.log_entry import Action, LogEntry, reading

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


class Schedule(Struct, frozen=True, kw_only=True):
    """Keeps one draw open at all times."""

    name: str
    game: str
    currency: str
    price_minor: Digits | None
    every_seconds: Annotated[int, Meta(description="Draws close at its multiples since 1970.")]

    def next_draw(self, now: datetime) -> tuple[str, datetime]:
        """Gives the id and the close of the draw that should be open. Every worker agrees on it."""
        number = now.timestamp() // self.every_seconds + 1
        closes_at = datetime.fromtimestamp(number * self.every_seconds, UTC)
        return f"{self.name}-{closes_at:%Y%m%d-%H%M%S}", closes_at


def read_name(value: object) -> str:
    if not isinstance(value, str) or not _NAME.fullmatch(value):
        raise FieldError("must be a letter or digit, then up to 99 letters, digits and . _ -")
    return value


def schedules_in(log: Iterable[LogEntry]) -> dict[str, Schedule]:
    """Returns the schedules in force, by name. The log must have its oldest entry first."""
    latest: dict[str, Schedule | None] = {}
    for entry in log:
        if entry.action == Action.DRAWS_SCHEDULE:
            with reading(entry):
                after = entry.after
                latest[entry.subject["name"]] = msgspec.convert(after, Schedule) if after else None
    return {name: schedule for name, schedule in latest.items() if schedule}
