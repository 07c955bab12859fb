"""Events as rows, and back. The round trip loses nothing: a row can always be announced."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

import msgspec
from asyncpg import Record

from worker.core.events.answers import (
    Adjustment,
    Payout,
    Reason,
    Rejection,
    Source,
    Verdict,
    metadata_as_text,
    metadata_from_text,
)
from worker.core.events.bet import Funding
from worker.core.events.identity import verdict_id
from worker.core.games.outcome import Outcome
from worker.core.games.shapes import WIDTHS
from worker.stores.postgres.copy_text import Row, format_rows

Stored = Record | dict[str, Any]
"""A row of the ledger, or one of the archive in the same form."""

_SOURCE = ("source_partition", "source_epoch", "source_offset", "wallet_id", "bet_id")
_LINE_COLUMNS = (*_SOURCE, "line")
_SHARED = (
    *(*_SOURCE, "player_id", "game", "currency", "stake_minor", "nonce"),
    *("event_id", "commitment", "decided_at"),
    *("round_id", "funding", "metadata", "traceparent", "draw_id"),
)
_PAYOUT_COLUMNS = (
    *(*_SHARED, "placed_at", "client_seed", "payout_minor", "pay100"),
    *("outcome_count", "card", "balls", "lines", "picks", "hits"),
)
_REJECTION_COLUMNS = (*_SHARED, "reason", "detail", "fingerprint", "raw")


def copy_data(verdicts: Sequence[Verdict]) -> list[tuple[str, tuple[str, ...], bytes]]:
    """Returns each table to COPY into, with its columns and its rows in COPY's text format."""
    payouts = [verdict for verdict in verdicts if isinstance(verdict, Payout)]
    rejections = [verdict for verdict in verdicts if isinstance(verdict, Rejection)]
    tables = (
        ("verdicts", _PAYOUT_COLUMNS, format_rows(_payout_rows(payouts))),
        ("verdicts", _REJECTION_COLUMNS, format_rows(map(_rejection_row, rejections))),
        ("settlement_lines", _LINE_COLUMNS, format_rows(_line_rows(payouts))),
    )
    return [(table, columns, data) for table, columns, data in tables if data]


def _payout_rows(payouts: Sequence[Payout]) -> Iterator[Row]:
    # msgspec formats a list of times far faster than isoformat does one by one.
    placed = msgspec.to_builtins([p.placed_at for p in payouts])
    for p, placed_at in zip(payouts, placed, strict=True):
        source, outcome = p.source, p.outcome
        card = card_numbers(outcome)
        yield (
            source.partition, source.epoch, source.offset, p.wallet_id, p.bet_id,
            p.player_id, p.game, p.currency, p.stake_minor, p.nonce,
            f"\\x{p.event_id}", f"\\x{p.server_seed_hash}", _time(p.settled_at),
            p.round_id, p.funding, metadata_as_text(p.metadata), p.traceparent, p.draw_id,
            placed_at, p.client_seed, p.amount_minor, p.pay100,
            outcome.count, card, outcome.balls, outcome.lines, p.picks, outcome.hits,
        )  # fmt: skip


def card_numbers(outcome: Outcome) -> list[int] | None:
    """Gives a round's card, or a ticket's cards one after another."""
    cards = outcome.cards
    return [number for rows in cards for row in rows for number in row] if cards else outcome.card


def _cards(numbers: Sequence[int], count: int) -> list[list[list[int]]]:
    """Undoes `card_numbers`."""
    if count < 1 or len(numbers) % count or not (width := WIDTHS.get(len(numbers) // count)):
        raise ValueError("the numbers do not make so many cards")
    rows = [list(numbers[at : at + width]) for at in range(0, len(numbers), width)]
    height = len(rows) // count
    return [rows[at : at + height] for at in range(0, len(rows), height)]


def _line_rows(payouts: Sequence[Payout]) -> Iterator[Row]:
    for p in payouts:
        for line in p.outcome.lines or ():
            yield p.source.partition, p.source.epoch, p.source.offset, p.wallet_id, p.bet_id, line


def _rejection_row(r: Rejection) -> Row:
    return (
        *(r.source.partition, r.source.epoch, r.source.offset, r.wallet_id, r.bet_id, r.player_id),
        *(r.game, r.currency, r.stake_minor, r.nonce, f"\\x{r.event_id}"),
        *(r.server_seed_hash and f"\\x{r.server_seed_hash}", _time(r.rejected_at)),
        *(r.round_id, r.funding, metadata_as_text(r.metadata), r.traceparent, r.draw_id),
        *(r.reason, r.detail, r.fingerprint, f"\\x{r.raw.hex()}"),
    )


@lru_cache(maxsize=16)  # all of a batch's verdicts have the same time
def _time(moment: datetime) -> str:
    return moment.isoformat()


def verdict_from_row(row: Stored) -> Verdict:
    source = Source(row["source_partition"], row["source_offset"], row["source_epoch"])
    if row["reason"] is not None:
        return _rejection(row, source)
    card, lines, picks, hits = row["card"], row["lines"], row["picks"], row["hits"]
    cards = _cards(card, row["outcome_count"]) if row["draw_id"] and card else None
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
            card=None if card is None or cards else list(card),
            balls=list(row["balls"]),
            lines=None if lines is None else list(lines),
            hits=None if hits is None else list(hits),
            cards=cards,
        ),
        server_seed_hash=row["commitment"].hex(),
        client_seed=row["client_seed"],
        nonce=row["nonce"],
        source=source,
        settled_at=row["decided_at"],
        placed_at=row["placed_at"],
        picks=tuple(picks) if picks else None,
        traceparent=row["traceparent"],
        draw_id=row["draw_id"],
        **(echoed_fields(row) if row["funding"] or row["round_id"] or row["metadata"] else {}),
    )


def echoed_fields(row: Stored) -> dict[str, Any]:
    """Reads the fields that an event echoes from a contract 2 bet.

    Raises ValueError if they would make the event's JSON invalid.
    """
    if row["metadata"] is not None:
        msgspec.json.decode(row["metadata"], type=dict[str, msgspec.Raw])
    return {
        "round_id": row["round_id"],
        "funding": msgspec.convert(row["funding"], Funding | None),
        "metadata": metadata_from_text(row["metadata"]),
    }


def _rejection(row: Stored, source: Source) -> Rejection:
    reason, stake, commitment = Reason(row["reason"]), row["stake_minor"], row["commitment"]
    names = ("wallet_id", "bet_id", "player_id", "game", "currency", "nonce", "detail", "raw")
    return Rejection(
        **{name: row[name] for name in (*names, "fingerprint", "traceparent", "draw_id")},
        **echoed_fields(row),
        event_id=row["event_id"].hex(),
        reason=reason,
        refund=reason.refunds,
        stake_minor=None if stake is None else f"{stake:f}",
        server_seed_hash=commitment and commitment.hex(),
        source=source,
        rejected_at=row["decided_at"],
    )


def adjustment_from_row(row: Stored) -> Adjustment:
    names = ("event_id", "wallet_id", "bet_id", "player_id", "game", "currency", "reason")
    return Adjustment(
        **{name: row[name] for name in (*names, "sequence", "pay100", "adjusted_at")},
        **echoed_fields(row),
        corrects=verdict_id(row["wallet_id"], row["bet_id"]),
        amount_minor=str(int(row["amount_minor"])),
        outcome=msgspec.json.decode(row["outcome"], type=Outcome),
        source=Source(row["source_partition"], row["source_offset"], row["source_epoch"]),
    )
