"""A jackpot's pot, which draws take in turns, each from the one before.

A turn is a record of its own on the draws topic, written before the draw is settled. Its key has a
number that can be used once, so the pot has one history, whatever is killed or restored. Turns go
in the order in which the draws' results become known, so nobody can choose who gets the larger pot.
"""

from collections.abc import Iterable

from worker.core.draws.record import CLOSED, Draw, Pot, StageResult
from worker.core.games.hall import WHOLE, Jackpot


def play_pot(rules: Jackpot, before_minor: int, draw: Draw, last: StageResult) -> Pot:
    """Adds the draw's part, and the house's seed if the pot is below it. `last` may win it all."""
    seeded = max(0, rules.seed_minor.get(draw.currency, 0) - before_minor)
    added = seeded + int(draw.sales_minor) * rules.share // WHOLE
    paid = before_minor + added if last.winners and last.call <= rules.within_calls else 0
    return Pot(*map(str, (before_minor, added, paid, before_minor + added - paid)))


def goes_before(draw: Draw, sharing: Iterable[Draw]) -> Draw | None:
    """Names a draw of the same pot whose turn comes before this closed draw's."""
    place = draw.next_step_at, draw.draw_id
    closed = (other for other in sharing if other.step == CLOSED)
    return next((other for other in closed if (other.next_step_at, other.draw_id) < place), None)
