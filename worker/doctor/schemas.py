"""Whether Avro and Protobuf bets can be read, and are read by the registry's own schemas."""

from importlib.util import find_spec

from worker.core.events.binary import SchemaError, reader_for
from worker.doctor.report import Finding, Findings
from worker.services.writer_schemas import kept_schemas
from worker.settings import Settings
from worker.stores.kafka.cluster import Cluster
from worker.stores.ledger.writer_schemas import read_schemas
from worker.stores.postgres.database import Database
from worker.stores.schema_registry.client import fetch_schema, require_registry

_MODULES = {"avro": "fastavro", "protobuf": "grpc_tools"}


async def check_registry(cluster: Cluster, database: Database, settings: Settings) -> Findings:
    registry, kept = settings.schema_registry(), await kept_schemas(cluster, database)
    for schema_id, row in (await database.ask(read_schemas)).items():
        if kept.get(schema_id, row) != row:
            change = f"the row of schema {schema_id} differs from its copy on Kafka, which is used"
            yield Finding("failed", f"{change}; find out who changed either")
    for schema in {schema.format: schema for schema in kept.values()}.values():
        reader_for(schema)  # raises if its extra is missing
    if not registry.url:
        if kept and not registry.is_waived:
            risk = "a bet in a new schema would hold its partition"
            yield Finding("warning", f"{risk}; set FAIRSETTLE_SCHEMA_REGISTRY_URL")
        yield Finding("ok", f"no schema registry is set; schemas kept: {len(kept)}")
        return
    await require_registry(registry)
    if registry.login and not registry.tls:
        yield Finding("warning", "the registry's login is sent in the clear; use https")
    for extra, module in _MODULES.items():
        if find_spec(module) is None:
            risk = f"a bet in {extra.title()} would hold its partition"
            yield Finding("warning", f"{risk}; install the `{extra}` extra")
    for schema_id, schema in kept.items():
        try:
            found = await fetch_schema(registry, schema_id)
        except SchemaError as error:
            yield Finding("warning", f"schema {schema_id} {error}; is this the wallets' registry?")
            continue
        if (found.format, found.parts[-1]) != (schema.format, schema.parts[-1]):
            yield Finding(
                "failed",
                f"the registry's schema {schema_id} is not the one that is kept under that id, "
                "so new bets may be misread; register it again under an id that is not yet used",
            )
    yield Finding("ok", f"{registry.url} answers; schemas kept: {len(kept)}")
