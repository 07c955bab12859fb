"""Folds groups into the money that moved in each period.

An adjustment belongs to the period in which it was made, since that is when a wallet books it.
"""

from collections.abc import Iterable
from datetime import datetime, tzinfo
from typing import Annotated, NamedTuple

from msgspec import UNSET, Meta, Struct, UnsetType

from worker.core.events.answers import Digits, Reason
from worker.core.rtp.groups import Group
from worker.core.rtp.periods import period_name
from worker.core.rtp.tally import Tally

_NO_REFUND = {reason.value for reason in Reason if not reason.refunds}

SignedDigits = Annotated[str, Meta(pattern="^-?[0-9]+$", description="Whole minor units.")]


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
    game: (
        Annotated[
            str | None, Meta(description="Only if split by game. Null if a refund named none.")
        ]
        | UnsetType
    ) = UNSET


class PeriodKey(NamedTuple):
    start: datetime | None
    wallet_id: str
    currency: str
    funding: str
    game: str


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


def add_to_periods(sums: Tally[PeriodKey], groups: Iterable[Group]) -> None:
    for g in groups:
        if g.type == "payout":
            added = PeriodSums(rounds=g.answers, staked=g.stake_minor, paid=g.amount_minor)
        elif g.type == "adjustment":
            added = PeriodSums(adjustments=g.answers, adjusted=g.amount_minor)
            if g.is_void:
                added = added._replace(voids=g.answers, voided=g.amount_minor)
        elif g.reason in _NO_REFUND:
            continue
        else:
            added = PeriodSums(
                refunds=g.answers, refunded=g.stake_minor, refunds_without_stake=g.without_stake
            )
        sums.add(PeriodKey(g.period, g.wallet_id, g.currency, g.funding, g.game), added)


def period_totals(
    sums: Tally[PeriodKey], period: str, zone: tzinfo, *, by_game: bool = False
) -> list[PeriodTotals]:
    rows: Tally[PeriodKey] = Tally()
    for key, numbers in sums.items():
        rows.add(key if by_game else key._replace(game=""), numbers)
    return [
        _totals(period_name(period, key.start, zone), key, PeriodSums(*rows[key]), by_game)
        for key in sorted(rows, key=lambda k: (k.start, k.wallet_id, not k.currency, *k[2:]))
    ]


def _totals(period: str, key: PeriodKey, sums: PeriodSums, by_game: bool) -> PeriodTotals:
    return PeriodTotals(
        period=period,
        wallet_id=key.wallet_id,
        currency=key.currency or None,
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
        game=(key.game or None) if by_game else UNSET,
    )
