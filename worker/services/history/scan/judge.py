"""Decides what is wrong in one case, and how to repair it. No I/O.

An announced verdict stands, whatever the ledger says: the wallet has acted on it. So the ledger is
repaired to match the events, and wrong amounts are corrected by adjustments. An event is sent only
with proof that it was never sent before.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from worker.core.events.answers import VOIDED, Adjustment, Event, Payout, Rejection, Source, Verdict
from worker.core.events.bet import MAX_MESSAGE_BYTES, Bet, Malformed, PayOrder, Reading
from worker.core.events.identity import (
    adjustment_id,
    conflict_id,
    fingerprint,
    malformed_id,
    verdict_id,
)
from worker.services.history.findings import Difference, Kind
from worker.services.history.scan.spool import Case
from worker.stores.ledger.replay_rows import NOT_A_NUMBER


@dataclass(frozen=True)
class Knowledge:
    """What is known about a case, beyond its own message, rows and events."""

    reading: Reading | None
    right: Payout | None
    """The correct payout, if the case's verdict is a payout and its seed is known."""
    never_paid: bool
    """Whether finding no payout proves that there was none."""
    never_refused: bool
    message_is_kept: bool
    """Whether finding no message proves that there was none."""
    is_pending: bool
    """Recorded, but above the `announced` mark."""
    answered_elsewhere: bool
    """Another source has a verdict on this id or nonce, which takes precedence."""


@dataclass
class Mend:
    differences: list[Difference] = field(default_factory=list)
    quarantine_rows: list[Source] = field(default_factory=list)
    quarantine_adjustments: list[Source] = field(default_factory=list)
    rows: list[Verdict] = field(default_factory=list)
    adjustment_rows: list[Adjustment] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    undecided: list[Case] = field(default_factory=list)
    """Messages with no verdict of their own: repeats, or bets that nobody answered."""
    unverified: int = 0
    """How many rows match their derivation, but have events that have expired."""
    unbacked: int = 0
    """How many of the unverified rows have no evidence outside the ledger."""


def credit(verdict: Verdict | None) -> int:
    """The amount that the wallet credits to the player for this verdict."""
    if isinstance(verdict, Payout):
        return int(verdict.amount_minor)
    return int(verdict.stake_minor or 0) if verdict and verdict.refund else 0


def subject(case: Case) -> Verdict | None:
    return case.events[0] if case.events else case.row


def quotes(rejection: Rejection, message: bytes) -> bool:
    """Whether the rejection's `raw` is this message.

    An empty `raw` matches any message, since a setting or an erasure may have removed it.
    """
    return rejection.raw in (message[:MAX_MESSAGE_BYTES], b"")


def fits_message(verdict: Verdict, message: bytes | None, reading: Reading | None) -> bool:
    """Whether the verdict can be this message's. Only a pay order gets a ticket paid."""
    if message is None:
        return True
    if isinstance(reading, PayOrder):
        return _answers_order(verdict, reading)
    if isinstance(verdict, Rejection):
        return quotes(verdict, message)
    if verdict.draw_id:
        return False
    if isinstance(reading, Bet):
        return _same_bet(reading, verdict)
    # The message was paid as a bet, but today's reader is stricter. Compare the id alone.
    return getattr(reading, "bet_id", None) == verdict.bet_id


def _answers_order(verdict: Verdict, order: PayOrder) -> bool:
    """Whether this is a verdict on the ticket that the pay order names."""
    content = fingerprint(verdict) if isinstance(verdict, Payout) else verdict.fingerprint
    named = verdict.wallet_id, verdict.bet_id, content
    return named == (order.wallet_id, order.bet_id, order.fingerprint)


