"""Inputs on every boundary that the kernel has, and what to do when a tool is missing."""

import os
import warnings

import pytest

from worker.core.fair.draw import MAX_CLIENT_SEED_BYTES, MAX_NONCE, MAX_SERVER_SEED_BYTES, Pool
from worker.core.games.catalog import builtin_games

(BINGO,) = (game for game in builtin_games().values() if game.id.startswith("bingo75"))
MOST_CURSORS = 1000
NONCES = [0, MAX_NONCE, *(10**digits - less for digits in range(1, 16) for less in (0, 1))]


def text_of(size, letter="\u00e9"):
    """Exactly so many bytes of UTF-8."""
    count, rest = divmod(size // 2, len(letter.encode()))
    return letter * count + "".join(chr(33 + i % 90) for i in range(rest + size - size // 2))


def pools_taking(cursors):
    whole, rest = divmod(cursors, 255)
    return [*[Pool(1, 255, 255)] * whole, Pool(0, 255, rest)]


def boundary_cases():
    """Pairs of (rounds, pools)."""
    servers = [text_of(size) for size in range(MAX_SERVER_SEED_BYTES + 1)]
    clients = [text_of(size, "\U0001f3b2") for size in range(MAX_CLIENT_SEED_BYTES + 1)]
    yield [(server, "client", 1) for server in servers], [Pool(1, 255, 12)]
    # Cursors of one, two and three digits, at every position in a block.
    yield [("server", client, 7) for client in clients], pools_taking(103)
    yield [("server", clients[size], n) for size in range(36, 56) for n in NONCES], pools_taking(11)
    for cursors in [*range(140), 163, 164, 165, MOST_CURSORS - 1, MOST_CURSORS]:
        yield [("server", clients[cursors % 64], cursors)], pools_taking(cursors)
    for size in range(1, 256):
        yield [("server", "client", size)], [Pool(256 - size, size, size)]


def cannot_run(reason):
    if os.environ.get("CI", "").lower() in ("true", "1"):
        pytest.fail(f"CI may not skip the kernel's tests: {reason}", pytrace=False)
    warnings.warn(f"THE C KERNEL IS NOT TESTED: {reason}", stacklevel=2)
    pytest.skip(reason)
