"""Jackpots' pots. A pot has no row: it is what the last draw that had a turn at it left."""

from typing import NamedTuple

from worker.core.draws.keys import pot_prefix
from worker.core.draws.record import Draw, State
from worker.stores.ledger import draws
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


class Balance(NamedTuple):
    pot: str
    currency: str
    amount_minor: int


async def last_turn(tx: Transaction, pot: str, currency: str) -> tuple[int, Draw | None]:
    """The number of the latest turn, published or not, and its draw. 0 if there has been none."""
    return next(iter(await _last_turns(tx, pot, currency)), (0, None))


async def last_settled(tx: Transaction, pot: str, currency: str) -> Draw | None:
    """The draw that left the pot as it is. Raises a hold unless it follows from the one before."""
    turns = [draw for _, draw in await _last_turns(tx, pot, currency)]
    if turns and turns[0].state is not State.SETTLED:
        del turns[0]  # it is about to be
    if not turns:
        return None
    last, earlier = turns[0], turns[1] if turns[1:] else None
    before = (earlier.draw_id, left_by(earlier)) if earlier else (None, 0)
    if not last.jackpot or (last.jackpot_follows, int(last.jackpot.before_minor)) != before:
        raise draws.draw_damaged(f"the pot of draw {last.draw_id}")
    return last


def left_by(draw: Draw) -> int:
    if draw.state is State.SETTLED and (pot := draw.jackpot):
        left = int(pot.before_minor) + int(pot.added_minor) - int(pot.paid_minor)
        if 0 <= left == int(pot.after_minor):
            return left
    raise draws.draw_damaged(f"the pot of draw {draw.draw_id}")


async def read_balances(tx: Transaction) -> list[Balance]:
    """Reads every pot as its records give it, with no check."""
    return [Balance(pot, code, int(left)) for pot, code, left in await tx.fetch(_SQL["balances"])]


async def _last_turns(tx: Transaction, pot: str, currency: str) -> list[tuple[int, Draw]]:
    rows = await tx.fetch(_SQL["last_turns"], prefix := pot_prefix(pot, currency))
    found = await draws.find(tx, [draw_id for _, draw_id in rows])
    numbers = [key.removeprefix(prefix) for key, _ in rows]
    if len(found) < len(rows) or not all(number.isdecimal() for number in numbers):
        raise draws.draw_damaged(f"the pot {pot}")
    return [(int(number), found[row[1]]) for number, row in zip(numbers, rows, strict=True)]
