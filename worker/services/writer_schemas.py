"""Finds the reader for each schema id, and keeps one schema per id, in Postgres and on Kafka.

A schema is in both places before any verdict depends on it, and from then on the registry is never
asked for it. So a message reads the same in every later replay, whatever becomes of the registry.

That an id was unknown is not kept. Its message was refused as `malformed`, which takes no bet id,
and a replay lets that verdict stand without reading the message (`history.scan.readings`).
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Iterable, Mapping

import msgspec

from worker.core.errors import HoldError, HoldReason, UnavailableError
from worker.core.events.binary import Reader, SchemaError, WriterSchema, reader_for, refusing
from worker.settings import KafkaSettings
from worker.settings.schema_registry import RegistrySettings
from worker.stores.kafka.cluster import Cluster
from worker.stores.kafka.publisher import Publisher
from worker.stores.ledger import writer_schemas as store
from worker.stores.mirror import SCHEMAS, Unread
from worker.stores.postgres.database import Database
from worker.stores.schema_registry.client import fetch_schema

REFUSAL_SECONDS = 10
"""How long an id that gave no schema is refused without asking again."""
REFUSALS_PER_SECOND = 20
"""The most look-ups that give no schema."""


async def _published(unread: Unread) -> dict[str, WriterSchema]:
    messages = [message async for _, batch in unread.batches() for message in batch.messages]
    return store.decode_schemas(
        (m.key.decode(), m.value)
        for m in messages
        if m.key and m.value and m.key.replace(b"-", b"").isalnum()
    )


async def kept_schemas(cluster: Cluster, database: Database) -> dict[str, WriterSchema]:
    """Reads the schemas of both places, and writes nothing. Kafka's copy outranks a row."""
    published = await _published(await SCHEMAS.look(cluster, database, whole=True))
    return await database.ask(store.read_schemas) | published


async def sync_schemas(cluster: Cluster, database: Database) -> None:
    """Copies schemas both ways, if the topic has changed."""
    if not (unread := await SCHEMAS.look(cluster, database)).is_empty or unread.lost:
        await _sync(cluster, database, {})


async def _sync(
    cluster: Cluster, database: Database, new: Mapping[str, WriterSchema]
) -> dict[str, WriterSchema]:
    """Gives both places all that either has, and those `new` ids that neither has. Returns all."""
    unread, kafka = await SCHEMAS.look(cluster, database, whole=True), cluster.settings
    published = await _published(unread)
    async with unread.transaction() as tx:
        await store.add_schemas(tx, {**new, **published})
        stored = {**new, **await store.read_schemas(tx)}
    if lacking := stored.keys() - published.keys():
        async with contextlib.aclosing(Publisher(kafka, kafka.topics.schemas)) as publisher:
            await publisher.publish((each, msgspec.json.encode(stored[each])) for each in lacking)
    async with unread.transaction() as tx:
        await unread.mark_as_read(tx)
    return stored | published


