"""Games and halls: those that workers have offered, and those that a bet or a draw has frozen."""

from collections.abc import Collection, Mapping
from functools import lru_cache

from worker.core.games.catalog import Game, solo_games
from worker.core.games.definition import parse_rules
from worker.core.games.hall import Hall
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


@lru_cache(maxsize=1024)  # a game keeps its odds once they are worked out
def recorded_game(definition: str) -> Game | Hall:
    return parse_rules(definition, "a recorded game")


async def read_games(tx: Transaction, *, used_only: bool = True) -> dict[str, Game | Hall]:
    """Reads the games and halls, leaving out any whose row has been altered."""
    rows = await tx.fetch(_SQL["all"])
    return {name: recorded_game(text) for name, text, used in rows if used or not used_only}


async def altered(tx: Transaction) -> list[str]:
    """Names the frozen games whose definition does not fit its fingerprint."""
    return [row[0] for row in await tx.fetch(_SQL["altered"])]


async def read_definition(tx: Transaction, game_id: str) -> str:
    return str(await tx.fetchval(_SQL["definition"], game_id) or "")


async def all_games(tx: Transaction, local: Mapping[str, Game]) -> dict[str, Game]:
    """Returns the local solo games and the frozen ones, which take precedence.

    Reports use this, so that they agree whichever game files a process has.
    """
    return {**local, **solo_games(await read_games(tx))}


async def offer(tx: Transaction, game: Game | Hall) -> None:
    await tx.execute(_SQL["offer"], game.id, game.fingerprint, game.definition)


async def fix(tx: Transaction, game: Game | Hall, *, from_kafka: bool = False) -> None:
    """Stores and freezes the definition, unless this game id is frozen already.

    Kafka's copy also replaces an altered row. Either way, the row is locked until `tx` ends.
    """
    await tx.execute(_SQL["fix"], game.id, game.fingerprint, game.definition, from_kafka)


async def offered_among(tx: Transaction, ids: Collection[str]) -> set[str]:
    return {row[0] for row in await tx.fetch(_SQL["offered"], list(ids))}
