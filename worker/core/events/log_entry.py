"""An entry of the operators' log: who changed what, when and why."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any

from msgspec import Meta, Struct

from worker.core.errors import HoldError, HoldReason


class Action(StrEnum):
    """Mostly the command that was run."""

    GAMES_CLOSE = "games close"
    GAMES_OPEN = "games open"
    LIMITS_SET = "limits set"
    LIMITS_CLEAR = "limits clear"
    LIMITS_CURRENCIES = "limits currencies"
    VOID = "void"
    VOID_FINISHED = "void finished"
    REPLAY = "replay"
    REPLAY_FINISHED = "replay finished"
    REKEY = "seeds rekey"
    REKEY_FINISHED = "seeds rekey finished"
    ALARMS_ACK = "alarms ack"
    ARCHIVE = "archive"
    ARCHIVE_FINISHED = "archive finished"
    ERASE = "erase"
    ERASE_FINISHED = "erase finished"
    DRAWS_CLOSE = "draws close"
    DRAWS_CANCEL = "draws cancel"
    DRAWS_SCHEDULE = "draws schedule"
    VERDICTS_LOST = "verdicts lost"
    SEGMENT = "archive segment"
    OUTPUTS = "output topics"


BOOKKEEPING = (Action.SEGMENT, Action.OUTPUTS)
"""What fairsettle logs for itself, so that a rebuild can rely on it. Listings leave these out."""


class Author(Struct, frozen=True):
    by: str
    reason: str


FAIRSETTLE = Author("fairsettle", "bookkeeping")


class Change(Struct, frozen=True):
    action: Action
    subject: dict[str, Any]
    before: dict[str, Any] | None
    after: dict[str, Any] | None


class LogEntry(Struct, frozen=True):
    """Something that an operator did. The controls in force are the sum of these, by `at`."""

    id: str
    at: datetime
    by: str
    reason: str
    action: Annotated[str, Meta(description="Mostly the command. A release may add more.")]
    subject: Annotated[dict[str, Any], Meta(description="What it was done to.")]
    before: dict[str, Any] | None
    after: dict[str, Any] | None


def log_altered(entry_id: object) -> HoldError:
    return HoldError(
        HoldReason.LOG_ALTERED,
        f"the row of operator_log with the id {entry_id} has been altered; keep a copy and "
        "delete it as a superuser, and the next takeover will restore it from Kafka",
    )


@contextmanager
def reading(entry: LogEntry) -> Iterator[None]:
    """Names the entry as altered if its fields are not those that its action writes."""
    try:
        yield
    except (KeyError, TypeError, ValueError):
        raise log_altered(entry.id) from None
