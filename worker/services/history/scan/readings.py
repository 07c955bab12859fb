"""Reads a message as it was read when it got its verdict.

Today's reader understands messages that release 0.1.0 refused or misread. A verdict is final, so
such a verdict is checked against the old reading, and nothing is paid for the difference.
"""

from worker.core.events.answers import Payout, Reason, Verdict
from worker.core.events.bet import Bet, Malformed, PayOrder, Reading
from worker.core.events.decode import read_bet
from worker.core.events.identity import fingerprint
from worker.core.events.lenient import read_as_released


def read_as_decided(message: bytes | None, verdict: Verdict | None) -> Reading:
    reading = read_bet(message)
    if verdict is None or isinstance(reading, PayOrder) or _explains(reading, verdict):
        return reading
    released = read_as_released(message)
    return released if _explains(released, verdict) else reading


def _explains(reading: Reading, verdict: Verdict) -> bool:
    """Whether the verdict agrees with the reading wherever the two readers can disagree."""
    if isinstance(verdict, Payout):
        return (
            isinstance(reading, Bet)
            and reading.wallet_id == verdict.wallet_id
            and reading.game == verdict.game
            and reading.placed_at == verdict.placed_at
            and reading.picks == verdict.picks
            and reading.funding == verdict.funding
        )
    if isinstance(reading, Malformed):
        return verdict.reason is Reason.MALFORMED
    return reading.wallet_id == verdict.wallet_id and fingerprint(reading) == verdict.fingerprint