def as_corrected(case: Case) -> Payout | None:
    """Applies the case's adjustments, other than a void, to its payout.

    The result stands in for the derivation of a round that cannot be derived.
    """
    if not isinstance(payout := subject(case), Payout):
        return None
    adjustments = case.adjustment_events if case.events else case.adjustment_rows
    for each in {a.event_id: a for a in adjustments if a.reason != VOIDED}.values():
        amount = str(int(payout.amount_minor) + int(each.amount_minor))
        payout = replace(payout, amount_minor=amount, pay100=each.pay100, outcome=each.outcome)
    return payout


def own_bet(payout: Payout, reading: Reading | None) -> Bet | None:
    """The reading, if it is the bet that this payout answers."""
    return reading if isinstance(reading, Bet) and _same_bet(reading, payout) else None


def describe(
    kind: Kind, case: Case, about: object, right: Verdict | None = None, owed: int = 0
) -> Difference:
    def total(verdicts: list[Verdict], adjustments: list[Adjustment]) -> str | None:
        amounts = [*map(credit, verdicts), *(int(a.amount_minor) for a in adjustments)]
        if int(NOT_A_NUMBER) in amounts:
            return "NaN"
        return str(sum(amounts)) if amounts else None

    names = ("wallet_id", "bet_id", "player_id", "game", "currency")
    ids: dict[str, Any] = {name: getattr(about, name, None) for name in names}
    return Difference(
        kind=kind,
        partition=case.source.partition,
        epoch=case.source.epoch,
        offset=case.source.offset,
        **ids,
        expected_minor=None if right is None else str(credit(right)),
        ledger_minor=total([case.row] if case.row else [], case.adjustment_rows),
        announced_minor=total(case.events, case.adjustment_events),
        owed_minor=str(owed),
    )


