"""Game definitions: those that workers have offered, and those that a first bet has frozen."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from worker.core.games.catalog import Game
from worker.core.games.definition import parse_game
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


@lru_cache(maxsize=1024)  # a game keeps its odds once they are worked out
def recorded_game(definition: str) -> Game:
    return parse_game(definition, "a recorded game")


async def read_games(tx: Transaction, *, used_only: bool = True) -> dict[str, Game]:
    rows = await tx.fetch(_SQL["all"])
    return {name: recorded_game(text) for name, text, used in rows if used or not used_only}


async def all_games(tx: Transaction, local: Mapping[str, Game]) -> dict[str, Game]:
    """Returns the local games and the frozen ones, which take precedence.

    Reports use this, so that they agree whichever game files a process has.
    """
    return {**local, **await read_games(tx)}


async def offer(tx: Transaction, game: Game) -> None:
    await tx.execute(_SQL["offer"], game.id, game.fingerprint, game.definition)


async def fix(tx: Transaction, game: Game) -> None:
    """Stores and freezes the definition, unless this game id is frozen already.

    Either way, its row is locked until `tx` ends.
    """
    await tx.execute(_SQL["fix"], game.id, game.fingerprint, game.definition)


async def first_offered(tx: Transaction, ids: Collection[str]) -> str | None:
    found: str | None = await tx.fetchval(_SQL["is_offered"], list(ids))
    return found
