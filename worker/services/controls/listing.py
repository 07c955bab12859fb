"""The controls in force, from the settings and the ledger, as commands and the API show them."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from worker.core.events.answers import Digits
from worker.core.games.odds import LEAST_FAIR_RETURN
from worker.core.money import MAX_STAKE_MINOR, as_money
from worker.core.settlement.controls import Limit, LimitScope
from worker.core.settlement.rules import ANY_GAME, Rules

Origin = Annotated[Literal["command", "setting"], Meta(description="How it was set.")]
OneOrAll = Annotated[str | None, Meta(description="Null stands for all.")]
_NO_CURRENCY = ""  # stands for every currency that no limit names


class ClosedGame(Struct):
    game: str
    wallet_id: OneOrAll
    set_by: Origin


class StakeLimit(Struct):
    """Every limit that applies to a bet binds it. Null is no bound."""

    currency: str
    wallet_id: OneOrAll
    game: OneOrAll
    min_stake_minor: Digits | None
    max_stake_minor: Digits | None
    max_win_minor: Digits | None
    set_by: Origin


class AllowedCurrencies(Struct):
    wallet_id: OneOrAll
    currencies: list[str]


class ControlList(Struct):
    closed: list[ClosedGame]
    limits: list[StakeLimit]
    currencies: list[AllowedCurrencies]


def list_controls(rules: Rules, wallet_id: str | None = None) -> ControlList:
    """Lists the controls in force. With a `wallet_id`, only those that apply to that wallet."""

    def shown(owner: str | None) -> bool:
        return wallet_id is None or owner in (None, wallet_id)

    controls = rules.controls
    closed = [ClosedGame(game, None, "setting") for game in rules.disabled_games]
    closed += [ClosedGame(*each, "command") for each in controls.closed if shown(each.wallet_id)]
    limits = [
        StakeLimit(*scope, low, high, win, origin)
        for scope, limit, origin in _limits(rules)
        if shown(scope.wallet_id)
        for low, high, win in [limit.as_digits().values()]
    ]
    currencies = [
        AllowedCurrencies(owner, sorted(allowed))
        for owner, allowed in controls.currencies.items()
        if shown(owner)
    ]
    return ControlList(
        sorted(closed, key=lambda each: (each.game, each.wallet_id or "", each.set_by)),
        sorted(limits, key=lambda each: (each.currency, each.wallet_id or "", each.game or "")),
        sorted(currencies, key=lambda each: each.wallet_id or ""),
    )


def warnings_about(rules: Rules, only: LimitScope | None = None) -> list[str]:
    """Warns where the limits allow no stake at all, or the least stake returns under 85%."""
    scopes = {scope[:2] for scope, _, _ in _limits(rules)} | {(_NO_CURRENCY, None)}
    scopes |= {(c, w) for w, allowed in rules.controls.currencies.items() for c in allowed}
    return [
        f"{game} in {currency or 'a currency with no least stake'}"
        f"{'' if wallet_id is None else f', wallet {wallet_id}'}: {problem}"
        for currency, wallet_id in ([only[:2]] if only else sorted(scopes, key=str))
        for game in ([only.game] if only and only.game else rules.games)
        if (problem := _problem(rules, wallet_id, game, currency))
    ]


def _problem(rules: Rules, wallet_id: str | None, game: str, currency: str) -> str | None:
    terms = rules.terms(wallet_id, game, currency)
    if terms.is_closed or not terms.takes_currency or game in rules.halls:
        return None
    stake, tables = terms.min_stake_minor, rules.games[game].tables()
    playable = [table for table in tables if stake <= terms.highest_stake(table)]
    if not playable:
        return "the limits leave no stake, so every bet is refunded"
    returns = [
        table.rtp - table.rounding_loss(stake) / stake
        for table in playable
        if table.rtp >= LEAST_FAIR_RETURN
    ]
    if returns and min(returns) < LEAST_FAIR_RETURN:
        return (
            f"a stake of {as_money(stake, currency, rules.decimals)} returns "
            f"{float(min(returns)):.2%}, because prizes are rounded down; "
            "raise the least stake with `fairsettle limits set --min-stake`"
        )
    return None


def _limits(rules: Rules) -> Iterator[tuple[LimitScope, Limit, Origin]]:
    for (game, currency), (lowest, highest) in rules.stake_limits.items():
        limit = Limit(lowest, highest if highest < MAX_STAKE_MINOR else None)
        yield LimitScope(currency, None, None if game == ANY_GAME else game), limit, "setting"
    for scope, limit in rules.controls.limits.items():
        yield scope, limit, "command"
