"""A shared draw worked out plainly, from docs/draws.md. It shares no code with the worker."""

import hashlib
import hmac
from fractions import Fraction
from itertools import count, cycle

from tests.faults.derive import KENOS

STAGES_90 = [{"lines": 1, "share": 15}, {"lines": 2, "share": 25}, {"lines": 3, "share": "56.66"}]
HALLS = {
    "hall90.v1": {"balls": 90, "stages": STAGES_90},
    "hall90-strips.v1": {"balls": 90, "stages": STAGES_90, "strips": True},
    "hall75.v1": {
        "balls": 75,
        "stages": [{"lines": 1, "share": 30}, {"lines": 12, "share": "66.66"}],
    },
}
SIDES = {30: 3, 75: 5, 80: 4}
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
    """`game` is a built-in hall's id, or what a hall's file says."""
    balls, take = hall_of(game)["balls"], taker(seed, sha256(client_seed)[:16], number)
    if side := SIDES.get(balls):
        each = balls // side
        columns = [take(range(first, first + each), side) for first in range(1, balls, each)]
        if balls == 75:
            columns[2][2] = 0
        return [list(row) for row in zip(*columns, strict=True)]
    first, second, order = take(range(9), 5), take(range(9), 5), take(range(9), 9)
    empty = [column for column in order if column not in first + second]
    rows = [first, second, (empty + [column for column in order if column not in empty])[:5]]
    cells = [sum(column in row for row in rows) for column in range(9)]
    numbers = [sorted(take(pool, 3)[:kept]) for pool, kept in zip(COLUMNS_90, cells, strict=True)]
    return [[numbers[column].pop(0) for column in sorted(row)] for row in rows]


def strip(seed, client_seed, number):
    take = taker(seed, sha256(client_seed)[:16], number)
    cells = [[1] * 9 for _ in range(6)]
    for sizes in ([2] * 9, [len(column) - 8 for column in COLUMNS_90]):
        order, seats, table = take(range(9), 9), take(range(6), 6), cycle(range(6))
        for column in order:
            for _ in range(sizes[column]):
                cells[seats.index(next(table))][column] += 1
    layouts = []
    for own in cells:
        rows = [[], [], []]
        turn = cycle(rows)
        for column in take(range(9), 9):
            for _ in range(own[column]):
                next(turn).append(column)
        layouts.append(rows)
    shuffled = [take(column, len(column)) for column in COLUMNS_90]
    cards = []
    for own, rows in zip(cells, layouts, strict=True):
        numbers = [sorted(shuffled[c].pop(0) for _ in range(own[c])) for c in range(9)]
        cards.append([[numbers[column].pop(0) for column in sorted(row)] for row in rows])
    return cards


def hall_of(game):
    return HALLS[game] if isinstance(game, str) else game


def cards_of(game, seed, ticket):
    numbers = range(ticket["nonce"], ticket["nonce"] + len(ticket["cards"]))
    if not hall_of(game).get("strips"):
        return [card(game, seed, ticket["client_seed"], number) for number in numbers]
    strips = [strip(seed, ticket["client_seed"], number) for number in numbers[::6]]
    return [each for six in strips for each in six][: len(numbers)]


def lines_on(rows, called):
    lines, side = list(rows), len(rows)
    if side == len(rows[0]):
        lines += zip(*rows, strict=True)
        lines += [[rows[n][n] for n in range(side)], [rows[n][-1 - n] for n in range(side)]]
    return sum(called.issuperset(line) for line in lines)


def has_won(stage, rows, called):
    if "lines" in stage:
        return lines_on(rows, called) >= stage["lines"]
    cells = [number for row in rows for number in row]
    return any(
        all(n in called for n, mark in zip(cells, marks, strict=True) if mark == "X")
        for marks in (picture.replace("/", "") for picture in stage["pattern"])
    )


def under_cap(stakes, multipliers, cap):
    """Lowers the highest multipliers to one level, at which the prizes come to the cap."""
    full = [int(stake * each) for stake, each in zip(stakes, multipliers, strict=True)]
    if cap is None or sum(full) <= cap:
        return full
    for least in sorted(set(multipliers) - {0}):
        cut = [n for n, each in enumerate(multipliers) if each >= least]
        left = cap - sum(prize for n, prize in enumerate(full) if n not in cut)
        if (level := Fraction(left, sum(stakes[n] for n in cut))) < least:
            break
    amounts = [int(stakes[n] * level) if n in cut else full[n] for n in range(len(full))]
    for n in cycle(cut):
        if sum(amounts) == cap:
            break
        amounts[n] += amounts[n] < full[n]
    return amounts


def play(game, seed, signature, tickets, cap=None):
    """Takes the accepted events in their order. Returns the balls, and each ticket's amount."""
    if not (keno := isinstance(game, str) and KENOS.get(game)):
        return play_hall(game, seed, signature, tickets)[:2]
    balls = _caller(seed, signature, tickets)(range(1, keno["balls"] + 1), keno["draws"])
    pays = [keno["pays"][str(len(t["picks"]))] for t in tickets]
    hits = [len(set(t["picks"]) & set(balls)) for t in tickets]
    multipliers = [Fraction(table.get(str(n), 0)) for table, n in zip(pays, hits, strict=True)]
    return balls, under_cap([int(t["stake_minor"]) for t in tickets], multipliers, cap)


def play_hall(game, seed, signature, tickets, pot=0):
    """Returns the balls, each ticket's amount, and the pot that is left."""
    hall, currency = hall_of(game), tickets[0]["currency"]
    size, amounts = hall["balls"], [0] * len(tickets)
    balls = _caller(seed, signature, tickets)(range(1, size + 1), size)
    cards = [(owner, rows) for owner, t in enumerate(tickets) for rows in cards_of(game, seed, t)]

    def share_out(prize):
        for place, owner in enumerate(won):
            amounts[owner] += prize // len(won) + (place < prize % len(won))

    sales, shares, given, last = sum(int(t["stake_minor"]) for t in tickets), 0, 0, 0
    for stage in hall["stages"]:
        for call in range(1, stage.get("within_calls", size) + 1):
            called = {0, *balls[:call]}
            if won := [owner for owner, rows in cards if has_won(stage, rows, called)]:
                break
        shares += Fraction(stage.get("share", 0))
        part = sales * shares // 100 - given
        given, last = given + part, max(last, call)
        share_out(max(part, stage.get("guaranteed_minor", {}).get(currency, 0)))
    if jackpot := hall.get("jackpot"):
        pot = max(pot, jackpot.get("seed_minor", {}).get(currency, 0))
        pot += sales * Fraction(jackpot["share"]) // 100
        if won and call <= jackpot["within_calls"]:
            share_out(pot)
            pot = 0
    return balls[:last], amounts, pot


def _caller(seed, signature, tickets):
    listed = ""
    for t in tickets:
        key = sha256(t["client_seed"])[:16]
        words = [t["nonce"], len(t.get("cards", [0])), key, t["stake_minor"], *t.get("picks", [])]
        listed += " ".join(map(str, words)) + "\n"
    return taker(seed, sha256(sha256(listed) + signature), 0)
