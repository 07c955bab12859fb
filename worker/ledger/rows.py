"""Verdicts as rows, and back. The round trip loses nothing: a row can always be announced."""

from typing import Any

from asyncpg import Record

from worker.events.answers import Payout, Reason, Rejection, Source, Verdict
from worker.games.outcome import Outcome

_SHARED_COLUMNS = (
    *("source_partition", "source_epoch", "source_offset", "event_id", "wallet_id", "bet_id"),
    *("player_id", "game", "currency", "stake_minor", "commitment", "nonce", "decided_at"),
)
PAYOUT_COLUMNS = (
    *_SHARED_COLUMNS,
    *("placed_at", "client_seed", "payout_minor", "pay100", "outcome_count"),
    *("card", "balls", "lines"),
)
REJECTION_COLUMNS = (*_SHARED_COLUMNS, "reason", "detail", "fingerprint", "raw")
LINE_COLUMNS = ("source_partition", "source_epoch", "source_offset", "wallet_id", "bet_id", "line")


def _shared(verdict: Verdict) -> tuple[object, ...]:
    source, commitment = verdict.source, verdict.server_seed_hash
    return (
        source.partition,
        source.epoch,
        source.offset,
        bytes.fromhex(verdict.event_id),
        verdict.wallet_id,
        verdict.bet_id,
        verdict.player_id,
        verdict.game,
        verdict.currency,
        verdict.stake_minor,
        commitment and bytes.fromhex(commitment),
        verdict.nonce,
    )


def payout_row(payout: Payout) -> tuple[object, ...]:
    outcome = payout.outcome
    return (
        *_shared(payout),
        payout.settled_at,
        payout.placed_at,
        payout.client_seed,
        payout.amount_minor,
        payout.pay100,
        outcome.count,
        _pack(outcome.card),
        bytes(outcome.balls),
        _pack(outcome.lines),
    )


def rejection_row(rejection: Rejection) -> tuple[object, ...]:
    return (
        *_shared(rejection),
        rejection.rejected_at,
        rejection.reason.value,
        rejection.detail,
        rejection.fingerprint,
        rejection.raw,
    )


def line_rows(payouts: list[Payout]) -> list[tuple[object, ...]]:
    return [
        (p.source.partition, p.source.epoch, p.source.offset, p.wallet_id, p.bet_id, line)
        for p in payouts
        for line in p.outcome.lines or ()
    ]


def verdict_from_row(row: Record) -> Verdict:
    stake, commitment = row["stake_minor"], row["commitment"]
    shared: dict[str, Any] = {
        name: row[name]
        for name in ("wallet_id", "bet_id", "player_id", "game", "currency", "nonce")
    } | {
        "event_id": row["event_id"].hex(),
        "stake_minor": None if stake is None else str(int(stake)),
        "server_seed_hash": commitment and commitment.hex(),
        "source": Source(row["source_partition"], row["source_offset"], row["source_epoch"]),
    }
    if row["reason"] is None:
        return Payout(
            **shared,
            amount_minor=str(int(row["payout_minor"])),
            pay100=row["pay100"],
            outcome=Outcome(
                card=_unpack(row["card"]), balls=list(row["balls"]), lines=_unpack(row["lines"])
            ),
            client_seed=row["client_seed"],
            settled_at=row["decided_at"],
            placed_at=row["placed_at"],
        )
    reason = Reason(row["reason"])
    return Rejection(
        **shared,
        reason=reason,
        detail=row["detail"],
        refund=reason.refunds,
        fingerprint=row["fingerprint"],
        rejected_at=row["decided_at"],
        raw=row["raw"],
    )


def _pack(numbers: list[int] | None) -> bytes | None:
    return None if numbers is None else bytes(numbers)


def _unpack(packed: bytes | None) -> list[int] | None:
    return None if packed is None else list(packed)
