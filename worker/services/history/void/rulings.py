"""Decides which bets a void undoes, and with what adjustment. No I/O.

A void moves money on the strength of what a wallet was told. So a bet is voided only if its events
and its rows agree, and forging or altering a row in SQL gains nothing.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from worker.core.events.answers import (
    VOIDED,
    Acceptance,
    Adjustment,
    Payout,
    Source,
    position_of,
)
from worker.core.events.bet import Funding
from worker.core.events.erasure import is_erased
from worker.services.history.scan.judge import adjustment_of, last_reason, subject
from worker.services.history.scan.spool import Case
from worker.services.history.scope import Scope


@dataclass(frozen=True)
class Request:
    scope: Scope
    bet_ids: frozenset[str] = frozenset()
    payouts_only: bool = False
    funding: Funding | None = None
    epochs: Mapping[int, int] = field(default_factory=dict)
    """By partition, the epoch that the scope's offsets refer to."""
    bought: frozenset[Source] = frozenset()
    """The payouts of the tickets that were bought in the range."""

    def admits(self, payout: Payout) -> bool:
        """Whether the request covers this payout."""
        is_in_range = payout.source in self.bought or self._spans(payout.settled_at, payout.source)
        return is_in_range and self._fits(payout)

    def admits_ticket(self, ticket: Acceptance) -> bool:
        """Whether the request covers this purchase."""
        return self._spans(ticket.accepted_at, ticket.source) and self._fits(ticket)

    def _fits(self, bet: Payout | Acceptance) -> bool:
        return (
            self.scope.admits(bet)
            and (not self.bet_ids or bet.bet_id in self.bet_ids)
            and self.funding in (None, bet.funding or "cash")
        )

    def _spans(self, time: datetime, source: Source) -> bool:
        """Compares exactly: a replay may widen a range, but here that would void good bets."""
        scope, epoch = self.scope, self.epochs.get(source.partition, source.epoch)
        position = position_of(source)
        return (
            scope.selects(source.partition)
            and (scope.since is None or scope.since <= time)
            and (scope.until is None or time < scope.until)
            and (scope.from_offset is None or (epoch, scope.from_offset) <= position)
            and (scope.to_offset is None or position <= (epoch, scope.to_offset))
        )


class Eligibility(StrEnum):
    DUE = "due"
    VOIDED_BEFORE = "voided_before"
    UNPROVEN = "unproven"
    """Its rows and its events differ, the events have expired, or its player has been erased."""


class Ruling(NamedTuple):
    payout: Payout
    status: Eligibility
    paid_minor: int = 0
    """What the bet had paid before the void, adjustments included."""
    adjustment: Adjustment | None = None
    is_recorded: bool = False
    """An interrupted run recorded the adjustment, and did not announce it."""


def rule(case: Case, request: Request, now: datetime) -> Ruling | None:
    """Decides how to void one case. None unless it is a settled bet that the request covers."""
    payout = subject(case)
    if not isinstance(payout, Payout) or not request.admits(payout):
        return None
    told, rows = case.adjustment_events, case.adjustment_rows
    if last_reason(told) == VOIDED:
        return Ruling(payout, Eligibility.VOIDED_BEFORE)
    if is_erased(payout) or case.events != [case.row] or rows[: len(told)] != told:
        return Ruling(payout, Eligibility.UNPROVEN)

    paid = int(payout.amount_minor) + sum(int(each.amount_minor) for each in told)
    returned = 0 if request.payouts_only else int(payout.stake_minor)
    latest = told[-1] if told else payout
    due = adjustment_of(payout, latest, returned - paid, VOIDED, len(told) + 1, now)
    unannounced = rows[len(told) :]
    if not unannounced:
        return Ruling(payout, Eligibility.DUE, paid, due)
    if unannounced == [replace(due, adjusted_at=unannounced[0].adjusted_at)]:
        return Ruling(payout, Eligibility.DUE, paid, unannounced[0], is_recorded=True)
    return Ruling(payout, Eligibility.UNPROVEN)


class VoidSummary(Struct):
    """A void's counts, and its amounts by currency. A positive `net_minor` goes to players."""

    voided: int
    voided_before: int
    unproven: int
    stake_minor: dict[str, str]
    paid_minor: dict[str, str]
    net_minor: dict[str, str]
    run_id: int | None
    """None after a dry run."""
    reaches_archive: bool = False
    """Part of the range is archived. Its bets can no longer be voided, and are not counted."""
    waiting: int = 0
    """Tickets that the request covers, and that have no verdict yet."""
    purchases_expired: bool = False
    """The accepted topic no longer covers the range, so a ticket paid after it may be left out."""


class VoidSums:
    def __init__(self) -> None:
        self._counts: Counter[Eligibility] = Counter()
        self._sums: list[Counter[str]] = [Counter(), Counter(), Counter()]

    def add(self, ruling: Ruling) -> None:
        self._counts[ruling.status] += 1
        if due := ruling.adjustment:
            amounts = (int(ruling.payout.stake_minor), ruling.paid_minor, int(due.amount_minor))
            for sums, amount in zip(self._sums, amounts, strict=True):
                sums[due.currency] += amount

    def summary(self, run_id: int | None) -> VoidSummary:
        voided, before, unproven = (self._counts[status] for status in Eligibility)
        stakes, paid, net = ({c: str(sums[c]) for c in sorted(sums)} for sums in self._sums)
        return VoidSummary(voided, before, unproven, stakes, paid, net, run_id)
