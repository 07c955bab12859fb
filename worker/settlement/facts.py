"""The values that a batch is decided from: its messages, and what was true before it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec import Struct

from worker.events.answers import Payout, Reason, Source, Verdict
from worker.events.bet import MAX_KEPT_BYTES, BetKey, Reading
from worker.events.decode import read_bet
from worker.events.identity import fingerprint
from worker.events.seeds import Seed


class Received(Struct, frozen=True, gc=False):
    source: Source
    raw: bytes
    reading: Reading


def receive(source: Source, message: bytes | None) -> Received:
    return Received(source, (message or b"")[:MAX_KEPT_BYTES], read_bet(message))


@dataclass
class Facts:
    """Needs to cover only the seeds, bet ids and nonces that the batch names."""

    seeds: dict[str, Seed] = field(default_factory=dict)
    """By commitment."""
    answered: dict[BetKey, str] = field(default_factory=dict)
    """The fingerprint of the content that got each id's first verdict."""
    conflicts: set[str] = field(default_factory=set)
    """Event ids of the `bet_id_conflict` rejections already made."""
    played: set[tuple[str, int]] = field(default_factory=set)
    """Each settled (commitment, nonce)."""

    def learn(self, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            if isinstance(verdict, Payout):
                self.answered[verdict.wallet_id, verdict.bet_id] = fingerprint(verdict)
                self.played.add((verdict.server_seed_hash, verdict.nonce))
            elif verdict.reason is Reason.BET_ID_CONFLICT:
                self.conflicts.add(verdict.event_id)
            elif verdict.wallet_id and verdict.bet_id and verdict.fingerprint:
                self.answered[verdict.wallet_id, verdict.bet_id] = verdict.fingerprint
