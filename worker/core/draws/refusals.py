"""Why an operator's request about a draw is refused, and the checks on a new draw's terms."""

from datetime import timedelta

from worker.core.errors import FairsettleError
from worker.core.events.bet import MAX_CARDS
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.money import MAX_STAKE_MINOR
from worker.core.settlement.rules import Rules

DEFAULT_SALE = timedelta(minutes=10)
SHORTEST_SALE, LONGEST_SALE = timedelta(seconds=1), timedelta(days=7)


class NoSuchDrawError(FairsettleError):
    def __init__(self, what: str = "no draw has this id; see `fairsettle draws list`") -> None:
        super().__init__(what)


class DrawRefusedError(FairsettleError):
    """The request is invalid, whatever state the draw is in."""


class DrawConflictError(FairsettleError):
    """The request is well formed, but the draw's state does not allow it."""


def rules_for(rules: Rules, game: str, price_minor: int | None, sale: timedelta) -> Game | Hall:
    """Finds the rules of a new draw, and refuses terms that do not suit them."""
    drawn: dict[str, Game | Hall] = {name: g for name, g in rules.games.items() if g.takes_picks}
    drawn |= rules.halls
    if game not in drawn:
        raise DrawRefusedError(f"the game must be a hall or keno: {', '.join(sorted(drawn))}")
    if game in rules.halls and price_minor is None:
        raise DrawRefusedError("a hall needs a price for its cards")
    if price_minor is not None and not 1 <= price_minor <= MAX_STAKE_MINOR // MAX_CARDS:
        raise DrawRefusedError(f"the price must be from 1 to {MAX_STAKE_MINOR // MAX_CARDS}")
    if not SHORTEST_SALE <= sale <= LONGEST_SALE:
        raise DrawRefusedError("a draw must be on sale for between 1 second and 7 days")
    return drawn[game]
