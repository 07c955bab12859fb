"""Verdicts as rows, and back. The round trip loses nothing: a row can always be announced."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import msgspec
from asyncpg import Record

from worker.events.answers import Payout, Reason, Rejection, Source, Verdict
from worker.games.outcome import Outcome

_SOURCE = ("source_partition", "source_epoch", "source_offset", "wallet_id", "bet_id")
_LINE_COLUMNS = (*_SOURCE, "line")
_SHARED = (
    *(*_SOURCE, "player_id", "game", "currency", "stake_minor", "nonce"),
    *("event_id", "commitment", "decided_at"),
)
_PAYOUT_COLUMNS = (
    *(*_SHARED, "placed_at", "client_seed", "payout_minor", "pay100"),
    *("outcome_count", "card", "balls", "lines", "picks", "hits"),
)
_REJECTION_COLUMNS = (*_SHARED, "reason", "detail", "fingerprint", "raw")

# COPY's text format. Formatting a row in one go is several times faster than having the driver
# encode it value by value.
_NULL = "\\N"
_HEX = "\\\\x"
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
_needs_escapes = re.compile(r"[\\\t\n\r]").search


def copy_data(verdicts: Sequence[Verdict]) -> list[tuple[str, tuple[str, ...], bytes]]:
    """Each table, its columns and its rows."""
    payouts = [verdict for verdict in verdicts if isinstance(verdict, Payout)]
    if _needs_escapes(
        "".join([f"{p.wallet_id}{p.bet_id}{p.player_id}{p.client_seed}" for p in payouts])
    ):
        payouts = list(map(_escaped, payouts))
    rejections = [verdict for verdict in verdicts if isinstance(verdict, Rejection)]
    lines = [
        f"{p.source.partition}\t{p.source.epoch}\t{p.source.offset}\t{p.wallet_id}\t{p.bet_id}\t{line}\n"
        for p in payouts
        for line in p.outcome.lines or ()
    ]
    tables = (
        ("verdicts", _PAYOUT_COLUMNS, _payout_rows(payouts)),
        ("verdicts", _REJECTION_COLUMNS, list(map(_rejection_row, rejections))),
        ("settlement_lines", _LINE_COLUMNS, lines),
    )
    return [(table, columns, "".join(rows).encode()) for table, columns, rows in tables if rows]


def _escaped(payout: Payout) -> Payout:
    names = ("wallet_id", "bet_id", "player_id", "client_seed")
    return msgspec.structs.replace(payout, **{name: _text(getattr(payout, name)) for name in names})


def _payout_rows(payouts: Sequence[Payout]) -> list[str]:
    # msgspec spells a list of times far faster than isoformat does each one.
    placed = msgspec.to_builtins([p.placed_at for p in payouts])
    return [
        f"{source.partition}\t{source.epoch}\t{source.offset}\t{p.wallet_id}\t{p.bet_id}\t"
        f"{p.player_id}\t{p.game}\t{p.currency}\t{p.stake_minor}\t{p.nonce}\t"
        f"{_HEX}{p.event_id}\t{_HEX}{p.server_seed_hash}\t{_time(p.settled_at)}\t"
        f"{placed_at or _NULL}\t{p.client_seed}\t{p.amount_minor}\t{p.pay100}\t{outcome.count}\t"
        f"{_packed(outcome.card)}\t{_packed(outcome.balls)}\t{_packed(outcome.lines)}\t"
        f"{_packed(p.picks)}\t{_packed(outcome.hits)}\n"
        for p, placed_at in zip(payouts, placed, strict=True)
        for source, outcome in [(p.source, p.outcome)]
    ]


def _rejection_row(r: Rejection) -> str:
    values = (
        *(r.source.partition, r.source.epoch, r.source.offset, r.wallet_id, r.bet_id, r.player_id),
        *(r.game, r.currency, r.stake_minor, r.nonce, f"\\x{r.event_id}"),
        *(r.server_seed_hash and f"\\x{r.server_seed_hash}", _time(r.rejected_at)),
        *(r.reason, r.detail, r.fingerprint, f"\\x{r.raw.hex()}"),
    )
    return "\t".join(map(_text, values)) + "\n"


def _text(value: object) -> str:
    return _NULL if value is None else str(value).translate(_ESCAPES)


def _packed(numbers: Sequence[int] | None) -> str:
    return _NULL if numbers is None else _HEX + bytearray(numbers).hex()


@lru_cache(maxsize=16)  # a batch has one
def _time(moment: datetime) -> str:
    return moment.isoformat()


def verdict_from_row(row: Record) -> Verdict:
    source = Source(row["source_partition"], row["source_offset"], row["source_epoch"])
    if row["reason"] is not None:
        return _rejection(row, source)
    card, lines, picks, hits = row["card"], row["lines"], row["picks"], row["hits"]
    return Payout(
        event_id=row["event_id"].hex(),
        wallet_id=row["wallet_id"],
        bet_id=row["bet_id"],
        player_id=row["player_id"],
        game=row["game"],
        currency=row["currency"],
        stake_minor=f"{row['stake_minor']:f}",
        amount_minor=f"{row['payout_minor']:f}",
        pay100=row["pay100"],
        outcome=Outcome(
            card=None if card is None else list(card),
            balls=list(row["balls"]),
            lines=None if lines is None else list(lines),
            hits=None if hits is None else list(hits),
        ),
        server_seed_hash=row["commitment"].hex(),
        client_seed=row["client_seed"],
        nonce=row["nonce"],
        source=source,
        settled_at=row["decided_at"],
        placed_at=row["placed_at"],
        picks=tuple(picks) if picks else None,
    )


def _rejection(row: Record, source: Source) -> Rejection:
    reason, stake, commitment = Reason(row["reason"]), row["stake_minor"], row["commitment"]
    names = ("wallet_id", "bet_id", "player_id", "game", "currency", "nonce", "detail", "raw")
    return Rejection(
        **{name: row[name] for name in (*names, "fingerprint")},
        event_id=row["event_id"].hex(),
        reason=reason,
        refund=reason.refunds,
        stake_minor=None if stake is None else f"{stake:f}",
        server_seed_hash=commitment and commitment.hex(),
        source=source,
        rejected_at=row["decided_at"],
    )
