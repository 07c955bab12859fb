"""The form in which answers are added up, whether they come from a batch, SQL or Parquet.

A source only groups and sums. What a void, a ticket or a refund counts for is decided here and in
the three folds: `totals` for the running totals, `report` for RTP, and `revenue` for the money.
"""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from worker.core.events.answers import VOIDED, Adjustment


class Group(Struct, frozen=True, gc=False):
    """Answers that are alike, with their sums. A source may leave out what its fold ignores."""

    type: Literal["payout", "rejection", "adjustment"]
    reason: str = ""
    """Of a rejection or an adjustment."""
    period: datetime | None = None
    wallet_id: str = ""
    game: str = ""
    currency: str = ""
    funding: str = "cash"
    is_ticket: bool = False
    draw_id: str = ""
    """Of tickets, whose return depends on their draw's sales or cap."""
    winner: int = -1
    """The number of a hall's ticket that won, which is a group of its own."""
    spots: int = 0
    outcome_count: int = 0
    band: int = 0
    """How many of the bands' edges the stakes reach."""
    stake_mod_100: int = 0
    """All that the loss from rounding a payout down depends on."""

    answers: int = 1
    without_stake: int = 0
    """How many of them are rejections whose stake could not be read."""
    stake_minor: int = 0
    stake_squares: int = 0
    amount_minor: int = 0
    """What payouts paid, or adjustments added."""

    @property
    def is_void(self) -> bool:
        return self.type == "adjustment" and self.reason == VOIDED

    @property
    def is_solo_play(self) -> bool:
        """Whether it counts in the running totals and the monitor's RTP.

        A voided round counts as it was played, so that voiding cannot hide drift. Tickets share
        their balls, so they are not independent rounds, and are counted with their draws.
        """
        return not (self.type == "rejection" or self.is_void or self.is_ticket)

    def adjusted_by(self, adjustment: Adjustment) -> "Group":
        """Makes the group of one adjustment, filed under these rounds."""
        return replace(
            self,
            type="adjustment",
            reason=adjustment.reason,
            answers=1,
            stake_minor=0,
            stake_squares=0,
            amount_minor=int(adjustment.amount_minor),
        )


Corrections = list[tuple[Group, Adjustment]]
"""Adjustments, each bet's in sequence, and each beside its own group."""
