"""Guesses which messages repeat an earlier id or nonce, so that only those need looking up.

A guess decides nothing. The ledger's unique indexes catch a repeat that it misses, at the cost of
running the batch again.
"""

from collections.abc import Iterable, Sequence

from worker.core.events.answers import Acceptance, Reason, Rejection, Verdict
from worker.core.events.bet import Bet, FlawedBet
from worker.core.settlement.facts import Received

MOST_SEEDS = 200_000  # about 30 MB
_CLASHES = Reason.BET_ID_CONFLICT, Reason.NONCE_REUSED


class Doubts:
    """Remembers the highest nonce that it has seen on each seed, since wallets count upwards."""

    def __init__(self) -> None:
        self._highest: dict[str, int] = {}

    def among(self, batch: Iterable[Received]) -> list[Received]:
        """Picks the bets whose nonce is not a new highest, the flawed bets and the cancels."""
        highest, doubted = self._highest, []
        if len(highest) > MOST_SEEDS:
            highest.clear()
        for item in batch:
            bet = item.reading
            if isinstance(bet, Bet) and bet.nonce > highest.get(bet.server_seed_hash, -1):
                highest[bet.server_seed_hash] = bet.nonce
            elif isinstance(bet, Bet | FlawedBet):
                doubted.append(item)
        return doubted


def missed_a_repeat(
    batch: Sequence[Received], doubted: Sequence[Received], answers: Sequence[Verdict | Acceptance]
) -> bool:
    """Whether a message that was not doubted got no answer, or was refused for its id or nonce."""
    foreseen = {
        a.source for a in answers if not (isinstance(a, Rejection) and a.reason in _CLASHES)
    }
    return len(foreseen.union(item.source for item in doubted)) < len(batch)