class WriterSchemas:
    """One process's schemas and their readers."""

    def __init__(
        self, kafka: KafkaSettings, database: Database, registry: RegistrySettings
    ) -> None:
        self._kafka, self._database, self._registry = kafka, database, registry
        self._schemas: dict[str, WriterSchema] = {}
        self._readers: dict[WriterSchema, Reader] = {}
        self._kept: set[str] = set()
        """The ids that this process has seen in both places."""
        self._refused: dict[str, tuple[float, Reader]] = {}
        """Each with the time at which the refusal lapses."""
        self._failures: dict[str, Exception] = {}
        self._asking: dict[str, asyncio.Task[None]] = {}
        self._one_at_a_time = asyncio.Lock()
        self._quiet_until = 0.0

    async def load(self) -> None:
        """Takes in the schemas that any process has kept."""
        async with Cluster(self._kafka) as cluster:
            self._schemas |= await kept_schemas(cluster, self._database)

    def at_hand(self, schema_id: str) -> Reader | None:
        """The reader of a schema that has been loaded or fetched."""
        if (schema := self._schemas.get(schema_id)) is None:
            return None
        if schema not in self._readers:
            self._readers[schema] = reader_for(schema)
        return self._readers[schema]

    async def find(
        self, ids: Iterable[str], patience_seconds: float | None = None
    ) -> AsyncIterator[tuple[str, Reader]]:
        """Yields each id's reader, in order, until one must be waited for: then it raises.

        It writes nothing. Call `keep` before a verdict depends on a reader.
        """
        deadline = None if patience_seconds is None else time.monotonic() + patience_seconds
        is_loaded = False
        for schema_id in dict.fromkeys(ids):
            if not (self._known(schema_id) or is_loaded):
                await self.load()
                is_loaded = True
            yield schema_id, self._known(schema_id) or await self._look_up(schema_id, deadline)

    async def keep(self, readers: Mapping[str, Reader]) -> None:
        """Returns once Postgres and Kafka both have the schemas behind these readers."""
        used = [each for each in readers.keys() - self._kept if self.at_hand(each) is readers[each]]
        if new := {schema_id: self._schemas[schema_id] for schema_id in used}:
            async with Cluster(self._kafka) as cluster:
                kept = await _sync(cluster, self._database, new)
            self._schemas |= kept
            self._kept |= kept.keys()
        for schema_id, reader in readers.items():
            if self.at_hand(schema_id) not in (None, reader):
                raise UnavailableError(f"schema {schema_id} has just been kept in another form")

    def _known(self, schema_id: str) -> Reader | None:
        until, refusal = self._refused.get(schema_id, (0, None))
        return self.at_hand(schema_id) or (refusal if time.monotonic() < until else None)

    async def _look_up(self, schema_id: str, deadline: float | None) -> Reader:
        """Asks in a task of its own, so that a registry that hangs cannot hold up every batch.

        Only the first attempt is waited for. Later ones raise the last failure until one succeeds.
        """
        if not self._registry.url:
            return self._without_registry(schema_id)
        if schema_id not in self._asking:
            self._asking[schema_id] = asyncio.create_task(self._ask(schema_id))
        if deadline is None or schema_id not in self._failures:
            seconds = None if deadline is None else max(0, deadline - time.monotonic())
            await asyncio.wait([self._asking[schema_id]], timeout=seconds)
        if reader := self._known(schema_id):
            return reader
        waiting = UnavailableError(f"still looking up schema {schema_id} in the schema registry")
        raise self._failures.setdefault(schema_id, waiting).with_traceback(None)

    async def _ask(self, schema_id: str) -> None:
        try:
            async with self._one_at_a_time:
                await asyncio.sleep(self._quiet_until - time.monotonic())
                try:
                    schema = await fetch_schema(self._registry, schema_id)
                    self._readers.setdefault(schema, reader_for(schema))
                    self._schemas.setdefault(schema_id, schema)
                except SchemaError as error:
                    self._refuse(schema_id, f"which {error}")
                    self._quiet_until = time.monotonic() + 1 / REFUSALS_PER_SECOND
            self._failures.pop(schema_id, None)
        except Exception as error:
            self._failures[schema_id] = error
        finally:
            del self._asking[schema_id]

    def _without_registry(self, schema_id: str) -> Reader:
        """Refuses the message, unless kept schemas show that the setting has been forgotten.

        Where no wallet has ever used a registry, a stray binary message must not stop a partition.
        """
        if self._schemas and not self._registry.is_waived:
            raise HoldError(
                HoldReason.REGISTRY_UNAVAILABLE,
                f"a message needs schema {schema_id}, and FAIRSETTLE_SCHEMA_REGISTRY_URL is not "
                "set; set it to the registry, or to `none` to refuse such messages",
            )
        return refusing(schema_id)

    def _refuse(self, schema_id: str, why: str) -> None:
        now = time.monotonic()
        self._refused = {each: found for each, found in self._refused.items() if found[0] > now}
        self._refused[schema_id] = now + REFUSAL_SECONDS, refusing(schema_id, why)