@dataclass(frozen=True)
class Judge:
    case: Case
    known: Knowledge
    mend: Mend
    claw_back: bool
    now: datetime

    def rule(self) -> None:
        case = self.case
        if case.events:
            self._announced(case.events[0])
        elif case.row:
            self._recorded_only(case.row)
        else:
            if case.lines_are_wrong or case.adjustment_rows:
                self._orphans()
            self._no_verdict()

    def catch_up(self) -> None:
        """Restores the late events of a bet below the range, and sends nothing.

        Its message and its earlier events were not read, so its amount cannot be judged.
        """
        case, mend = self.case, self.mend
        verdict = subject(case)
        if verdict and not self._restore_verdict(verdict):
            return
        told = {a.event_id: a for a in case.adjustment_events}
        if told and not isinstance(verdict, Payout):
            difference = describe(Kind.CANNOT_TELL, case, case.adjustment_events[0])
            difference.detail = "the ledger has no payout for this adjustment; replay with no range"
            mend.differences.append(difference)
        elif any(told.get(a.event_id, a) != a for a in case.adjustment_rows):
            self._report(Kind.ALTERED_ROW, verdict)
            mend.quarantine_adjustments.append(case.source)
            mend.adjustment_rows += ({a.event_id: a for a in case.adjustment_rows} | told).values()
        elif missing := [a for a in told.values() if a not in case.adjustment_rows]:
            self._report(Kind.MISSING_ROW, verdict)
            mend.adjustment_rows += missing

    def _restore_verdict(self, event: Verdict) -> bool:
        """Plans a row that matches the event. False if another bet's verdict clashes with it."""
        case, known, mend = self.case, self.known, self.mend
        for extra in case.events[1:]:
            self._report(Kind.ANSWERED_TWICE, extra, -credit(extra), mendable=False)
        if case.row != event and known.answered_elsewhere:
            self._report(Kind.ANSWERED_TWICE, event, -credit(event), mendable=False)
            return False
        if case.row != event or case.lines_are_wrong:
            self._report(Kind.ALTERED_ROW if case.row else Kind.MISSING_ROW, event)
            if case.row or case.lines_are_wrong:
                mend.quarantine_rows.append(case.source)
            mend.rows.append(event)
        return True

    def _announced(self, event: Verdict) -> None:
        if not self._restore_verdict(event):
            return
        if not fits_message(event, self.case.message, self.known.reading):
            self._report(Kind.OTHER_BET, event, mendable=False)
        elif isinstance(event, Payout):
            self._adjust(event)
        else:
            self._drop_adjustments(event)

    def _adjust(self, payout: Payout) -> None:
        case, mend, right = self.case, self.mend, self.known.right
        told = list({a.event_id: a for a in case.adjustment_events}.values())
        if len(told) < len(case.adjustment_events):
            self._report(Kind.ANSWERED_TWICE, payout, mendable=False)
        if right is None:
            self._report(Kind.CANNOT_TELL, payout, mendable=False)
            return

        last = told[-1] if told else payout
        owed = credit(right) - credit(payout) - sum(int(a.amount_minor) for a in told)
        if owed > 0:
            kind = Kind.UNDERPAID
        elif owed < 0:
            kind = Kind.OVERPAID
        else:
            kind = Kind.WRONG_OUTCOME
        rows = list(told)
        is_wrong = owed or (last.outcome, last.pay100) != (right.outcome, right.pay100)
        if is_wrong and last_reason(told) != VOIDED:  # a void is final, whatever the round gives
            due = adjustment_of(payout, right, owed, kind.value, len(told) + 1, self.now)
            # An interrupted run may have recorded this very adjustment, and not announced it.
            kept = [a for a in case.adjustment_rows if a == replace(due, adjusted_at=a.adjusted_at)]
            if owed < 0 and not self.claw_back:
                # Nothing is taken from a player without --claw-back.
                self._report(kind, payout, owed, mendable=False)
                rows += kept
            else:
                self._report(kind, payout, owed)
                adjustment = kept[0] if kept else due
                rows.append(adjustment)
                mend.events.append(adjustment)
        if strays := [a for a in case.adjustment_rows if a not in rows]:
            self._report(Kind.ALTERED_ROW, payout)
            mend.quarantine_adjustments.append(case.source)
        elif any(a not in case.adjustment_rows for a in told):
            self._report(Kind.MISSING_ROW, payout)
        mend.adjustment_rows += [a for a in rows if strays or a not in case.adjustment_rows]

    def _recorded_only(self, row: Verdict) -> None:
        case, known, mend = self.case, self.known, self.mend
        is_whole = not any(map(_has_nan, [row, *case.adjustment_rows]))
        is_right = (
            is_whole
            and fits_message(row, case.message, known.reading)
            and (self._is_derived(row) if isinstance(row, Payout) else self._refuses_message(row))
        )
        never_sent = known.never_paid if isinstance(row, Payout) else known.never_refused
        has_a_bet = case.message is not None or known.is_pending
        if case.message is None and known.message_is_kept:
            # There was no bet at this offset, so no event was sent, even if events have expired.
            self._forged(row)
        elif not never_sent and is_right and not known.answered_elsewhere:
            self._unverified(row)
        elif never_sent and is_right and has_a_bet and not known.answered_elsewhere:
            if not (known.never_paid and known.never_refused):
                # The row may stand in for a verdict of the other kind, whose event has expired.
                self._report(Kind.CANNOT_TELL, row, mendable=False)
                return
            self._report(Kind.UNANNOUNCED, row, credit(row))
            self._restore_lines(row)
            self._drop_adjustments(row)
            mend.events.append(row)
        elif never_sent and case.message is not None:
            self._forged(row)
        else:
            self._report(Kind.CANNOT_TELL, row, mendable=False)

    def _unverified(self, row: Verdict) -> None:
        case, mend = self.case, self.mend
        self._restore_lines(row)
        unproven = []
        if isinstance(row, Payout):
            unproven = [a for a in case.adjustment_rows if a not in case.adjustment_events]
        else:
            self._drop_adjustments(row)
        mend.unverified += 1
        if case.message is None or unproven:
            mend.unbacked += 1

    def _forged(self, row: Verdict) -> None:
        self._report(Kind.FORGED_ROW, row)
        self.mend.quarantine_rows.append(self.case.source)
        self.mend.quarantine_adjustments.append(self.case.source)
        self._no_verdict()

    def _drop_adjustments(self, verdict: Verdict) -> None:
        """Quarantines any adjustment of this verdict: only an announced payout can have one."""
        if self.case.adjustment_rows:
            self._report(Kind.FORGED_ROW, verdict)
            self.mend.quarantine_adjustments.append(self.case.source)

    def _restore_lines(self, row: Verdict) -> None:
        if self.case.lines_are_wrong:
            self._report(Kind.ALTERED_ROW, row)
            self.mend.quarantine_rows.append(row.source)
            self.mend.rows.append(row)

    def _orphans(self) -> None:
        """Handles lines or adjustments whose verdict is neither in the ledger nor on Kafka."""
        proven = self.known.never_paid
        self._report(Kind.FORGED_ROW if proven else Kind.CANNOT_TELL, None, mendable=proven)
        if proven:
            self.mend.quarantine_rows.append(self.case.source)
            self.mend.quarantine_adjustments.append(self.case.source)

    def _no_verdict(self) -> None:
        if self.case.message is not None:
            self.mend.undecided.append(self.case)

    def _is_derived(self, row: Payout) -> bool:
        right, adjustments = self.known.right, self.case.adjustment_rows
        if right is None:
            return False
        if adjustments and not self.known.never_paid:
            net = credit(row) + sum(int(a.amount_minor) for a in adjustments)
            if last_reason(adjustments) == VOIDED:
                return net in (0, int(right.stake_minor))
            return net == credit(right)
        return row == replace(right, settled_at=row.settled_at)

    def _refuses_message(self, row: Rejection) -> bool:
        """Whether the rejection fits the message, with the same event id, player and stake."""
        bet = self.known.reading
        if bet is None or isinstance(bet, PayOrder):  # `fits_message` checks a pay order
            return True
        if isinstance(bet, Malformed):
            message = self.case.message or b""
            return not row.refund and row.event_id == malformed_id(row.source, message)
        event_id = verdict_id(bet.wallet_id, bet.bet_id) if row.refund else conflict_id(bet)
        stake = None if bet.stake_minor is None else str(bet.stake_minor)
        return _same_bet(bet, row) and (row.event_id, row.stake_minor) == (event_id, stake)

    def _report(self, kind: Kind, about: object, owed: int = 0, *, mendable: bool = True) -> None:
        difference = describe(kind, self.case, about, self.known.right, owed)
        difference.mended = mendable
        self.mend.differences.append(difference)


