"""Gives a draw its turn at a jackpot's pot. `worker.core.draws.jackpots` has the rules."""

from msgspec.structs import replace

from worker.core.draws.jackpots import goes_before
from worker.core.draws.keys import Records, turn_key
from worker.core.draws.record import CLOSED, Draw, Pot, State
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.stores.ledger import draws as store
from worker.stores.ledger import pots
from worker.stores.postgres.database import Transaction


def pot_of(rules: Game | Hall) -> str | None:
    return rules.jackpot.pot if isinstance(rules, Hall) and rules.jackpot else None


async def with_pot(tx: Transaction, draw: Draw, rules: Game | Hall) -> Draw:
    """Fills in the pot as it stands, for a draw that has not been decided."""
    if draw.decided_at or not (pot := pot_of(rules)):
        return draw
    last = await pots.last_settled(tx, pot, draw.currency)
    amount = pots.left_by(last) if last else 0
    return replace(draw, jackpot=Pot.at(amount), jackpot_follows=last.draw_id if last else None)


async def claim_turn(tx: Transaction, draw: Draw, pot: str) -> Records | Draw:
    """Returns the record that gives the draw its turn, or the draw that it must wait for.

    There is no record if it has the turn already. The pot then stays as it is until it is settled.
    """
    number, holder = await pots.last_turn(tx, pot, draw.currency)
    if holder and holder.draw_id == draw.draw_id:
        return {}
    if holder and holder.state is not State.SETTLED:
        return holder
    closed = [each.draw_id for each in await store.unfinished(tx) if each.step == CLOSED]
    sharing = [
        other
        for other in (await store.find(tx, closed)).values()
        if other.jackpot and other.currency == draw.currency
        if pot_of(await store.read_rules(tx, other)) == pot
    ]
    return goes_before(draw, sharing) or {turn_key(pot, draw.currency, number + 1): draw.draw_id}
