"""A drand beacon: a signature every few seconds, which nobody knows before it is due."""

import math
from datetime import UTC, datetime
from hashlib import sha256
from importlib.util import find_spec
from typing import Annotated

from msgspec import Meta, Struct

from worker.core.errors import FairsettleError

_HASH_TAG = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"


class Chain(Struct, frozen=True):
    """A beacon that signs on G1, as drand's quicknet does."""

    public_key: str
    genesis: int
    """When round 1 was due, in seconds since 1970."""
    period_seconds: int

    def first_round_from(self, moment: datetime) -> int:
        return max(0, math.ceil((moment.timestamp() - self.genesis) / self.period_seconds)) + 1

    def due_at(self, number: int) -> datetime:
        return datetime.fromtimestamp(self.due_second(number), UTC)

    def due_second(self, number: int) -> int:
        """In seconds since 1970. A wrong chain's may be past any date."""
        return self.genesis + (number - 1) * self.period_seconds

    def has_valid_key(self) -> bool:
        """Whether any signature could verify. Nearly every mistyped key fails this."""
        require_verifier()
        from py_arkworks_bls12381 import G2Point

        try:
            key = G2Point.from_compressed_bytes(bytes.fromhex(self.public_key))
        except ValueError:
            return False
        return key != G2Point.identity()

    def has_signed(self, number: int, signature: str) -> bool:
        """Whether this is the round's signature. Each round has exactly one, in one encoding."""
        require_verifier()
        from py_arkworks_bls12381 import GT, G1Point, G2Point

        try:
            point = G1Point.from_compressed_bytes(bytes.fromhex(signature))
            key = G2Point.from_compressed_bytes(bytes.fromhex(self.public_key))
            message = sha256(number.to_bytes(8, "big")).digest()
        except (ValueError, OverflowError):
            return False
        if point.to_compressed_bytes().hex() != signature or key == G2Point.identity():
            return False
        signed = G1Point.hash_to_curve(message, _HASH_TAG)
        return GT.pairing(point, G2Point()) == GT.pairing(signed, key)


QUICKNET = Chain(
    "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d1064"
    "510d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ec"
    "e45a",
    1692803367,
    3,
)


class Round(Struct, frozen=True):
    round: int
    signature: str


class Beacon(Struct, frozen=True):
    """The round that a draw's balls depend on. It is named when the draw opens."""

    chain: Chain
    round: int
    signature: str | None = None
    latest_at_close: (
        Annotated[Round, Meta(description="The newest that a relay had once the list was fixed.")]
        | None
    ) = None
    real_chain: (
        Annotated[Chain, Meta(description="If the draw was cancelled for naming a wrong chain.")]
        | None
    ) = None

    @property
    def due_at(self) -> datetime:
        return self.chain.due_at(self.round)

    def is_unknown_at(self, latest: Round) -> bool:
        """Whether a relay's latest round shows that this one is not out.

        Relays cache their latest round for up to a period, so the next one may be out too.
        """
        return latest.round + 1 < self.round


def require_verifier() -> None:
    if not find_spec("py_arkworks_bls12381"):
        raise FairsettleError("a beacon needs the extra `beacon`: pip install '.[beacon]'")
