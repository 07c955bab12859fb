"""Draws rounds again from the rules in docs/games.md, with none of the worker's code."""

import hashlib
import hmac
import itertools

_SIDE = range(5)
_LINES = [
    *([5 * row + column for column in _SIDE] for row in _SIDE),
    *([5 * row + column for row in _SIDE] for column in _SIDE),
    [0, 6, 12, 18, 24],
    [4, 8, 12, 16, 20],
]


def keeps_commitment(server_seed: str, commitment: str) -> bool:
    return hashlib.sha256(server_seed.encode()).hexdigest() == commitment


def flaw(server_seed: str, bet: dict, events: list[dict], game: dict) -> str | None:
    """What is wrong with a settled bet, given its payout and then any adjustments.

    `bet` is our own record. The payout's copy of the client seed and nonce would prove nothing.
    """
    events = [event for event in events if event.get("reason") != "voided"]  # not a correction
    outcome, pay100 = _play(server_seed, bet, game)
    due = int(bet["stake_minor"]) * pay100 // 100
    paid = sum(int(event["amount_minor"]) for event in events)
    if paid != due:
        return f"was paid {paid}, and the seeds give {due}"
    if events[-1]["outcome"] != outcome:
        return "was shown another round than the seeds give"
    return None


def _play(server_seed: str, bet: dict, game: dict) -> tuple[dict, int]:
    *columns, balls = _draw(server_seed, bet, game["pools"])
    tables = {table["spots"]: table["pay100"] for table in game["tables"]}
    if game["kind"] == "keno":
        hits = sorted(set(bet["picks"]) & set(balls))
        return {"balls": balls, "hits": hits}, tables[len(bet["picks"])][len(hits)]
    card = [column[row] for row in _SIDE for column in columns]
    card[12] = 0  # the free cell
    lines = [n for n, line in enumerate(_LINES) if {card[cell] for cell in line} <= {0, *balls}]
    return {"card": card, "balls": balls, "lines": lines}, tables[None][len(lines)]


def _draw(server_seed: str, bet: dict, pools: list[dict]) -> list[list[int]]:
    cursors, drawn = itertools.count(), []
    for pool in pools:
        left, taken = list(range(pool["first"], pool["first"] + pool["size"])), []
        for cursor in itertools.islice(cursors, pool["take"]):
            text = f"{bet['client_seed']}-{bet['nonce']}-{cursor}"
            digest = hmac.digest(server_seed.encode(), text.encode(), "sha256")
            # The rules ask for doubles here. Exact arithmetic would now and then draw another ball.
            unit = float(int.from_bytes(digest[:8], "big")) / 2**64
            at = min(int(unit * len(left)), len(left) - 1)
            left[at], left[-1] = left[-1], left[at]
            taken.append(left.pop())
        drawn.append(taken)
    return drawn
