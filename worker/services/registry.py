"""Keeps one definition per game id, in Postgres and on the games topic, from its first use."""

import contextlib
from collections.abc import Collection, Iterable, Mapping

from worker.core.errors import FairsettleError, HoldError, HoldReason
from worker.core.games.catalog import Game
from worker.settings import KafkaSettings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.ledger import games as store
from worker.stores.postgres.database import Database, Transaction


async def published_games(cluster: Cluster) -> dict[str, Game]:
    games = {}
    async for value in cluster.read_values(cluster.settings.topics.games):
        with contextlib.suppress(FairsettleError, UnicodeError):  # not one of ours
            game = store.recorded_game(value.decode())
            games[game.id] = game
    return games


async def known_games(
    cluster: Cluster, database: Database, local: Mapping[str, Game]
) -> dict[str, Game]:
    """Returns every known game, and writes nothing.

    Raises a hold if a local game differs from its frozen definition.
    """
    published = await published_games(cluster)
    async with database.transaction() as tx:
        offered, used = await store.read_games(tx, used_only=False), await store.read_games(tx)
    _require_same(local.values(), published)
    _require_same(local.values(), used)
    return offered | dict(local) | used | published


async def offer_games(cluster: Cluster, database: Database, local: Mapping[str, Game]) -> None:
    """Offers our games to the other workers, and restores any that an older database lacks."""
    published = await published_games(cluster)
    async with database.transaction() as tx:
        for name in sorted(published.keys() | local.keys()):  # one order, so no deadlock
            if name in published:
                await store.fix(tx, published[name])
            else:
                await store.offer(tx, local[name])
        _require_same(local.values(), await store.read_games(tx))


async def use_game(kafka: KafkaSettings, database: Database, game: Game) -> None:
    """Freezes a game's definition in Postgres, and publishes it on the games topic.

    Call it before the game's first verdict, so that a rebuild can always derive that verdict.
    """
    async with database.transaction() as tx:
        await store.fix(tx, game)
        _require_same([game], await store.read_games(tx))
    async with Cluster(kafka) as cluster:
        if game.id in await published_games(cluster):
            return
    async with contextlib.aclosing(Publisher(kafka, kafka.topics.games)) as publisher:
        await publisher.publish([(game.id, game.definition.encode())])


async def games_from_ledger(tx: Transaction, lacking: Collection[str]) -> dict[str, Game]:
    """Returns the frozen definitions of games whose files this worker lacks.

    It raises a hold for a game that another worker has offered and no bet has frozen yet. That game
    may be in mid-rollout, and then its bets must not be refunded. Or it may be a withdrawn draft,
    and then they must not be paid.
    """
    if not lacking or not await store.first_offered(tx, lacking):
        return {}
    fixed = {name: game for name, game in (await store.read_games(tx)).items() if name in lacking}
    if name := await store.first_offered(tx, set(lacking) - fixed.keys()):
        raise HoldError(
            HoldReason.GAME_MISSING,
            f"a bet names the new game {name}, which other workers have had and this one lacks; "
            "add its file to FAIRSETTLE_GAMES_DIR and restart",
        )
    return fixed


def _require_same(games: Iterable[Game], recorded: Mapping[str, Game]) -> None:
    for game in games:
        if (first := recorded.get(game.id, game)).fingerprint != game.fingerprint:
            raise HoldError(
                HoldReason.GAME_CHANGED,
                f"the game {game.id} differs from the one that bets were settled on (fingerprint "
                f"{game.fingerprint[:12]}, not {first.fingerprint[:12]}); put its file back, and "
                "give the change a new id",
            )
