"""The checker's own derivation of a round. It shares no code with the worker."""

import hashlib
import hmac
import tomllib
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

BINGO_PAY100 = [0, 150, 400, 1200, 3000, 10000, 20000] + [50000] * 6
KENOS = {
    game["id"]: game
    for path in Path(__file__).parents[2].glob("worker/core/games/builtin/keno*.toml")
    for game in [tomllib.loads(path.read_text(), parse_float=Decimal)]
}
LINES = [
    *([5 * row + column for column in range(5)] for row in range(5)),
    *([5 * row + column for row in range(5)] for column in range(5)),
    [0, 6, 12, 18, 24],
    [4, 8, 12, 16, 20],
]


@lru_cache(maxsize=4096)
def _keyed_hashes(secret):
    # HMAC written out, so that a million rounds need not hash each key 63 times.
    key = secret.encode()
    key = (hashlib.sha256(key).digest() if len(key) > 64 else key).ljust(64, b"\0")
    return [hashlib.sha256(bytes(byte ^ pad for byte in key)) for pad in (0x36, 0x5C)]


def _units(secret, bet):
    inner_start, outer_start = _keyed_hashes(secret)
    for cursor in range(256):
        inner, outer = inner_start.copy(), outer_start.copy()
        inner.update(f"{bet['client_seed']}-{bet['nonce']}-{cursor}".encode())
        outer.update(inner.digest())
        yield float(int.from_bytes(outer.digest()[:8], "big")) / 2.0**64


def _take(units, pool, count):
    pool, taken = list(pool), []
    for _ in range(count):
        index = min(int(next(units) * len(pool)), len(pool) - 1)
        taken.append(pool[index])
        pool[index] = pool[-1]
        pool.pop()
    return taken


def _as_stake_does(secret, bet, pool, count):
    """In floats, a byte at a time, as Stake's own description has it."""
    messages = (f"{bet['client_seed']}:{bet['nonce']}:{block}" for block in range(count // 8 + 1))
    stream = b"".join(hmac.digest(secret.encode(), text.encode(), "sha256") for text in messages)
    units = [sum(stream[4 * n + i] / 256 ** (i + 1) for i in range(4)) for n in range(count)]
    pool = list(pool)
    return [pool.pop(int(unit * len(pool))) for unit in units]


def derive(secret, bet):
    """The round's outcome and its multiplier in hundredths."""
    units = _units(secret, bet)
    if keno := KENOS.get(bet.get("game")):
        board = range(1, keno["balls"] + 1)
        if keno.get("scheme") == "stake":
            balls = _as_stake_does(secret, bet, board, keno["draws"])
        else:
            balls = _take(units, board, keno["draws"])
        hits = sorted(set(balls) & set(bet["picks"]))
        multiplier = keno["pays"][str(len(bet["picks"]))].get(str(len(hits)), 0)
        return {"balls": balls, "hits": hits}, int(multiplier * 100)
    columns = [_take(units, range(first, first + 15), 5) for first in (1, 16, 31, 46, 61)]
    card = [columns[column][row] for row in range(5) for column in range(5)]
    card[12] = 0
    balls = _take(units, range(1, 76), 38)
    called = {0, *balls}
    marked = {cell for cell, number in enumerate(card) if number in called}
    lines = [number for number, cells in enumerate(LINES) if marked.issuperset(cells)]
    return {"card": card, "balls": balls, "lines": lines}, BINGO_PAY100[len(lines)]


def top_pay100(bet):
    if bet.get("game") not in KENOS:
        return max(BINGO_PAY100)
    return int(max(KENOS[bet["game"]]["pays"][str(len(bet["picks"]))].values()) * 100)
