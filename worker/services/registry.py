"""Keeps one definition per id of a game or hall, in Postgres and on the games topic.

A definition is frozen by the first bet or draw that names it.
"""

import contextlib
from collections.abc import Collection, Iterable, Mapping

from worker.core.errors import FairsettleError, HoldError, HoldReason
from worker.core.games.catalog import Game, halls_among, solo_games
from worker.core.games.hall import Hall
from worker.settings import KafkaSettings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.ledger import games as store
from worker.stores.mirror import GAMES, Unread
from worker.stores.postgres.database import Database, Transaction

Catalog = Mapping[str, Game | Hall]


async def _published(unread: Unread) -> dict[str, Game | Hall]:
    games = {}
    for value in await unread.values():
        with contextlib.suppress(FairsettleError, UnicodeError):  # not one of ours
            game = store.recorded_game(value.decode())
            games[game.id] = game
    return games


async def known_games(cluster: Cluster, database: Database, local: Catalog) -> Catalog:
    """Returns every known game, and writes nothing.

    Raises a hold if a local game differs from its frozen definition.
    """
    published = await _published(await GAMES.look(cluster, database, whole=True))
    async with database.transaction() as tx:
        offered, used = await store.read_games(tx, used_only=False), await store.read_games(tx)
    _require_same(local.values(), published)
    _require_same(local.values(), used)
    return offered | dict(local) | used | published


async def restore_games(cluster: Cluster, database: Database) -> None:
    """Gives the ledger the games that have been published since the last `sync_games`."""
    if not (unread := await GAMES.look(cluster, database)).is_empty:
        await _restore(unread)


async def sync_games(cluster: Cluster, database: Database, *, whole: bool = False) -> None:
    """Copies frozen games both ways, if the topic has changed or with `whole`.

    There are few, so it compares them all, and needs no queue.
    """
    if not whole and (new := await GAMES.look(cluster, database)).is_empty and not new.lost:
        return
    unread = await GAMES.look(cluster, database, whole=True)
    published, used = await _restore(unread), await database.ask(store.read_games)
    await _publish(cluster.settings, [used[name] for name in used if name not in published])
    async with unread.transaction() as tx:
        await unread.mark_as_read(tx)


async def _restore(unread: Unread) -> Catalog:
    """Gives the ledger those of these games that it lacks or has altered. Returns all of them."""
    published = await _published(unread)
    async with unread.transaction() as tx:
        lacking = published.keys() - await store.read_games(tx)
        for name in sorted(lacking):  # one order, so no deadlock
            await store.fix(tx, published[name], from_kafka=True)
    return published


async def offer_games(cluster: Cluster, database: Database, local: Catalog) -> None:
    """Offers our games to the other workers, once Postgres and Kafka have every frozen one."""
    await sync_games(cluster, database, whole=True)
    async with database.transaction() as tx:
        for name in sorted(local):
            await store.offer(tx, local[name])
        used = await store.read_games(tx)
    _require_same(local.values(), used)


async def use_game(kafka: KafkaSettings, database: Database, game: Game | Hall) -> None:
    """Freezes a game's definition in Postgres, and publishes it on the games topic.

    Call it before the game's first verdict or draw, so that a rebuild can always derive them.
    """
    async with Cluster(kafka) as cluster:
        published = await _restore(await GAMES.look(cluster, database, whole=True))
    async with database.transaction() as tx:
        await store.fix(tx, game)
        _require_same([game], await store.read_games(tx))
    await _publish(kafka, [] if game.id in published else [game])


async def _publish(kafka: KafkaSettings, games: Collection[Game | Hall]) -> None:
    if games:
        async with contextlib.aclosing(Publisher(kafka, kafka.topics.games)) as publisher:
            await publisher.publish((game.id, game.definition.encode()) for game in games)


async def games_from_ledger(tx: Transaction, lacking: Collection[str]) -> dict[str, Game]:
    """Returns the frozen definitions of games whose files this worker lacks.

    It raises a hold for a game that another worker has offered and no bet has frozen yet. That game
    may be in mid-rollout, and then its bets must not be refunded. Or it may be a withdrawn draft,
    and then they must not be paid.
    """
    if not lacking or not (offered := await store.offered_among(tx, lacking)):
        return {}
    halls = halls_among(await store.read_games(tx, used_only=False))  # no solo bet plays one
    used = await store.read_games(tx)
    if name := min(offered - used.keys() - halls.keys(), default=None):
        raise HoldError(
            HoldReason.GAME_MISSING,
            f"a bet names the new game {name}, which other workers have had and this one lacks; "
            "add its file to FAIRSETTLE_GAMES_DIR and restart",
        )
    return {name: game for name, game in solo_games(used).items() if name in offered}


def _require_same(games: Iterable[Game | Hall], recorded: Catalog) -> None:
    for game in games:
        if (first := recorded.get(game.id, game)).fingerprint != game.fingerprint:
            raise HoldError(
                HoldReason.GAME_CHANGED,
                f"the game {game.id} differs from the one that bets were settled on (fingerprint "
                f"{game.fingerprint[:12]}, not {first.fingerprint[:12]}); put its file back, and "
                "give the change a new id",
            )
