"""Who owes whom for shared draws.

The house runs the pool. A wallet owes it the price of every ticket that played, free ones too, and
is owed all that it credited for them. So the wallets' balances and the house's add up to zero.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime, tzinfo
from typing import NamedTuple

from msgspec import Struct

from worker.core.draws.record import Draw, equal_shares
from worker.core.games.hall import Hall
from worker.core.rtp.groups import Group
from worker.core.rtp.periods import period_name
from worker.core.rtp.tally import Tally


class Account(Struct):
    """One wallet's tickets in one period and currency. Amounts are digit strings."""

    period: str
    wallet_id: str | None
    """None in the house's row, whose other figures are those of all the wallets together."""
    currency: str
    tickets: int
    sales_minor: str
    free_tickets: int
    free_minor: str
    """The free tickets' part of `sales_minor`."""
    prizes_minor: str
    guarantees_minor: str
    """The part of `prizes_minor` that guarantees added."""
    jackpots_minor: str
    """The part that came from a pot."""
    adjustments_minor: str
    cash_result_minor: str
    """Sales that were not free, less prizes."""
    owes_minor: str
    """To the pool. Negative if it is owed."""


class Key(NamedTuple):
    period: datetime | None
    currency: str
    wallet_id: str


class _Sums(NamedTuple):
    tickets: int = 0
    sales: int = 0
    free_tickets: int = 0
    free: int = 0
    prizes: int = 0
    guarantees: int = 0
    jackpots: int = 0
    adjustments: int = 0


class Extras(NamedTuple):
    """By card, the parts of its prizes that did not come from this draw's shares."""

    guarantees: Mapping[int, int]
    jackpots: Mapping[int, int]


def extras_of(draw: Draw, hall: Hall) -> Extras:
    guarantees: dict[int, int] = {}
    for stage, share in zip(draw.stages, hall.shares_minor(int(draw.sales_minor)), strict=True):
        unguaranteed = equal_shares(share, stage.winners)
        for card, prize in stage.shares().items():
            guarantees[card] = guarantees.get(card, 0) + prize - unguaranteed[card]
    return Extras(guarantees, equal_shares(draw.jackpot_paid_minor, draw.stages[-1].winners))


def add_to_accounts(
    sums: Tally[Key], groups: Iterable[Group], extras: Mapping[str, Extras]
) -> None:
    """`extras` must have the draw of each group that names a winning ticket."""
    for g in groups:
        if g.type == "adjustment":
            added = _Sums(adjustments=g.amount_minor)
        else:
            free = (g.answers, g.stake_minor) if g.funding == "free" else (0, 0)
            cards = range(g.winner, g.winner + g.outcome_count)
            by_card = extras[g.draw_id] if g.winner >= 0 else ()
            parts = (sum(each.get(card, 0) for card in cards) for each in by_card)
            added = _Sums(g.answers, g.stake_minor, *free, g.amount_minor, *parts)
        sums.add(Key(g.period, g.currency, g.wallet_id), added)


def accounts(sums: Tally[Key], period: str, zone: tzinfo) -> list[Account]:
    """Gives the wallets' rows, with the house's after those of each period and currency."""
    house: Tally[Key] = Tally()
    for key, numbers in sums.items():
        house.add(key._replace(wallet_id=""), numbers)
    rows = sums | house
    keys = sorted(rows, key=lambda key: (key.period, key.currency, not key.wallet_id, key))
    return [_account(period_name(period, k.period, zone), k, _Sums(*rows[k])) for k in keys]


def _account(period: str, key: Key, sums: _Sums) -> Account:
    owes = sums.sales - sums.prizes - sums.adjustments
    return Account(
        *(period, key.wallet_id or None, key.currency, sums.tickets, str(sums.sales)),
        *(sums.free_tickets, str(sums.free), str(sums.prizes), str(sums.guarantees)),
        *(str(sums.jackpots), str(sums.adjustments), str(sums.sales - sums.free - sums.prizes)),
        owes_minor=str(owes if key.wallet_id else -owes),
    )
