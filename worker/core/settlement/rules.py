"""What an operator accepts: which games, at which stakes. A bet must meet every rule."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple, Self

from worker.core.games.catalog import Game, halls_among, solo_games
from worker.core.games.hall import Hall
from worker.core.games.odds import Table
from worker.core.money import MAX_STAKE_MINOR, Decimals
from worker.core.settlement.controls import Closure, Controls, Limit, LimitScope, strictest

ANY_GAME = "*"
_UNLIMITED = (1, MAX_STAKE_MINOR)


class Terms(NamedTuple):
    """The combined rules for one wallet's bets on one game in one currency."""

    is_closed: bool
    takes_currency: bool
    min_stake_minor: int
    max_stake_minor: int
    max_win_minor: int | None

    def highest_stake(self, table: Table) -> int:
        """The highest stake whose top prize is within the cap. A prize is never clipped."""
        if self.max_win_minor is None or not table.top_pay100:
            return self.max_stake_minor
        return min(self.max_stake_minor, self.max_win_minor * 100 // table.top_pay100)


@dataclass(frozen=True)
class Rules:
    games: Mapping[str, Game]
    disabled_games: frozenset[str] = frozenset()
    stake_limits: Mapping[tuple[str, str], tuple[int, int]] = field(default_factory=dict)
    """(game or ANY_GAME, currency) to the lowest and highest stake, in minor units."""
    controls: Controls = field(default_factory=Controls)
    """From the ledger. The fields above come from the settings."""
    keeps_raw: bool = True
    """Whether a rejection holds the message that it refuses. Also from the settings."""
    decimals: Decimals = field(default_factory=dict)
    """For the amounts in messages to operators. Also from the settings."""

    halls: Mapping[str, Hall] = field(default_factory=dict)

    @property
    def catalog(self) -> dict[str, Game | Hall]:
        """Every game and hall, by id."""
        return {**self.games, **self.halls}

    @property
    def names(self) -> list[str]:
        return list(self.catalog)

    def with_games(self, recorded: Mapping[str, Game | Hall]) -> Self:
        """Adds games and halls, which replace any of ours that have the same id."""
        catalog = {**self.catalog, **recorded}
        return replace(self, games=solo_games(catalog), halls=halls_among(catalog))

    def stake_range(self, game: str, currency: str) -> tuple[int, int]:
        """The lowest and highest stake that the settings allow, before any controls."""
        limits = self.stake_limits
        return limits.get((game, currency)) or limits.get((ANY_GAME, currency), _UNLIMITED)

    def is_closed(self, wallet_id: str | None, game: str) -> bool:
        """Whether the game is closed to this wallet.

        Here and in the methods below, a `wallet_id` of None applies only the rules for all wallets.
        """
        closures = {Closure(game, None), Closure(game, wallet_id)}
        return game in self.disabled_games or not closures.isdisjoint(self.controls.closed)

    def currencies(self, wallet_id: str | None) -> frozenset[str] | None:
        """The currencies that this wallet may use, or None if any is allowed."""
        lists = [self.controls.currencies.get(name) for name in (None, wallet_id)]
        binding = [allowed for allowed in lists if allowed is not None]
        return frozenset.intersection(*binding) if binding else None

    def terms(self, wallet_id: str | None, game: str, currency: str) -> Terms:
        scopes = (
            LimitScope(currency, *scope) for scope in product((None, wallet_id), (None, game))
        )
        limits = [self.controls.limits.get(scope, Limit()) for scope in scopes]
        limit = strictest([Limit(*self.stake_range(game, currency)), *limits])
        allowed = self.currencies(wallet_id)
        return Terms(
            self.is_closed(wallet_id, game),
            allowed is None or currency in allowed,
            limit.min_stake_minor or 1,
            limit.max_stake_minor or MAX_STAKE_MINOR,
            limit.max_win_minor,
        )
