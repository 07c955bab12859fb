"""Alarms. Each holds, with its evidence, until an operator acknowledges it."""

from collections.abc import Collection
from datetime import datetime

import msgspec
from msgspec import Struct

from worker.errors import FairsettleError
from worker.ledger.database import Transaction
from worker.ledger.monitor import forget_state, wait_turn
from worker.ledger.queries import load_queries
from worker.watch.checks import Alarm

_SQL = load_queries("alarms")
MOST_LISTED = 1000


class StoredAlarm(Struct):
    id: int
    check: str
    game: str
    wallet_id: str | None
    player_id: str | None
    evidence: dict[str, object]
    raised_at: datetime
    acknowledged_at: datetime | None
    acknowledged_by: str | None
    reason: str | None


async def raise_alarm(tx: Transaction, alarm: Alarm) -> int | None:
    """Its id, or None if the same one is still open."""
    about = (alarm.key, alarm.check.value, alarm.game, alarm.wallet_id, alarm.player_id)
    evidence = msgspec.json.encode(alarm.evidence).decode()
    alarm_id: int | None = await tx.fetchval(_SQL["raise"], *about, evidence)
    return alarm_id


async def list_alarms(
    tx: Transaction, wallet_id: str | None = None, *, acknowledged_too: bool = False
) -> list[StoredAlarm]:
    """The newest first."""
    rows = await tx.fetch(_SQL["all" if acknowledged_too else "open"], wallet_id, MOST_LISTED)
    return [
        StoredAlarm(**dict(row) | {"evidence": msgspec.json.decode(row["evidence"])})
        for row in rows
    ]


async def ringing(tx: Transaction) -> set[tuple[str, str]]:
    """Each (check, game) with an open alarm."""
    return {(row[0], row[1]) for row in await tx.fetch(_SQL["ringing"])}


async def acknowledge(tx: Transaction, ids: Collection[int], by: str, reason: str) -> None:
    """Their checks start afresh, and ring again if the fault goes on."""
    await wait_turn(tx)  # or a pass under way would write the old state back
    closed = {row[0]: row[1] for row in await tx.fetch(_SQL["acknowledge"], list(ids), by, reason)}
    if missing := set(ids) - closed.keys():
        raise FairsettleError(
            f"no open alarm has the id {min(missing)}; see `fairsettle alarms list`"
        )
    await forget_state(tx, closed.values())
