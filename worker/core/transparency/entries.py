"""What the log holds. An entry is a letter for its kind, a time in four bytes, and a body.

A verdict's or adjustment's body is two salted hashes: of its money and outcome, and of what an
erasure removes. So the first still checks once the player is erased. The salts come from a secret
of the vault, and nobody who lacks them can test a guess.

Published entries can never change, and the ledger is compared with them: never change how one is
made.
"""

import hmac
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from enum import Enum
from functools import lru_cache
from hashlib import blake2b, sha256
from operator import itemgetter

import msgspec
from msgspec import Raw, Struct

from worker.core.events.answers import Source
from worker.core.events.seeds import SealedSeed
from worker.core.games.outcome import Outcome
from worker.core.transparency.notes import Signer

BLOCK = 65_536
"""The last entry of each block of so many is a SPAN, by which a reader can skip the block."""

_HEAD_BYTES = 5
# Cut short so that a bet takes under 80 bytes. To alter a logged event takes a second preimage.
_PUBLIC_BYTES, _PERSONAL_BYTES = 24, 12
_SALT_BYTES = 16
SALT_DIGITS = 2 * _SALT_BYTES
ALL_TIME = range(2**32)
"""The seconds since 1970 that an entry can be dated with."""


class Kind(bytes, Enum):
    BEGUN = b"B"
    """The first entry. Whatever is dated earlier was not logged when it happened."""
    COPIED = b"K"
    """Kafka had lost events, and they have been copied from the ledger and the archive."""
    SPAN = b"S"
    """Dated as its block's earliest entry. Its body is the time of the latest."""
    COMMITMENT = b"C"
    REVEAL = b"R"
    VERDICT = b"V"
    ADJUSTMENT = b"A"
    DRAW = b"D"
    LIST = b"L"
    """A draw's list of tickets, for the witnesses."""


EVENT_KINDS = Kind.VERDICT.value, Kind.ADJUSTMENT.value

time_bytes = itemgetter(slice(1, _HEAD_BYTES))
"""An entry's time as it is written, which is quicker to get than `second_of`."""


def make_entry(kind: Kind, at: datetime, body: bytes = b"") -> bytes:
    return kind + second_at(at).to_bytes(4) + body


def second_at(moment: datetime) -> int:
    return min(max(0, int(moment.timestamp())), ALL_TIME[-1])


def time_of(second: int) -> datetime:
    return datetime.fromtimestamp(min(second, ALL_TIME.stop), UTC)


def kind_of(entry: bytes) -> bytes:
    return entry[:1]


def second_of(entry: bytes) -> int:
    return int.from_bytes(entry[1:_HEAD_BYTES])


def seconds_of(entries: Iterable[bytes]) -> set[int]:
    return set(map(int.from_bytes, set(map(time_bytes, entries))))


def body_of(entry: bytes) -> bytes:
    return entry[_HEAD_BYTES:]


def lasting_part(entry: bytes) -> bytes:
    """The entry, less any hash that an erasure would change."""
    return entry[:-_PERSONAL_BYTES] if entry[:1] in EVENT_KINDS else entry


def span_entry(seconds: range) -> bytes:
    return Kind.SPAN + seconds[0].to_bytes(4) + seconds[-1].to_bytes(4)


def span_of(entry: bytes) -> range:
    return range(second_of(entry), int.from_bytes(body_of(entry)) + 1)


def seed_body(commitment: str) -> bytes:
    """Not the commitment itself, which in an imported chain of seeds is the next one's secret."""
    return sha256(f"commitment {commitment}".encode()).digest()


def commitment_entry(commitment: str, created_at: datetime) -> bytes:
    return make_entry(Kind.COMMITMENT, created_at, seed_body(commitment))


def seed_entries(seed: SealedSeed) -> Iterator[bytes]:
    if not seed.is_kept_secret:
        yield commitment_entry(seed.commitment, seed.created_at)
        if seed.revealed_at:
            yield make_entry(Kind.REVEAL, seed.revealed_at, seed_body(seed.commitment))


class _Public(Struct, gc=False, omit_defaults=True):
    """Every field of an event that outlasts an erasure."""

    type: str
    event_id: str
    source: Source
    wallet_id: str | None = None
    bet_id: str | None = None
    round_id: str | None = None
    draw_id: str | None = None
    game: str | None = None
    currency: str | None = None
    funding: str | None = None
    stake_minor: str | None = None
    amount_minor: str | None = None
    pay100: int | None = None
    outcome: Outcome | None = None
    server_seed_hash: str | None = None
    nonce: int | None = None
    picks: list[int] | None = None
    reason: str | None = None
    detail: str | None = None
    refund: bool | None = None
    fingerprint: str | None = None
    corrects: str | None = None
    sequence: int | None = None
    placed_at: datetime | None = None
    settled_at: datetime | None = None
    rejected_at: datetime | None = None
    adjusted_at: datetime | None = None


class _Personal(Struct, gc=False, omit_defaults=True):
    player_id: str | None = None
    client_seed: str | None = None
    raw_base64: str | None = None
    metadata: Raw = Raw()


PERSONAL_FIELDS = _Personal.__struct_fields__
_decode_public = msgspec.json.Decoder(_Public).decode
_decode_personal = msgspec.json.Decoder(_Personal).decode
_encode = msgspec.json.Encoder().encode


class Sealed(Struct, frozen=True, gc=False):
    """An event's entry, and the two texts that it hashes: each a salt in hex, and then JSON."""

    entry: bytes
    public: bytes
    personal: bytes
    wallet_id: str | None
    bet_id: str | None


def opens(entry: bytes, public: bytes, personal: bytes | None) -> bool:
    """Whether these are the texts that an event's entry hashes."""
    made = entry[:_HEAD_BYTES] + _hashes(public, personal or b"")
    return lasting_part(entry) == lasting_part(made) if personal is None else entry == made


@lru_cache(maxsize=16)  # all of a batch's verdicts have the same time
def _event_head(at: datetime, is_adjustment: bool) -> bytes:
    return make_entry(Kind.ADJUSTMENT if is_adjustment else Kind.VERDICT, at)


def _hashes(public: bytes, personal: bytes) -> bytes:
    return sha256(public).digest()[:_PUBLIC_BYTES] + sha256(personal).digest()[:_PERSONAL_BYTES]


class LogKeys:
    """The keys of one log, which all come from one secret of the vault."""

    def __init__(self, origin: str, secret: bytes) -> None:
        def derive(use: str) -> bytes:
            return hmac.digest(secret, f"{use}\0{origin}".encode(), "sha256")

        self.signer = Signer(origin, derive("checkpoints"))
        self.journal = derive("journal")
        self._salts = blake2b(key=derive("salts"), digest_size=2 * _SALT_BYTES)

    def seal(self, event: bytes) -> Sealed:
        """Makes the entry of an event's JSON. Raises ValueError if that is no event."""
        fields = _decode_public(event)
        if (at := fields.settled_at or fields.rejected_at or fields.adjusted_at) is None:
            raise ValueError("it has no time")
        salting = self._salts.copy()
        salting.update(fields.event_id.encode())
        salts = salting.hexdigest().encode()
        public = salts[:SALT_DIGITS] + _encode(fields)
        personal = salts[SALT_DIGITS:] + _encode(_decode_personal(event))
        entry = _event_head(at, fields.adjusted_at is not None) + _hashes(public, personal)
        return Sealed(entry, public, personal, fields.wallet_id, fields.bet_id)