def _has_nan(row: Event) -> bool:
    return any(getattr(row, name, None) == NOT_A_NUMBER for name in ("stake_minor", "amount_minor"))


def _same_bet(bet: Reading, verdict: Verdict) -> bool:
    """Whether the ids and the currency match. An adjustment can correct any other difference."""
    names = ("wallet_id", "bet_id", "player_id", "currency")
    return all(getattr(bet, name) == getattr(verdict, name) for name in names)


def last_reason(adjustments: Sequence[Adjustment]) -> str | None:
    return max(adjustments, key=attrgetter("sequence")).reason if adjustments else None


def adjustment_of(
    payout: Payout, right: Payout | Adjustment, owed: int, reason: str, sequence: int, now: datetime
) -> Adjustment:
    """Builds an adjustment to the payout, with the outcome and multiplier of `right`."""
    return Adjustment(
        event_id=adjustment_id(payout.wallet_id, payout.bet_id, sequence),
        corrects=payout.event_id,
        sequence=sequence,
        reason=reason,
        wallet_id=payout.wallet_id,
        bet_id=payout.bet_id,
        player_id=payout.player_id,
        game=payout.game,
        currency=payout.currency,
        amount_minor=str(owed),
        pay100=right.pay100,
        outcome=right.outcome,
        source=payout.source,
        adjusted_at=now,
        round_id=payout.round_id,
        funding=payout.funding,
        metadata=payout.metadata,
    )
