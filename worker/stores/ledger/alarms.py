"""Alarms. Each stays open, with its evidence, until an operator acknowledges it."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import msgspec
from msgspec import Struct

from worker.core.drift.advice import advice_for
from worker.core.drift.checks import Alarm, Check
from worker.core.drift.evidence import Figure, figures_of
from worker.core.errors import FairsettleError
from worker.core.events.log_entry import Action, Author, Change
from worker.core.money import Decimals
from worker.stores.ledger.monitor import forget_state, take_lock, unread
from worker.stores.ledger.operator_log import Logged, write_entry
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
MOST_LISTED = 1000


class StoredAlarm(Struct):
    """An alarm, with what it likely means. `bet_id` is the bet that is wrong, or the one that
    tipped a `player` alarm. It is null, like `currency`, for a check over many players' rounds.
    """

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
    currency: str | None
    bet_id: str | None
    figures: list[Figure]
    likely_cause: str
    next_step: str


async def raise_alarm(tx: Transaction, alarm: Alarm) -> int | None:
    """Stores an alarm and returns its id. Returns None if the same alarm is still open."""
    about = (alarm.key, alarm.check.value, alarm.game, alarm.wallet_id, alarm.player_id)
    evidence = msgspec.json.encode(alarm.evidence).decode()
    alarm_id: int | None = await tx.fetchval(_SQL["raise"], *about, evidence)
    return alarm_id


async def list_alarms(
    tx: Transaction,
    wallet_id: str | None = None,
    decimals: Decimals | None = None,
    *,
    acknowledged_too: bool = False,
) -> list[StoredAlarm]:
    """Lists up to MOST_LISTED alarms, the newest first."""
    rows = await tx.fetch(_SQL["list"], wallet_id, acknowledged_too, MOST_LISTED)
    return [_explained(dict(row), decimals) for row in rows]


def _explained(row: dict[str, Any], decimals: Decimals | None) -> StoredAlarm:
    key, bet_wallet_id = row.pop("key"), row.pop("bet_wallet_id")
    evidence = row["evidence"] = msgspec.json.decode(row["evidence"])
    shown = evidence | {"currency": row["currency"]}
    if bet_wallet_id not in (None, row["wallet_id"]):
        shown["bet_wallet_id"] = bet_wallet_id
    # An alarm on damaged data names no wallet, and its key ends with the kind of data.
    is_damage = row["check"] == Check.REDERIVATION and row["wallet_id"] is None
    advice = advice_for(row["check"], evidence, key.rpartition("/")[2] if is_damage else None)
    return StoredAlarm(**row, figures=figures_of(shown, decimals), **advice._asdict())


async def count_game_wide(tx: Transaction) -> int:
    """Counts the open alarms that name no wallet."""
    count: int = await tx.fetchval(_SQL["count_game_wide"])
    return count


async def ringing(tx: Transaction) -> set[tuple[str, str]]:
    """Each (check, game) with an open alarm."""
    return {(row[0], row[1]) for row in await tx.fetch(_SQL["ringing"])}


async def ringing_wallets(tx: Transaction, most: int) -> tuple[list[tuple[str, str, str]], int]:
    """Lists up to `most` of the (wallet, check, game) with an open alarm, and counts the rest."""
    rows = await tx.fetch(_SQL["ringing_wallets"], most)
    omitted = rows[0][3] - len(rows) if rows else 0
    return [row[:3] for row in rows], omitted


async def acknowledge(tx: Logged, ids: Collection[int], by: str, reason: str) -> None:
    """Closes alarms. Their checks start afresh, and fire again if the fault continues."""
    await take_lock(tx)  # or a pass under way would write the old state back
    closed = await tx.fetch(_SQL["acknowledge"], list(ids), by, reason)
    if missing := set(ids) - {row["alarm_id"] for row in closed}:
        raise FairsettleError(
            f"no open alarm has the id {min(missing)}; see `fairsettle alarms list`"
        )
    await forget_state(tx, [row["key"] for row in closed])
    watched_to = {str(at.partition): [at.epoch, at.offset] for at, _ in await unread(tx)}
    # `acknowledgements` reads these entries back, after a restore or a rebuild.
    for subject in map(dict, closed):
        evidence = msgspec.json.decode(subject.pop("evidence"))
        before = {
            "open": True,
            "raised_at": subject.pop("raised_at"),
            "summary": evidence.pop("summary", None),
            "evidence": evidence,
        }
        after = {"open": False, "watched_to": watched_to}
        await write_entry(tx, Author(by, reason), Change(Action.ALARMS_ACK, subject, before, after))
