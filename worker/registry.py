"""Keeps one definition per game id, in Postgres and on the games topic, from its first use."""

import contextlib
from collections.abc import Collection, Iterable, Mapping

from worker.broker.cluster import Cluster
from worker.broker.publisher import Publisher
from worker.errors import FairsettleError, HoldError, HoldReason
from worker.fair.draw import Scheme
from worker.games.catalog import Game, builtin_games
from worker.ledger import games as store
from worker.ledger.database import Database, Transaction
from worker.settings import KafkaSettings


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
    """Every game there is, with no write. Holds if a local one differs from its record."""
    published = await published_games(cluster)
    async with database.transaction() as tx:
        offered, used = await store.read_games(tx, used_only=False), await store.read_games(tx)
    _require_same(local.values(), published)
    _require_same(local.values(), used)
    return offered | dict(local) | used | published


async def offer_games(cluster: Cluster, database: Database, local: Mapping[str, Game]) -> None:
    """Tells the other workers of ours, and puts back those that an older database lacks."""
    published = await published_games(cluster)
    # Release 9ac318a's replay reads every offer, and stops at a `scheme`. So that an upgrade alone
    # leaves the way back open, a built-in game with one is first recorded by its first bet.
    unoffered = {g.id for g in builtin_games().values() if g.scheme is not Scheme.DEFAULT}
    async with database.transaction() as tx:
        for name in sorted(published.keys() | local.keys()):  # one order, so no deadlock
            if name in published:
                await store.fix(tx, published[name])
            elif name not in unoffered:
                await store.offer(tx, local[name])
        _require_same(local.values(), await store.read_games(tx))


async def use_game(kafka: KafkaSettings, database: Database, game: Game) -> None:
    """Must come before the game's first verdict, so that a rebuild can always derive it."""
    async with database.transaction() as tx:
        await store.fix(tx, game)
        _require_same([game], await store.read_games(tx))
    async with Cluster(kafka) as cluster:
        if game.id in await published_games(cluster):
            return
    async with contextlib.aclosing(Publisher(kafka, kafka.topics.games)) as publisher:
        await publisher.publish([(game.id, game.definition.encode())])


async def games_from_ledger(tx: Transaction, lacking: Collection[str]) -> dict[str, Game]:
    """Those of these games that bets have been settled on, for a worker that lacks their files.

    A game that another worker has offered and no bet has fixed yet holds instead. It may be in
    mid-rollout, so its bets must not be refunded, or a withdrawn draft, which must not be paid.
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
