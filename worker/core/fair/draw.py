"""The reference draw, written to be read. Any faster draw must match it bit for bit."""

import hashlib
import hmac
import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

MAX_SERVER_SEED_BYTES = 1024
MAX_CLIENT_SEED_BYTES = 256
# Above this, a player's JavaScript verifier could not tell one nonce from the next.
MAX_NONCE: int = 2**53 - 1


class Scheme(StrEnum):
    """How seeds and a nonce become numbers. The kernel knows these by their order."""

    DEFAULT = "default"
    STAKE = "stake"


class Pool(NamedTuple):
    """`size` consecutive numbers starting at `first`, of which `take` are drawn."""

    first: int
    size: int
    take: int


def commitment(server_seed: str) -> str:
    """The hash handed out before play. It covers the seed's text: a hex seed is not decoded."""
    return hashlib.sha256(server_seed.encode()).hexdigest()


def draw(
    server_seed: str,
    client_seed: str,
    nonce: int,
    pools: Sequence[Pool],
    scheme: Scheme = Scheme.DEFAULT,
) -> bytes:
    """Draws one round's numbers, a byte each, pool after pool, from one sequence of hashes."""
    if scheme is Scheme.STAKE:
        words = stake_words(server_seed, client_seed, nonce)
        return _from_pools(pools, lambda remaining: stake_pick(remaining, next(words)))
    digests = (cursor_digest(server_seed, client_seed, nonce, n) for n in itertools.count())
    return _from_pools(pools, lambda remaining: hop(remaining, unit_number(next(digests))))


def _from_pools(pools: Sequence[Pool], take_one: Callable[[list[int]], int]) -> bytes:
    numbers = bytearray()
    for pool in pools:
        remaining = list(range(pool.first, pool.first + pool.size))
        numbers.extend(take_one(remaining) for _ in range(pool.take))
    return bytes(numbers)


def cursor_digest(server_seed: str, client_seed: str, nonce: int, cursor: int) -> bytes:
    message = f"{client_seed}-{nonce}-{cursor}"
    return hmac.digest(server_seed.encode(), message.encode(), "sha256")


def unit_number(digest: bytes) -> float:
    """The digest's first 8 bytes as a number from 0 to 1, both ends included.

    The rounding to a double is part of the rules. Exact integer arithmetic would now and then
    pick a neighbouring index, and disagree with the player's verifier.
    """
    return float(int.from_bytes(digest[:8], "big")) / 2.0**64


def hop(remaining: list[int], unit: float) -> int:
    """Take the number that `unit` points at out of `remaining`; the last one fills the hole."""
    # The cap is for the highest 1,024 values of the 8 bytes, which round up to exactly 1.0.
    index = min(int(unit * len(remaining)), len(remaining) - 1)
    number = remaining[index]
    remaining[index] = remaining[-1]
    remaining.pop()
    return number


def stake_words(server_seed: str, client_seed: str, nonce: int) -> Iterator[int]:
    """Stake's random numbers: eight of 32 bits from each digest."""
    for block in itertools.count():
        message = f"{client_seed}:{nonce}:{block}"
        yield from struct.unpack(
            ">8I", hmac.digest(server_seed.encode(), message.encode(), "sha256")
        )


def stake_pick(remaining: list[int], word: int) -> int:
    """Take the number that `word` points at out of `remaining`, which keeps its order."""
    return remaining.pop(word * len(remaining) >> 32)
