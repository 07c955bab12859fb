"""The registry's schemas that bets have been read with."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec

from worker.core.events.binary import WriterSchema
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


def decode_schemas(records: Iterable[tuple[str, str | bytes]]) -> dict[str, WriterSchema]:
    """Reads rows or Kafka's records, each an id and a definition. It skips any that is not one."""
    schemas = {}
    for schema_id, definition in records:
        with suppress(ValueError):
            schemas[schema_id] = msgspec.json.decode(definition, type=WriterSchema)
    return schemas


async def read_schemas(tx: Transaction) -> dict[str, WriterSchema]:
    return decode_schemas((row[0], row[1]) for row in await tx.fetch(_SQL["all"]))


async def add_schemas(tx: Transaction, schemas: Mapping[str, WriterSchema]) -> None:
    """Stores those whose ids are new."""
    for schema_id in sorted(schemas):  # one order, so no deadlock
        await tx.execute(_SQL["add"], schema_id, msgspec.json.encode(schemas[schema_id]).decode())
