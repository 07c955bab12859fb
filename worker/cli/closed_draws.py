"""What `games close` does about the game's draws, once the closure is in the log."""

from functools import partial

from msgspec import Struct

from worker.cli.controls import impatient_cluster
from worker.cli.output import printable, stdout, warn
from worker.cli.wiring import load_settings, open_database, open_vault
from worker.core.draws.record import State
from worker.core.errors import FairsettleError
from worker.services.caller.closures import due_for_cancel, read_closures
from worker.services.caller.mirror import catch_up, publish
from worker.services.caller.steps import Caller
from worker.settings import Settings
from worker.stores.ledger import draws as store
from worker.stores.postgres.database import Transaction


class ClosedDraws(Struct):
    """A closed game's unfinished draws, by id."""

    cancelled: list[str] = []
    cancelling: list[str] = []
    """Those that the command could not cancel. A worker does."""
    paying: list[str] = []
    """Those whose sale had ended."""


async def unfinished_draws(game: str) -> set[str]:
    async with open_database(load_settings()) as database:
        return await database.ask(partial(_unfinished, game=game))


async def cancel_draws(game: str, earlier: set[str], *, has_kafka: bool) -> ClosedDraws:
    """Cancels the game's draws that were on sale, as far as it can, and says where each stands.

    `earlier` are those that were unfinished before the closure, since a worker may be quicker.
    """
    settings = load_settings()
    if has_kafka:
        try:
            await _cancel(settings, game)
        except FairsettleError as error:
            warn(f"any draw of {game} that is on sale is left for a worker to cancel: {error}")
    async with open_database(settings) as database, database.transaction("REPEATABLE READ") as tx:
        draws = await store.find(tx, earlier | await _unfinished(tx, game))
        due = await due_for_cancel(tx, await read_closures(tx)) & draws.keys()
    cancelled = {name for name, draw in draws.items() if draw.state is State.CANCELLED}
    return ClosedDraws(sorted(cancelled), sorted(due), sorted(draws.keys() - cancelled - due))


def print_draws(draws: ClosedDraws) -> None:
    for names, fate in (
        (draws.cancelled, "is cancelled, and its tickets are refunded"),
        (draws.cancelling, "was on sale: a worker will cancel it, and refund its tickets"),
        (draws.paying, "had closed, so it is played and paid"),
    ):
        for name in names:
            stdout.print(f"Draw {printable(name)} {fate}.", soft_wrap=True)


async def _cancel(settings: Settings, game: str) -> None:
    async with impatient_cluster(settings) as cluster:
        async with open_database(settings) as database:
            await catch_up(cluster, database)
            await publish(cluster, database)  # a draw may have opened just before the closure
            async with database.transaction() as tx:
                due = await due_for_cancel(tx, await read_closures(tx))
                due &= await _unfinished(tx, game)
        if due:
            async with open_vault(settings) as (database, vault):
                caller = Caller(
                    cluster,
                    database,
                    vault,
                    settings.beacon(),
                    settings.rules(),
                    settings.transparency(),
                )
                for draw_id in sorted(due):
                    await caller.withdraw(draw_id)


async def _unfinished(tx: Transaction, game: str) -> set[str]:
    draws = await store.find(tx, [draw.draw_id for draw in await store.unfinished(tx)])
    return {name for name, draw in draws.items() if draw.game == game}
