"""What an operator accepts: which games, at which stakes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from worker.games.catalog import Game
from worker.money import MAX_STAKE_MINOR

ANY_GAME = "*"
_UNLIMITED = (1, MAX_STAKE_MINOR)


@dataclass(frozen=True)
class Rules:
    games: Mapping[str, Game]
    disabled_games: frozenset[str] = frozenset()
    stake_limits: Mapping[tuple[str, str], tuple[int, int]] = field(default_factory=dict)
    """(game or ANY_GAME, currency) to the lowest and highest stake, in minor units."""

    def stake_range(self, game: str, currency: str) -> tuple[int, int]:
        limits = self.stake_limits
        return limits.get((game, currency)) or limits.get((ANY_GAME, currency), _UNLIMITED)
