"""Why an operator's request about a draw is refused, and the checks on a new draw's terms."""

from datetime import timedelta

from worker.core.draws.schedules import Terms
from worker.core.errors import FairsettleError
from worker.core.events.bet import MAX_CARDS
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.money import MAX_STAKE_MINOR, as_money
from worker.core.settlement.rules import Rules

DEFAULT_SALE = timedelta(minutes=10)
SHORTEST_SALE, LONGEST_SALE = timedelta(seconds=1), timedelta(days=7)
MOST_AHEAD, MOST_WALLETS = 100, 200
TOO_LATE_TO_CANCEL = "the draw has closed, and can no longer be cancelled"


class NoSuchDrawError(FairsettleError):
    def __init__(self, what: str = "no draw has this id; see `fairsettle draws list`") -> None:
        super().__init__(what)


class DrawRefusedError(FairsettleError):
    """The request is invalid, whatever state the draw is in."""


class DrawConflictError(FairsettleError):
    """The request is well formed, but the draw's state does not allow it."""


def rules_for(rules: Rules, terms: Terms, sale: timedelta) -> Game | Hall:
    """Finds the rules of a new draw, and refuses terms that do not suit them."""
    game, price_minor = terms.game, terms.price
    drawn: dict[str, Game | Hall] = {name: g for name, g in rules.games.items() if g.takes_picks}
    drawn |= rules.halls
    if game not in drawn:
        raise DrawRefusedError(f"the game must be a hall or keno: {', '.join(sorted(drawn))}")
    if game in rules.halls and price_minor is None:
        raise DrawRefusedError("a hall needs a price for its cards")
    if game in rules.halls and terms.prize_cap_minor is not None:
        raise DrawRefusedError("a prize cap is for keno: a hall's prizes are shares of its sales")
    if len(terms.wallets or ()) > MOST_WALLETS:
        raise DrawRefusedError(f"a draw can be kept to at most {MOST_WALLETS} wallets")
    if price_minor is not None and not 1 <= price_minor <= MAX_STAKE_MINOR // MAX_CARDS:
        raise DrawRefusedError(
            f"the price must be from 1 to {MAX_STAKE_MINOR // MAX_CARDS:,} minor units"
        )
    if not SHORTEST_SALE <= sale <= LONGEST_SALE:
        raise DrawRefusedError("a draw must be on sale for between 1 second and 7 days")
    return drawn[game]


def require_allowed(rules: Rules, game: Game | Hall, currency: str, price: int | None) -> None:
    """Refuses a draw of which the controls on every wallet would let nobody buy a ticket."""
    terms = rules.terms(None, game.id, currency)
    if terms.is_closed:
        mend = "run `fairsettle games open`"
        if game.id in rules.disabled_games:
            mend = "take it out of FAIRSETTLE_DISABLED_GAMES"
        raise DrawConflictError(f"the game {game.id} is closed; to have draws again, {mend}")
    if not terms.takes_currency:
        allowed = ", ".join(sorted(rules.currencies(None) or ["none"]))
        raise DrawConflictError(f"the currency {currency} is not allowed; choose from: {allowed}")
    lowest, highest = terms.min_stake_minor, terms.max_stake_minor
    if isinstance(game, Hall):
        stakes = [(price or 0) * cards for cards in range(1, MAX_CARDS + 1)]
    else:
        stakes, highest = [price or lowest], max(map(terms.highest_stake, game.tables()))
    if not any(lowest <= stake <= highest for stake in stakes):
        least, most = (as_money(each, currency, rules.decimals) for each in (lowest, highest))
        raise DrawConflictError(
            f"no ticket could be sold: the limits on {game.id} allow stakes from {least} to "
            f"{most}; change the price, or see `fairsettle limits list`"
        )
