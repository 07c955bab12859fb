"""The values that a batch is decided from: its messages, and what was true before it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import Struct

from worker.core.events.answers import Payout, Reason, Source, Verdict
from worker.core.events.bet import (
    MAX_KEPT_BYTES,
    Bet,
    BetKey,
    Malformed,
    Reading,
    Remarks,
    Wager,
)
from worker.core.events.binary import Binary
from worker.core.events.decode import read_binary, read_message
from worker.core.events.erasure import is_erased
from worker.core.events.identity import ERASED_FINGERPRINT, fingerprint
from worker.core.events.lenient import read_former
from worker.core.events.seeds import Seed


class Received(Struct, frozen=True, gc=False):
    source: Source
    raw: bytes
    reading: Reading
    remarks: Remarks | None = None
    traceparent: str | None = None
    is_binary: bool = False

    @property
    def former(self) -> Wager | None:
        """How release 0.1.0 read it, if that may differ. A verdict on that reading stands.

        It reads the message again, so ask only where such a verdict could exist.
        """
        return read_former(self.raw)


def receive(
    source: Source,
    message: bytes | None,
    traceparent: str | None = None,
    binary: Binary | None = None,
) -> Received:
    reading, remarks = read_binary(binary) if binary else read_message(message)
    raw = (message or b"")[:MAX_KEPT_BYTES]
    return Received(source, raw, reading, remarks, traceparent, binary is not None)


def all_readings(batch: Sequence[Received]) -> list[Reading]:
    """Returns every reading that may have been answered: this release's, and release 0.1.0's."""
    return [item.reading for item in batch] + [former for item in batch if (former := item.former)]


def naming_readings(received: Received) -> list[Reading]:
    """Returns a reading for each id under which the message may have been answered."""
    former = received.former if changed_wallet(received) else None
    return [received.reading, former] if former else [received.reading]


def keys_of(readings: Iterable[Reading]) -> set[BetKey]:
    return {(each.wallet_id, each.bet_id) for each in readings if not isinstance(each, Malformed)}


def changed_wallet(received: Received) -> bool:
    """Whether release 0.1.0 read the message as another wallet's bet, and so under another id."""
    former = received.former if received.remarks and received.remarks.may_change_wallet else None
    return former is not None and (
        isinstance(received.reading, Malformed) or former.wallet_id != received.reading.wallet_id
    )


def contested_seeds(bets: Sequence[Bet], played: set[tuple[str, int]]) -> set[str]:
    """The commitments on which these bets name a nonce twice, or one that has been played."""
    rounds = Counter([(bet.server_seed_hash, bet.nonce) for bet in bets])
    if len(rounds) == len(bets) and not played:
        return set()
    return {each[0] for each, count in rounds.items() if count > 1 or each in played}


@dataclass
class Facts:
    """What was true before a batch. It need cover only the batch's seeds, bet ids and nonces."""

    seeds: dict[str, Seed] = field(default_factory=dict)
    """By commitment."""
    answered: dict[BetKey, str] = field(default_factory=dict)
    """The fingerprint, or its first digits, of what took each id: a verdict or a sold ticket."""
    conflicts: set[str] = field(default_factory=set)
    """Event ids of the `bet_id_conflict` rejections already made."""
    played: set[tuple[str, int]] = field(default_factory=set)
    """Each settled (commitment, nonce)."""
    highest_nonces: dict[str, int] = field(default_factory=dict)
    """The highest settled nonce, by commitment. Needed only for `contested_seeds`."""
    on_contract_2: set[BetKey] = field(default_factory=set)
    """The answered ids whose first verdict was on a contract 2 bet."""

    def learn(self, verdicts: Iterable[Verdict]) -> None:
        for verdict in verdicts:
            if isinstance(verdict, Payout):
                content = ERASED_FINGERPRINT if is_erased(verdict) else fingerprint(verdict)
                self._answer(verdict.wallet_id, verdict.bet_id, content, verdict)
                self.played.add((verdict.server_seed_hash, verdict.nonce))
                self.learn_nonces({verdict.server_seed_hash: verdict.nonce})
            elif verdict.reason is Reason.BET_ID_CONFLICT:
                self.conflicts.add(verdict.event_id)
            elif verdict.wallet_id and verdict.bet_id and verdict.fingerprint:
                self._answer(verdict.wallet_id, verdict.bet_id, verdict.fingerprint, verdict)

    def learn_nonces(self, settled: Mapping[str, int]) -> None:
        for commitment, nonce in settled.items():
            self.highest_nonces[commitment] = max(nonce, self.highest_nonces.get(commitment, 0))

    def _answer(self, wallet_id: str, bet_id: str, content: str, verdict: Verdict) -> None:
        self.answered[wallet_id, bet_id] = content
        if verdict.funding:
            self.on_contract_2.add((wallet_id, bet_id))
