"""`fairsettle migrate`."""

import asyncio

import click

from worker.broker.cluster import Cluster
from worker.broker.topics import create_topics
from worker.cli.output import json_option, print_json
from worker.cli.wiring import load_settings, open_database
from worker.ledger.migrate import LATEST_VERSION, migrate
from worker.settings import Settings


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Prepare the database and the topics.

    Safe to repeat, and safe beside running workers.
    """
    applied, created = asyncio.run(prepare(load_settings()))
    if as_json:
        print_json({"schema_version": LATEST_VERSION, "applied": applied, "created": created})
        return
    for name in applied:
        click.echo(f"applied {name}")
    for name in created:
        click.echo(f"created topic {name}")
    click.echo(f"ready: schema version {LATEST_VERSION}")


async def prepare(settings: Settings) -> tuple[list[str], list[str]]:
    """The migrations applied and the topics created."""
    async with Cluster(settings.kafka()) as cluster, open_database(settings) as database:
        return await migrate(database), await create_topics(cluster, settings.partitions())
