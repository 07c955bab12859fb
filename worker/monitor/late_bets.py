"""Finds the bets that came after their cancel, so that the monitor can test their rounds.

A cancel names no round, and the bet that follows it gets no verdict. Without this note the ledger
would not know which round was refunded.
"""

from collections.abc import Sequence

from worker.events.answers import Reason, Rejection, Source, Verdict
from worker.events.bet import Bet
from worker.settlement.facts import Received


def late_bets(
    batch: Sequence[Received], earlier: Sequence[Verdict], decided: Sequence[Verdict]
) -> dict[Source, bytes]:
    """Picks the batch's bets whose id was cancelled, by an earlier verdict or by one of its own."""
    if len(decided) == len(batch):  # the usual batch, in which every message got a verdict
        return {}
    cancelled = {
        (verdict.wallet_id, verdict.bet_id)
        for verdict in (*earlier, *decided)
        if isinstance(verdict, Rejection) and verdict.reason is Reason.CANCELLED
    }
    return {
        item.source: item.raw
        for item in batch
        if isinstance(bet := item.reading, Bet) and (bet.wallet_id, bet.bet_id) in cancelled
    }
