"""Finds the bets that could win any amount. No I/O."""

from collections.abc import Collection
from typing import NamedTuple

from worker.core.settlement.rules import Rules


class Play(NamedTuple):
    """Who bets, and in what."""

    wallets: Collection[str]
    currencies: Collection[str]
    """Those of paid solo bets."""
    draws: Collection[tuple[str, str]]
    """The game and currency of each draw or schedule, past or present."""


def currencies_in_play(rules: Rules, play: Play) -> list[str]:
    """The currencies that were bet in, have a draw, or are named by a control, and are taken."""
    controls = rules.controls
    named = {currency for _, currency in (*play.draws, *rules.stake_limits)}
    named |= {scope.currency for scope in controls.limits}
    named = named.union(play.currencies, *controls.currencies.values())
    allowed = rules.currencies(None)
    return sorted(named if allowed is None else named & allowed)


def uncapped_games(rules: Rules, play: Play, currency: str) -> dict[str | None, list[str]]:
    """Maps each wallet to the games that it can play in this currency with no cap on wins.

    None stands for any other wallet, since a token on one worker is enough to buy a ticket. Halls
    are left out: their prizes come from sales at a price that the operator fixed.
    """
    drawn = [game for game in rules.games if (game, currency) in play.draws]
    offered: dict[str | None, Collection[str]] = dict.fromkeys(sorted(play.wallets), rules.games)
    offered[None] = drawn if play.wallets else rules.games

    def is_uncapped(wallet_id: str | None, game: str) -> bool:
        terms = rules.terms(wallet_id, game, currency)
        return terms.takes_currency and not terms.is_closed and terms.max_win_minor is None

    return {
        wallet_id: found
        for wallet_id, games in offered.items()
        if (found := [game for game in games if is_uncapped(wallet_id, game)])
    }
