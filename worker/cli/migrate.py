"""`fairsettle migrate`."""

import asyncio
import contextlib
from typing import NamedTuple

import click

from worker.cli.output import json_option, print_json, printable
from worker.cli.wiring import load_settings, open_database
from worker.core.errors import FairsettleError
from worker.services.history.archive.upgrading import upgrade_archive
from worker.settings import Settings
from worker.stores.archive.access import Archive
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.correcting import Corrections, correct_topics
from worker.stores.kafka.survey import require_fit_topics
from worker.stores.kafka.topics import create_topics
from worker.stores.mirror import start_marks
from worker.stores.postgres.grants import grant
from worker.stores.postgres.migrate import LATEST_VERSION, migrate, schema_version


class Prepared(NamedTuple):
    schema_version: int
    applied: list[str]
    created: list[str]
    corrected: Corrections
    granted_to: str | None
    warnings: list[str]


@click.command()
@click.option("--grant-to", metavar="ROLE", help="Give this Postgres role what the workers need.")
@json_option
def command(grant_to: str | None, as_json: bool) -> None:
    """Prepare the database and the topics.

    Safe to repeat, and safe beside running workers. If a topic's settings can lose a bet or an
    answer, it corrects them or refuses.
    """
    done = asyncio.run(prepare(load_settings(), grant_to))
    if as_json:
        print_json(done._asdict())
        return
    for warning in done.warnings:
        click.echo(f"warning: {warning}", err=True)
    for name in done.applied:
        click.echo(f"applied {name}")
    for name in done.created:
        click.echo(f"created topic {name}")
    for name, values in done.corrected.items():
        click.echo(f"corrected topic {name}: {', '.join(map('='.join, values.items()))}")
    if done.granted_to:
        click.echo(f"granted the workers' rights to {printable(done.granted_to)}")
    click.echo(f"ready: schema version {done.schema_version}")


async def prepare(settings: Settings, grant_to: str | None = None) -> Prepared:
    async with Cluster(settings.kafka()) as cluster, open_database(settings) as database:
        corrected = await correct_topics(cluster)
        warnings = await require_fit_topics(cluster)
        applied = await migrate(database, settings.installation())
        if grant_to is not None:
            await grant(database, grant_to)
        async with database.transaction() as tx:
            version = await schema_version(tx)
        created = await create_topics(cluster, settings.partitions())
        if len(applied) == LATEST_VERSION:
            # A new topic may not answer yet. With no marks, some records are merely sent twice.
            with contextlib.suppress(FairsettleError):
                await start_marks(cluster, database)
        await upgrade_archive(cluster, database, Archive(settings.archive()))
    return Prepared(version, applied, created, corrected, grant_to, warnings)
