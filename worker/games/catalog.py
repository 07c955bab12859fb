"""The games that come with fairsettle."""

from typing import TypeAlias

from worker.games.bingo import Bingo

Game: TypeAlias = Bingo

# Bets that name no game are replayed from the topic too, so this can never change.
DEFAULT_GAME = "bingo75.v1"

# Old rounds must verify for good: other rules or other pays need another id.
_BINGO75_V1 = Bingo(
    "bingo75.v1",
    draws=38,
    pays={1: 150, 2: 400, 3: 1_200, 4: 3_000, 5: 10_000, 6: 20_000, 7: 50_000},
)


def builtin_games() -> dict[str, Game]:
    """The games by id, in a new dict that the caller may add to."""
    return {_BINGO75_V1.id: _BINGO75_V1}
