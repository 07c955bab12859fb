"""Runs every check, each after those that it depends on."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import replace

from worker.doctor import kafka, postgres, process
from worker.doctor.archive import check_archive
from worker.doctor.caps import check_caps
from worker.doctor.controls import check_controls
from worker.doctor.draws import check_draws
from worker.doctor.holds import check_holds
from worker.doctor.report import CHECKS, KAFKA_CHECKS, Report
from worker.doctor.schemas import check_registry
from worker.doctor.seeds import check_seeds
from worker.doctor.transparency import check_transparency
from worker.services.vault.keyring import Keyring
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.postgres.database import Database

_TIMEOUT_SECONDS = 8  # a worker can afford to wait longer than a person


async def examine(settings: Settings) -> Report:
    report = Report()
    await report.run("settings", process.check_names(settings))
    for setting in (
        *(settings.http, settings.requests_per_second, settings.log_level, settings.monitor),
        *(settings.batch_size, settings.partitions, settings.timeout_seconds, settings.seed_import),
        *(settings.pools, settings.metrics_http, settings.transparency),
        *(settings.currency_decimals, settings.beacon, settings.schema_registry),
    ):
        report.read("settings", setting)
    rules = report.read("settings", settings.rules)
    keyring = report.read("key", lambda: Keyring(settings.vault_key()))
    await report.run("tokens", process.check_tokens(settings))
    await report.run("kernel", process.check_kernel(rules))
    await report.run("monitor", process.check_budget(settings))

    async with AsyncExitStack() as stack:
        cluster, database = await asyncio.gather(
            _examine_kafka(report, settings, stack), _examine_postgres(report, settings, stack)
        )
        if keyring and database:
            await report.run("key", postgres.check_key(database, keyring), needs=("schema",))
            await report.run("seeds", check_seeds(database, keyring), needs=("key", "grants"))
        elif keyring:
            report.skip("key", "seeds", because="database")
        else:
            report.skip("seeds", because="key")
        if cluster and database and rules:
            needs = ("broker", "topics", "acls", "group", "schema", "grants")
            await report.run("controls", check_controls(cluster, database, rules, settings), needs)
            await report.run("caps", check_caps(cluster, database, rules, settings), needs)
            await report.run("holds", check_holds(cluster, database, rules), needs)
            await report.run("archive", check_archive(cluster, database, settings.archive()), needs)
            await report.run("draws", check_draws(cluster, database, settings), needs)
            await report.run("registry", check_registry(cluster, database, settings), needs)
            log = check_transparency(cluster, database, settings)
            await report.run("transparency", log, (*needs, "key"))
        else:
            because = "database" if cluster and rules else "settings"
            report.skip(*CHECKS[CHECKS.index("controls") :], because=because)
    return report


async def _examine_kafka(
    report: Report, settings: Settings, stack: AsyncExitStack
) -> Cluster | None:
    if not (wanted := report.read("settings", settings.kafka)):
        report.skip(*KAFKA_CHECKS, because="settings")
        return None
    impatient = replace(wanted, timeout_seconds=min(wanted.timeout_seconds, _TIMEOUT_SECONDS))
    cluster = await stack.enter_async_context(Cluster(impatient))
    await report.run("broker", kafka.check_broker(cluster))
    await report.run("space", kafka.check_space(cluster), needs=("broker",))
    await report.run("topics", kafka.check_topics(cluster), needs=("broker",))
    await report.run("retention", kafka.check_retention(cluster), needs=("broker",))
    await report.run("acls", kafka.check_acls(cluster), needs=("broker",))
    await asyncio.gather(  # each may wait long for a coordinator
        report.run("group", kafka.check_group(cluster, wanted), needs=("acls",)),
        report.run("transactions", kafka.check_transactions(cluster, wanted), needs=("acls",)),
    )
    return cluster


async def _examine_postgres(
    report: Report, settings: Settings, stack: AsyncExitStack
) -> Database | None:
    installation = report.read("settings", settings.installation)
    if not (url := report.read("settings", settings.database_url)) or installation is None:
        report.skip("database", "durability", "disk", "schema", "grants", because="settings")
        return None
    database = None
    with report.attempt("database"):
        database = await stack.enter_async_context(Database.connect(url, _TIMEOUT_SECONDS))
    if database is None:
        report.skip("durability", "disk", "schema", "grants", because="database")
        return None
    await report.run("database", postgres.check_database(database, installation))
    await report.run("durability", postgres.check_durability(database), needs=("database",))
    await report.run("disk", postgres.check_disk(database), needs=("database",))
    await report.run("schema", postgres.check_schema(database), needs=("database",))
    await report.run("grants", postgres.check_grants(database), needs=("schema",))
    return database
