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


class Terms(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a draw is opened on."""

    game: str
    currency: str
    price_minor: Digits | None
    prize_cap_minor: Digits | None = None
    wallets: list[str] | None = None

    @classmethod
    def of(
        cls, game: str, currency: str, price: int | None, cap: int | None, wallets: Iterable[str]
    ) -> "Terms":
        return Terms(
            game=game,
            currency=currency,
            price_minor=None if price is None else str(price),
            prize_cap_minor=None if cap is None else str(cap),
            wallets=sorted(set(wallets)) or None,
        )

    @property
    def price(self) -> int | None:
        return None if self.price_minor is None else int(self.price_minor)


class Schedule(Terms, frozen=True, kw_only=True):
    """Keeps its next draws on sale at all times."""

    name: str
    every_seconds: Annotated[int, Meta(description="Draws close at its multiples since 1970.")]
    ahead: Annotated[int, Meta(description="How many draws are on sale at once.")] = 1

    def next_draws(self, now: datetime) -> dict[str, datetime]:
        """Gives the ids and closes of the draws that should be open. All workers agree on them."""
        first = int(now.timestamp() // self.every_seconds) + 1
        seconds = (number * self.every_seconds for number in range(first, first + self.ahead))
        closes = (datetime.fromtimestamp(each, UTC) for each in seconds)
        return {f"{self.name}-{closes_at:%Y%m%d-%H%M%S}": closes_at for closes_at in closes}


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
