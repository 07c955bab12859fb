"""The money that moved in a span of time, row by row and added up.

Both come from one query over the ledger's rows, so an export always adds up to the totals. Each is
one statement, and so sees the ledger at one moment. `worker.stores.archive` adds the archived part.
"""

from collections.abc import AsyncIterator
from datetime import datetime
from typing import Annotated, NamedTuple

from asyncpg import Record
from msgspec import Meta, Struct

from worker.core.events.answers import Digits
from worker.core.rtp.periods import period_name
from worker.core.rtp.tally import Tally
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_TEMPLATES = load_queries(__name__)
_SQL = {name: text.format(entries=_TEMPLATES["entries"]) for name, text in _TEMPLATES.items()}
_PAGE = 2000

SignedDigits = Annotated[str, Meta(pattern="^-?[0-9]+$", description="Whole minor units.")]

EXPORT_COLUMNS = (
    *("type", "decided_at", "event_id", "wallet_id", "bet_id", "player_id", "round_id", "game"),
    *("currency", "funding", "stake_minor", "amount_minor", "refund", "reason", "pay100"),
    *("server_seed_hash", "client_seed", "nonce", "placed_at"),
    *("source_partition", "source_epoch", "source_offset", "metadata", "picks", "draw_id"),
    "seed_imported",
)


class Selection(NamedTuple):
    since: datetime
    until: datetime
    wallet_id: str | None = None
    game: str | None = None


class PeriodTotals(Struct):
    """One wallet's money in one period, currency and kind of funding."""

    period: str
    wallet_id: str
    currency: Annotated[str | None, Meta(description="Null for refunds that named none.")]
    funding: str
    rounds: int
    stake_minor: Annotated[Digits, Meta(description="Of the settled bets alone.")]
    payout_minor: Annotated[Digits, Meta(description="Without adjustments.")]
    refunds: int
    refunds_minor: Digits
    refunds_without_stake: Annotated[
        int, Meta(description="Those of `refunds` that add nothing to `refunds_minor`.")
    ]
    adjustments: int
    adjustments_minor: SignedDigits
    ggr_minor: Annotated[
        SignedDigits, Meta(description="Gross gaming revenue: stakes less payouts and adjustments.")
    ]
    voids: Annotated[int, Meta(description="Those of `adjustments` that void a bet.")]
    voids_minor: Annotated[SignedDigits, Meta(description="Their part of `adjustments_minor`.")]


class PeriodKey(NamedTuple):
    start: datetime | None
    wallet_id: str
    currency: str | None
    funding: str


class PeriodSums(NamedTuple):
    rounds: int = 0
    staked: int = 0
    paid: int = 0
    refunds: int = 0
    refunded: int = 0
    refunds_without_stake: int = 0
    adjustments: int = 0
    adjusted: int = 0
    voids: int = 0
    voided: int = 0


async def plan_for_span(tx: Transaction, zone: str = "UTC") -> None:
    """Prepares `tx` to read a span of any length, with periods in that zone."""
    await tx.execute(_SQL["plan_for_span"])
    await tx.execute(_SQL["set_zone"], zone)


async def export_pages(tx: Transaction, selection: Selection) -> AsyncIterator[list[Record]]:
    """Reads a row of EXPORT_COLUMNS for each verdict and adjustment, oldest first."""
    await plan_for_span(tx)
    cursor = await tx.cursor(_SQL["export"], *selection)
    while page := await cursor.fetch(_PAGE):
        yield page


async def limit_work(tx: Transaction, seconds: int) -> None:
    """Limits each statement to one core, and to `seconds` unless the server's limit is lower."""
    await tx.execute(_SQL["limit_work"], seconds)


async def period_totals(
    tx: Transaction,
    selection: Selection,
    period: str,
    zone: str,
    archived: Tally[PeriodKey] | None = None,
) -> list[PeriodTotals]:
    await plan_for_span(tx, zone)
    await tx.execute(_SQL["group_by_hash"])
    sums, width = Tally(archived or {}), len(PeriodKey._fields)
    for row in await tx.fetch(_SQL["totals"], *selection, period):
        sums.add(PeriodKey(*row[:width]), (int(each or 0) for each in row[width:]))
    keys = sorted(sums, key=lambda k: (k.start, k.wallet_id, not k.currency, k.currency, k.funding))
    return [_totals(period, key, PeriodSums(*sums[key])) for key in keys]


def _totals(period: str, key: PeriodKey, sums: PeriodSums) -> PeriodTotals:
    return PeriodTotals(
        period=period_name(period, key.start),
        wallet_id=key.wallet_id,
        currency=key.currency,
        funding=key.funding,
        rounds=sums.rounds,
        stake_minor=str(sums.staked),
        payout_minor=str(sums.paid),
        refunds=sums.refunds,
        refunds_minor=str(sums.refunded),
        refunds_without_stake=sums.refunds_without_stake,
        adjustments=sums.adjustments,
        adjustments_minor=str(sums.adjusted),
        ggr_minor=str(sums.staked - sums.paid - sums.adjusted),
        voids=sums.voids,
        voids_minor=str(sums.voided),
    )
