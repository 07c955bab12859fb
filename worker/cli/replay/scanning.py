"""What `replay` and `void` share: the options that choose bets, and opening a scan."""

import contextlib
import os
import sqlite3
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import click

from worker.cli.options import ID, TIME
from worker.cli.progress import show_progress
from worker.cli.wiring import open_vault, relax_collector
from worker.core.errors import FairsettleError
from worker.core.settlement.controls import Controls
from worker.services.controls.log import read_log
from worker.services.controls.wallets import is_known, unknown_wallet
from worker.services.history.context import Context
from worker.services.history.scan.crew import Crew
from worker.services.history.scan.planner import make_plans
from worker.services.history.scan.spool import Spool
from worker.services.history.scope import Scope
from worker.services.registry import known_games
from worker.services.vault.erasing import open_erasures
from worker.services.vault.kept_secrets import KeptSecrets
from worker.services.writer_schemas import WriterSchemas
from worker.settings import Settings
from worker.stores.archive.access import Archive
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.wallets import has_rejection
from worker.stores.postgres.migrate import require_latest_schema

Command = TypeVar("Command", bound=Callable[..., None])

_OFFSET = click.IntRange(0, 2**47)
_MOST_JOBS = 4
_RANGE_OPTIONS = (
    click.option(
        "--since", type=TIME, help="2026-01-31T03:00Z, a date in UTC, or 2h for 2 hours ago."
    ),
    click.option("--until", type=TIME, help="Bets before this time."),
    click.option(
        "--partition", "partitions", type=click.IntRange(0), multiple=True, help="Repeatable."
    ),
    click.option("--from-offset", type=_OFFSET, help="The first offset."),
    click.option("--to-offset", type=_OFFSET, help="The last offset, included."),
    click.option("--wallet", "wallet_id", type=ID, help="Only this wallet's bets."),
    click.option("--player", "player_id", type=ID, help="Only this player's bets."),
    click.option("--game", type=ID, help="Only bets on this game."),
)

jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 64), help="Processes.  [default: a core each, to 4]"
)


def range_options(command: Command) -> Command:
    for option in reversed(_RANGE_OPTIONS):
        command = option(command)
    return command


def read_scope(options: Mapping[str, Any]) -> Scope:
    scope = Scope(**options)
    if scope.since and scope.until and scope.since >= scope.until:
        raise click.UsageError("--since must be before --until")
    if scope.to_offset is not None and (scope.from_offset or 0) > scope.to_offset:
        raise click.UsageError("--from-offset must not be above --to-offset")
    return scope


@contextlib.asynccontextmanager
async def open_scan(
    settings: Settings, scope: Scope, jobs: int | None
) -> AsyncIterator[tuple[Context, Crew]]:
    """Opens the connections for a scan, and shows its progress on stderr until the block ends."""
    crew = Crew(jobs or min(os.cpu_count() or 1, _MOST_JOBS), partial(_open, settings, scope))
    async with _open(settings, scope) as context:
        await _require_known_wallet(settings, context)
        with show_progress() as start_stage:
            yield replace(context, start_stage=start_stage), crew


async def _require_known_wallet(settings: Settings, context: Context) -> None:
    """Refuses a wallet that nothing here knows, which would otherwise pass as having no faults."""
    wallet_id, database = context.scope.wallet_id, context.database
    if not wallet_id or await is_known(settings, database, wallet_id):
        return
    if await database.ask(partial(has_rejection, wallet_id=wallet_id), deadline=False):
        return
    # A ledger that is held may simply not have been given the wallet's rows back yet.
    if not any(plan.hold or plan.left_held for plan in await make_plans(context)):
        raise unknown_wallet(settings, wallet_id)


@contextlib.asynccontextmanager
async def _open(settings: Settings, scope: Scope) -> AsyncIterator[Context]:
    rules = settings.rules()
    relax_collector()
    # Kafka keeps quotas by client id. Under the workers' id, a scan would use up theirs.
    kafka = replace(settings.kafka(), client_id="fairsettle-history")
    async with open_vault(settings) as (database, vault), Cluster(kafka) as cluster:
        await require_latest_schema(database)
        games = await known_games(cluster, database, rules.catalog)
        log = await read_log(cluster, database)
        rules = replace(rules.with_games(games), controls=Controls.from_log(log))
        erasures = await open_erasures(KeptSecrets(database, cluster, vault), log)
        schemas = WriterSchemas(kafka, database, settings.schema_registry())
        with contextlib.closing(Spool()) as spool:
            try:
                context = Context(cluster, database, vault, rules, scope, spool, schemas)
                yield replace(context, archive=Archive(settings.archive()), erasures=erasures)
            except sqlite3.OperationalError as error:
                raise FairsettleError(f"cannot write scratch space: {error}; set TMPDIR") from None
