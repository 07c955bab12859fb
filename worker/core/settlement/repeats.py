"""Tells a repeat, which needs no answer, from a conflict: other content under a used bet id."""

from worker.core.events.bet import BetKey, Wager
from worker.core.events.identity import (
    CANCEL_FINGERPRINT,
    ERASED_FINGERPRINT,
    conflict_id,
    fingerprint,
)
from worker.core.settlement.facts import Facts


def is_same_bet(content: str, earlier: str) -> bool:
    """Compares a message's fingerprint with what took its id, of which the start may be left."""
    fits_any = earlier == ERASED_FINGERPRINT or CANCEL_FINGERPRINT in (content, earlier)
    return fits_any or content.startswith(earlier)


class Answered:
    """The ids that are taken: those in the facts, and those of the batch so far.

    The batch's ids are kept separately: the facts may cover a whole file, and be too large to copy.
    """

    def __init__(self, facts: Facts) -> None:
        self.first: dict[BetKey, Wager] = {}
        """The batch's messages that were the first under their ids."""
        self.conflicts: set[str] = set()
        """The event ids of the batch's `bet_id_conflict` rejections."""
        self._facts = facts

    def is_repeat(self, bet: Wager) -> bool:
        """Whether the message needs no answer, given the verdicts on its id."""
        key = (bet.wallet_id, bet.bet_id)
        first = self.first.get(key)
        earlier = fingerprint(first) if first else self._facts.answered.get(key)
        if earlier is None:
            return False
        if is_same_bet(fingerprint(bet), earlier):
            return True
        conflict = conflict_id(bet)
        return conflict in self.conflicts or conflict in self._facts.conflicts

    def was_repeat(self, former: Wager | None) -> bool:
        """Whether release 0.1.0 has answered the message. `former` is how it read it."""
        if former is None:
            return False
        key = (former.wallet_id, former.bet_id)
        return not self._is_on_contract_2(key) and self.is_repeat(former)

    def _is_on_contract_2(self, key: BetKey) -> bool:
        """Whether the id's verdict is on a contract 2 bet or a cancel. 0.1.0 knew neither."""
        if first := self.first.get(key):
            return first.funding is not None or fingerprint(first) == CANCEL_FINGERPRINT
        facts = self._facts
        return key in facts.on_contract_2 or facts.answered.get(key) == CANCEL_FINGERPRINT
