"""Finds the refunded bets whose round is in no ledger row, so that the monitor can test it too.

There are two kinds. A cancel names no round, and the bet that follows it gets no verdict. A
rejection has its round only in the raw message, which a setting can leave out, and which the
monitor cannot read if it is binary.
"""

from collections.abc import Mapping, Sequence

import msgspec

from worker.core.events.answers import Reason, Rejection, Source, Verdict
from worker.core.events.bet import Bet, BetKey
from worker.core.events.identity import CANCEL_FINGERPRINT, CONTENT_FIELDS
from worker.core.settlement.facts import Received

_TESTED_REASONS = (
    Reason.GAME_DISABLED,
    Reason.STAKE_OUT_OF_RANGE,
    Reason.NONCE_REUSED,
    Reason.EXPIRED,
    Reason.INVALID_FIELD,
)


def late_bets(
    batch: Sequence[Received], answered: Mapping[BetKey, str], decided: Sequence[Verdict]
) -> dict[Source, bytes]:
    """Finds such bets in the batch, each as a message with only the fields the monitor needs."""
    rejections = [verdict for verdict in decided if isinstance(verdict, Rejection)]
    tested = [rejection for rejection in rejections if rejection.reason in _TESTED_REASONS]
    binary = {item.source for item in batch if item.is_binary} if tested else set()
    bare = {r.source for r in tested if not r.raw or r.source in binary}
    cancelled = {(r.wallet_id, r.bet_id) for r in rejections if r.reason is Reason.CANCELLED}
    cancelled |= {key for key, content in answered.items() if content == CANCEL_FINGERPRINT}
    if not (bare or cancelled):  # the usual batch
        return {}
    return {
        item.source: _message(bet)
        for item in batch
        if isinstance(bet := item.reading, Bet)
        and (item.source in bare or (bet.wallet_id, bet.bet_id) in cancelled)
    }


def _message(bet: Bet) -> bytes:
    fields = {name: str(getattr(bet, name)) for name in ("wallet_id", "bet_id", *CONTENT_FIELDS)}
    return msgspec.json.encode({**fields, "picks": bet.picks})
