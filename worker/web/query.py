"""A request's query string: filters, and paging by cursor."""

import base64
import re
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from typing import Any, TypeVar

import msgspec
from aiohttp import web

from worker.core.events import fields
from worker.core.events.document import Object
from worker.files.times import read_date_or_time, start_of
from worker.web.replies import RequestError
from worker.web.requests import optional

T = TypeVar("T")
Position = TypeVar("Position", bound=tuple[Any, ...])

DEFAULT_LIMIT = 50
MAX_LIMIT = 200
MAX_WAIT_SECONDS = 30
_SECONDS = re.compile(r"([0-9]*\.?[0-9]+)s?")
# An offset's `+` that was not percent-encoded arrives as a space.
_LOST_PLUS = re.compile(r"(:[0-9.]+) (?=[0-9]{2}(:?[0-9]{2})?(\[|$))")


class Query:
    """The parameters of one request. An empty one counts as left out."""

    def __init__(self, request: web.Request) -> None:
        self._given = Object([(name, value) for name, value in request.query.items() if value])

    def only(self, *names: str) -> "Query":
        """Refuses any parameter not in `names`: ignoring a misspelt filter gives a wrong answer."""
        if any(name not in names for name, _ in self._given.pairs):
            raise RequestError(400, f"this path takes only the parameters {', '.join(names)}")
        return self

    def get(self, name: str, reader: Callable[[object], T]) -> T | None:
        return optional(self._given, name, reader)

    def time(self, name: str, zone: tzinfo = UTC) -> datetime | None:
        """Reads a time, or a date as its midnight in the zone."""
        when = self.get(name, lambda text: read_date_or_time(_LOST_PLUS.sub(r"\1+", str(text))))
        return start_of(when, zone) if when else None

    def limit(self, default: int = DEFAULT_LIMIT, most: int = MAX_LIMIT) -> int:
        """Reads the page size, and caps it."""
        limit = self.get("limit", fields.whole_number)
        if limit is not None and limit < 1:
            raise RequestError(400, "limit must be at least 1")
        return min(limit or default, most)

    def wait_seconds(self, default: float) -> float:
        """Reads how long the caller will wait for an answer, and caps it at MAX_WAIT_SECONDS."""
        seconds = self.get("wait", _seconds)
        return default if seconds is None else min(seconds, MAX_WAIT_SECONDS)

    def cursor(self, kind: type[Position]) -> Position | None:
        """Reads what `cursor_at` wrote."""

        def read(text: object) -> Position:
            try:
                written = base64.urlsafe_b64decode(f"{text}==")
                position: Position = msgspec.json.decode(written, type=kind)
                if fields.EARLIEST_TIME <= position[0] <= fields.LATEST_TIME:
                    return position
            except (ValueError, msgspec.DecodeError):
                pass
            raise fields.FieldError("is not one that this path gave; pass it on unchanged")

        return self.get("cursor", read)


def _seconds(text: object) -> float:
    if match := _SECONDS.fullmatch(str(text)):
        return float(match[1])
    raise fields.FieldError("must be a number of seconds, such as 5 or 0.5")


def cursor_at(position: tuple[object, ...]) -> str:
    """Writes a position, which begins with a time, as text that needs no escaping in a URL."""
    return base64.urlsafe_b64encode(msgspec.json.encode(position)).decode().rstrip("=")


def require_order(since: datetime, until: datetime) -> None:
    if since >= until:
        raise RequestError(400, "since must be before until")
