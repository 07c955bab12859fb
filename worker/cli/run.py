"""`fairsettle run`."""

import asyncio
import signal
from dataclasses import replace

import click
import structlog
import uvloop
from aiohttp import web

from worker.cli.wiring import (
    allow_many_connections,
    favour_loop,
    load_settings,
    open_vault,
    relax_collector,
)
from worker.core.fair.batch import check_engine
from worker.logs import configure_logs
from worker.services.caller.steps import Caller
from worker.services.registry import offer_games
from worker.services.stream.app import run_worker
from worker.services.stream.context import WorkerContext
from worker.services.stream.pace import Pace
from worker.services.transparency.receipts import Receipts
from worker.services.vault.erasing import KnownErasures
from worker.services.vault.kept_secrets import KeptSecrets
from worker.services.vault.keyring import Keyring
from worker.services.vault.vault import Vault
from worker.services.writer_schemas import WriterSchemas
from worker.settings import Settings
from worker.status import Status
from worker.stores.archive.access import Archive
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.survey import require_fit_topics
from worker.stores.kafka.topics import create_topics
from worker.stores.postgres.migrate import migrate
from worker.web.access import Access
from worker.web.announced import Announcements
from worker.web.api import Api
from worker.web.betting.routes import Betting
from worker.web.budget import Budget
from worker.web.console import Console
from worker.web.draws import Draws
from worker.web.freshness import Freshness, refuse_stale_answers
from worker.web.limits import limit_rates
from worker.web.metrics_access import guard_metrics, serve_metrics
from worker.web.page import page_routes, verifier_route
from worker.web.pipeline import Pipeline
from worker.web.probes import Probes
from worker.web.receipts import receipts_route
from worker.web.records import Records
from worker.web.replies import explain_errors
from worker.web.shedding import shed_load
from worker.web.verifier import build_verifier

log = structlog.get_logger()


@click.command()
def command() -> None:
    """Run the worker.

    Needs FAIRSETTLE_KAFKA, FAIRSETTLE_DATABASE_URL and FAIRSETTLE_VAULT_KEY. Any number of workers
    share the partitions. On SIGTERM or Ctrl-C it finishes its batches and exits 0.
    """
    run(settles=True)


def run(settles: bool) -> None:
    settings = load_settings()
    configure_logs(settings.log_level())
    uvloop.run(_run(settings, Status(settles)))


async def _run(settings: Settings, status: Status) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    kafka, rules, address = settings.kafka(), settings.rules(), settings.http()
    access, beacon = Access(settings.tokens(), settings.draw_tokens()), settings.beacon()
    wallets_import = settings.seed_import() == "on"
    pace = Pace("settlement", settings.batch_size())
    archive = Archive(settings.archive(), status.archive)
    limit = limit_rates(access, settings.requests_per_second())
    pools, decimals = settings.pools(), settings.currency_decimals()
    budget = Budget() if status.settles else Budget(share=1)
    watching = settings.monitor(), settings.rounds_per_false_alarm(), settings.metrics_wallets()
    metrics_address, transparency = settings.metrics_http(), settings.transparency()
    verifier_url, verifier = settings.verifier_url(), build_verifier(rules.catalog, decimals)

    for_api = replace(kafka, client_id="fairsettle-api")  # so it has a quota of its own

    for game in rules.games.values():
        check_engine(game.pools, game.scheme)
    relax_collector()
    favour_loop()
    allow_many_connections()

    async with (
        open_vault(settings, pools.upkeep) as (database, vault),
        database.another_pool(pools.settlement) as reserved,
        database.another_pool(pools.api) as api_database,
        Vault.open(api_database, kafka, Keyring(settings.vault_key())) as api_vault,
        Cluster(kafka) as cluster,
        Cluster(for_api) as console_cluster,
        Betting.open(for_api, budget, status.betting) as betting,
    ):
        # Fail at once on a wrong setting. After start-up, the worker waits out an outage.
        for topic in kafka.topics.all:
            if topic not in kafka.topics.newer:
                await cluster.topic(topic)
        if not all([await cluster.find_topic(topic) for topic in kafka.topics.newer]):
            await create_topics(cluster, settings.partitions())
        for warning in await require_fit_topics(cluster):
            log.warning("unfit topic", detail=warning)
        await migrate(database, settings.installation())
        await offer_games(cluster, database, rules.catalog)
        freshness = Freshness(database, cluster, vault, status)
        api = Api(
            api_database, api_vault, rules, access, budget, wallets_import, archive, verifier_url
        )
        pipeline = Pipeline(api_database, console_cluster, status, budget)
        erasures = KnownErasures(secrets := KeptSecrets(api_database, console_cluster, api_vault))
        receipts = Receipts(secrets, transparency) if transparency else None
        announcements = Announcements(api.lookup, console_cluster, erasures, access, budget)
        keeps_log = transparency is not None
        console = Console(
            api_database,
            access,
            decimals,
            pipeline,
            announcements,
            erasures,
            keeps_log,
            verifier_url,
        )
        caller = Caller(console_cluster, api_database, api_vault, beacon, rules, transparency)
        draws = Draws(caller, access)
        probes = Probes(database, rules, status, freshness, settings.installation())

        def add_routes(app: web.Application) -> None:
            app.middlewares.extend((explain_errors, limit, shed_load(access, budget)))
            app.middlewares.extend((guard_metrics(probes, access), refuse_stale_answers(freshness)))
            app.add_routes(
                [*page_routes(), verifier_route(verifier), Records(api_database).route()]
            )
            app.add_routes(probes.routes())
            app.add_routes([*api.routes(), *console.routes(), *draws.routes()])
            app.add_routes(
                [receipts_route(receipts, api_database, api.lookup, erasures, access, budget)]
            )
            betting.add_to(app, api_database, api.lookup, freshness, erasures, access)

        context = WorkerContext(
            kafka,
            database,
            reserved,
            vault,
            archive,
            rules,
            pace,
            status,
            *watching,
            beacon,
            settings.wallets(),
            WriterSchemas(kafka, reserved, settings.schema_registry()),
            transparency,
        )
        await run_worker(context, address, add_routes, serve_metrics(probes, metrics_address), stop)
