"""A shared draw worked out plainly, from docs/draws.md. It shares no code with the worker."""

import hashlib
import hmac
from itertools import count

from tests.faults.derive import KENOS, LINES

STAGES = {"hall90.v1": [(1, 1500), (2, 2500), (3, 5666)], "hall75.v1": [(1, 3000), (12, 6666)]}
COLUMNS_90 = [range(1, 10), *(range(n, n + 10) for n in range(10, 80, 10)), range(80, 91)]


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def taker(seed, client, nonce):
    digests = (
        hmac.digest(seed.encode(), f"{client}:{nonce}:{n}".encode(), "sha256") for n in count()
    )
    words = (int.from_bytes(d[at : at + 4], "big") for d in digests for at in range(0, 32, 4))

    def take(pool, how_many):
        pool = list(pool)
        return [pool.pop(next(words) * len(pool) // 2**32) for _ in range(how_many)]

    return take


def card(game, seed, client_seed, number):
    take = taker(seed, sha256(client_seed)[:16], number)
    if game == "hall75.v1":
        columns = [take(range(first, first + 15), 5) for first in (1, 16, 31, 46, 61)]
        columns[2][2] = 0
        return [list(row) for row in zip(*columns, strict=True)]
    first, second, order = take(range(9), 5), take(range(9), 5), take(range(9), 9)
    empty = [column for column in order if column not in first + second]
    rows = [first, second, (empty + [column for column in order if column not in empty])[:5]]
    cells = [sum(column in row for row in rows) for column in range(9)]
    numbers = [sorted(take(pool, 3)[:kept]) for pool, kept in zip(COLUMNS_90, cells, strict=True)]
    return [[numbers[column].pop(0) for column in sorted(row)] for row in rows]


def lines_on(rows, called):
    cells = [number for row in rows for number in row]
    lines = rows if len(rows) == 3 else [[cells[cell] for cell in line] for line in LINES]
    return sum(called.issuperset(line) for line in lines)


def play(game, seed, signature, tickets):
    """Takes the accepted events in their order. Returns the balls, and each ticket's amount."""
    listed = ""
    for t in tickets:
        words = [
            t["nonce"],
            len(t.get("cards", [0])),
            sha256(t["client_seed"])[:16],
            t["stake_minor"],
        ]
        listed += " ".join(map(str, [*words, *t.get("picks", [])])) + "\n"
    take = taker(seed, sha256(sha256(listed) + signature), 0)
    if keno := KENOS.get(game):
        balls = take(range(1, keno["balls"] + 1), keno["draws"])
        pays = [keno["pays"][str(len(t["picks"]))] for t in tickets]
        hits = [len(set(t["picks"]) & set(balls)) for t in tickets]
        return balls, [
            int(int(t["stake_minor"]) * table.get(str(n), 0))
            for t, table, n in zip(tickets, pays, hits, strict=True)
        ]

    size = int(game[4:6])
    balls, amounts = take(range(1, size + 1), size), [0] * len(tickets)
    cards = [
        (owner, card(game, seed, t["client_seed"], t["nonce"] + n))
        for owner, t in enumerate(tickets)
        for n in range(len(t["cards"]))
    ]
    sales, shares, given, call = sum(int(t["stake_minor"]) for t in tickets), 0, 0, 0
    for needed, share in STAGES[game]:
        while not (won := [o for o, rows in cards if lines_on(rows, {0, *balls[:call]}) >= needed]):
            call += 1
        shares += share
        prize = sales * shares // 10_000 - given
        given += prize
        for place, owner in enumerate(won):
            amounts[owner] += prize // len(won) + (place < prize % len(won))
    return balls[:call], amounts
