"""What `games`, `limits` and `log` share: reading the log, and changing a control."""

import contextlib
import os
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import replace
from functools import partial

from worker.cli.output import printable, warn
from worker.cli.wiring import load_settings, open_database
from worker.core.errors import FairsettleError, UnavailableError
from worker.core.events.log_entry import Author, Change, LogEntry
from worker.core.settlement.controls import CONTROL_ACTIONS, Controls
from worker.core.settlement.rules import Rules
from worker.services.controls.changes import change_controls
from worker.services.controls.log import read_log
from worker.services.controls.wallets import is_known, refuse_unless_lifting
from worker.settings import Settings
from worker.settings.environment import Environment
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.games import read_games
from worker.stores.ledger.operator_log import read_entries
from worker.stores.postgres.database import Database

_KAFKA_PATIENCE_SECONDS = 8  # in an incident, a control must not wait long for Kafka


async def read_log_and_rules(
    actions: Collection[str] | None = CONTROL_ACTIONS,
) -> tuple[list[LogEntry], Rules, bool]:
    """The entries, the rules that they add up to, and whether Kafka's copy could be consulted."""
    settings = load_settings()
    async with open_database(settings) as database:
        rules, checked = await _rules(settings, database), True
        try:
            async with impatient_cluster(settings) as cluster:
                entries = await read_log(cluster, database, actions)
        except UnavailableError as error:
            warn(f"this is the ledger's copy alone, which may be older than Kafka's: {error}")
            entries, checked = await database.ask(partial(read_entries, actions=actions)), False
    return entries, replace(rules, controls=Controls.from_log(entries)), checked


async def make_change(
    author: Author,
    plan: Callable[[Controls], list[Change]],
    wallet_id: str | None,
    game: str | None = None,
) -> tuple[list[Change], Rules]:
    """Applies the changes that `plan` gives, and returns them with the resulting rules.

    When it returns, they bind every worker and are on Kafka. An unknown `game` is refused, and so
    is an unknown wallet, unless the changes lift its controls.
    """
    settings = load_settings()
    async with open_database(settings) as database, impatient_cluster(settings) as cluster:
        rules = await _rules(settings, database)
        if game is not None and game not in rules.names:
            known = ", ".join(rules.names)
            raise FairsettleError(f"no game '{printable(game)}'; choose from: {known}")
        stranger = (
            None if not wallet_id or await is_known(settings, database, wallet_id) else wallet_id
        )

        def checked_plan(controls: Controls) -> list[Change]:
            changes = plan(controls)
            if stranger:
                refuse_unless_lifting(settings, stranger, changes)
            return changes

        changes, controls = await change_controls(cluster, database, author, checked_plan)
    return changes, replace(rules, controls=controls)


def for_whom(wallet_id: str | None) -> str:
    return "every wallet" if wallet_id is None else f"wallet {printable(wallet_id)}"


async def _rules(settings: Settings, database: Database) -> Rules:
    rules = settings.rules()
    async with database.transaction() as tx:
        offered, used = await read_games(tx, used_only=False), await read_games(tx)
    return rules.with_games(offered | rules.catalog | used)


@contextlib.asynccontextmanager
async def impatient_cluster(settings: Settings) -> AsyncIterator[Cluster]:
    if not Environment(os.environ).get("KAFKA"):
        raise UnavailableError("FAIRSETTLE_KAFKA is not set")
    kafka = settings.kafka()
    seconds = min(kafka.timeout_seconds, _KAFKA_PATIENCE_SECONDS)
    async with Cluster(replace(kafka, timeout_seconds=seconds)) as cluster:
        yield cluster
