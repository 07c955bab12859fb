"""Keeps acknowledged alarms from firing again after the database is restored or rebuilt.

An acknowledgement is an entry of the operators' log, which Kafka keeps too. It says how far the
monitor had read. A monitor that reads those rounds again leaves them out of that alarm's check, so
the check starts afresh at the same place as it did the first time.
"""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

import msgspec
from msgspec import Struct

from worker.core.drift.checks import Check
from worker.core.events.answers import FIRST_POSITION, Position
from worker.core.events.log_entry import Action, LogEntry
from worker.stores.ledger.monitor import Refund, Round, forget_state, take_lock
from worker.stores.ledger.operator_log import read_entries
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__, "alarms")
# Rounds are timed by the workers' clocks, and acknowledgements by the database's.
_CLOCK_MARGIN = timedelta(minutes=5)


class Acknowledgement(Struct, frozen=True):
    """A log entry's own fields, with those of its `subject`, `before` and `after`."""

    at: datetime
    by: str
    reason: str
    key: str
    check: str
    game: str
    wallet_id: str | None
    player_id: str | None
    raised_at: datetime
    summary: str | None
    evidence: dict[str, Any] = {}
    watched_to: dict[int, Position] | None = None
    """Each partition's cursor, as epoch and offset. Release 0.1.0 recorded only the time."""

    def covers(self, row: Round | Refund) -> bool:
        """Whether the monitor had read this row when the alarm was acknowledged."""
        if self.watched_to is None:
            return row.settled_at <= self.at
        # Check the time too, since the cursors may refer to a topic that no longer exists.
        is_earlier = row.settled_at <= self.at + _CLOCK_MARGIN
        cursor = self.watched_to.get(row.partition, FIRST_POSITION)
        return is_earlier and (row.epoch, row.offset) < cursor


class Acknowledged:
    """Tells which rows a check must leave out."""

    def __init__(self, acknowledgements: Iterable[Acknowledgement] = ()) -> None:
        by_key = defaultdict(list)
        for each in acknowledgements:
            by_key[each.key].append(each)
        self.by_key: Mapping[str, list[Acknowledgement]] = dict(by_key)

    def covers(self, key: str, row: Round | Refund) -> bool:
        return any(each.covers(row) for each in self.by_key.get(key, ()))


async def acknowledged_among(tx: Transaction, rows: Collection[Round | Refund]) -> Acknowledged:
    """Reads the acknowledgements that may cover one of these rows. Usually there are none."""
    if not rows:
        return Acknowledged()
    since = min(row.settled_at for row in rows) - _CLOCK_MARGIN
    return Acknowledged(_acknowledgements(await read_entries(tx, [Action.ALARMS_ACK], since)))


async def restore_acknowledgements(tx: Transaction, entries: Iterable[LogEntry]) -> None:
    """Applies the acknowledgements among these entries to a database that had lost them.

    It takes the monitor's lock. Call it before locking the operators' log, which is the order that
    `acknowledge` uses.
    """
    if not (lost := sorted(_acknowledgements(entries), key=lambda each: each.at)):
        return
    await take_lock(tx)
    for each in lost:
        if await tx.fetchval(_SQL["is_acknowledged"], each.key, each.raised_at):
            continue
        closing = each.key, each.raised_at, each.at, each.by, each.reason
        if not await tx.fetchval(_SQL["acknowledge_again"], *closing):
            about = each.check, each.game, each.wallet_id, each.player_id
            evidence = msgspec.json.encode({"summary": each.summary, **each.evidence}).decode()
            await tx.execute(_SQL["restore_acknowledged"], *closing, *about, evidence)
        await forget_state(tx, [each.key])
        if each.check == Check.MISSING_NONCES:
            await tx.execute(_SQL["pass_over_gaps"], each.game, each.wallet_id, each.at)


def _acknowledgements(entries: Iterable[LogEntry]) -> Iterator[Acknowledgement]:
    for entry in entries:
        if entry.action == Action.ALARMS_ACK:
            fields = entry.subject | (entry.before or {}) | (entry.after or {})
            fields |= {"at": entry.at, "by": entry.by, "reason": entry.reason}
            # An entry that cannot be read is skipped, and so silences no alarm.
            with contextlib.suppress(msgspec.ValidationError):
                yield msgspec.convert(fields, Acknowledgement, str_keys=True)
