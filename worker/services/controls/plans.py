"""What each command changes, given the controls in force. No I/O."""

from collections.abc import Collection

from worker.core.errors import FairsettleError
from worker.core.events.log_entry import Action, Change
from worker.core.settlement.controls import Closure, Controls, Limit, LimitScope


def close_game(controls: Controls, closure: Closure) -> list[Change]:
    before = {"closed": closure in controls.closed}
    return [Change(Action.GAMES_CLOSE, closure._asdict(), before, {"closed": True})]


def open_game(controls: Controls, closure: Closure) -> list[Change]:
    """Reopens a game. With no wallet, that includes the closures for single wallets."""
    if closure.wallet_id is not None and Closure(closure.game, None) in controls.closed:
        raise FairsettleError(
            f"{closure.game} is closed for every wallet; close it for each wallet that must stay "
            "out only after opening it for all"
        )
    return [
        Change(Action.GAMES_OPEN, each._asdict(), {"closed": True}, {"closed": False})
        for each in sorted(controls.closed, key=str)
        if each.game == closure.game and closure.wallet_id in (None, each.wallet_id)
    ]


def set_limit(controls: Controls, scope: LimitScope, given: Limit) -> list[Change]:
    """Sets a limit. A bound that is not given keeps its value."""
    before = controls.limits.get(scope)
    after = Limit(*(new or old for new, old in zip(given, before or Limit(), strict=True)))
    lowest, highest = after.min_stake_minor, after.max_stake_minor
    if lowest and highest and lowest > highest:
        raise FairsettleError(
            f"the least stake, {lowest}, would be above the greatest, {highest}; give both"
        )
    return [
        Change(Action.LIMITS_SET, scope._asdict(), before and before.as_digits(), after.as_digits())
    ]


def clear_limits(
    controls: Controls, currency: str | None, wallet_id: str | None, game: str | None
) -> list[Change]:
    """Clears the limits set for exactly this wallet and game, in one currency or (None) in all."""
    return [
        Change(Action.LIMITS_CLEAR, scope._asdict(), limit.as_digits(), None)
        for scope, limit in controls.limits.items()
        if (scope.wallet_id, scope.game) == (wallet_id, game) and currency in (None, scope.currency)
    ]


def allow_currencies(
    controls: Controls, wallet_id: str | None, currencies: Collection[str] | None
) -> list[Change]:
    """Sets which currencies are allowed. `currencies=None` allows any."""
    before, after = (
        None if allowed is None else {"currencies": sorted(set(allowed))}
        for allowed in (controls.currencies.get(wallet_id), currencies)
    )
    return [Change(Action.LIMITS_CURRENCIES, {"wallet_id": wallet_id}, before, after)]
