"""Fetches a schema, and all that it refers to, from the registry."""

import asyncio
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec
from msgspec import Struct

from worker.core.errors import HoldError, HoldReason
from worker.core.events.binary import MAX_REFERENCES, MAX_SCHEMA_BYTES, SchemaError, WriterSchema
from worker.settings.schema_registry import RegistrySettings
from worker.settings.security import tls_context
from worker.stores.kafka.fitness import KEYED_BATCH_BYTES
from worker.stores.schema_registry.protoc import compile_files

_TIMEOUT_SECONDS = 8
_MOST_REPLY_BYTES = 4 * MAX_SCHEMA_BYTES  # it is escaped, and comes with other fields
_MOST_KEPT_BYTES = KEYED_BATCH_BYTES - 1024  # so that its topic takes the record
_NO_SUCH_SCHEMA = 40403
_OWN_FILE = "fairsettle-writer-schema.proto"
_TOO_LARGE = f"is over {MAX_SCHEMA_BYTES} bytes, with its references"
_CHECK_URL = "check FAIRSETTLE_SCHEMA_REGISTRY_URL"


class _Reference(Struct, frozen=True):
    name: str
    subject: str
    version: int


class _Registered(Struct, rename="camel"):
    schema: str
    schema_type: str | None = None
    references: list[_Reference] | None = None


class _Failure(Struct):
    error_code: int


class _Reply(NamedTuple):
    status: int
    body: bytes


async def fetch_schema(registry: RegistrySettings, schema_id: str) -> WriterSchema:
    """Raises SchemaError if the registry has no such schema, or none that can be used.

    Anything short of a clear answer is a hold. A bare 404 is not clear: a wrong path gives one too.
    """
    path = f"schemas/{'ids' if schema_id.isdigit() else 'guids'}/{schema_id}"
    reply = await _get(registry, path)
    if reply.status == 404 and _decoded(reply.body, _Failure) == _Failure(_NO_SUCH_SCHEMA):
        raise SchemaError("is not in the schema registry")
    own = _registered(registry, path, reply)
    if own.schema_type not in (None, "AVRO", "PROTOBUF"):
        raise SchemaError("is for neither Avro nor Protobuf")
    files: dict[str, str] = {}
    await _gather(registry, _OWN_FILE, own, files, set())
    if own.schema_type == "PROTOBUF":
        schema = WriterSchema("protobuf", await asyncio.to_thread(compile_files, files))
    else:
        schema = WriterSchema("avro", tuple(files.values()))
    if len(msgspec.json.encode(schema)) > _MOST_KEPT_BYTES:
        raise SchemaError(f"would take over {_MOST_KEPT_BYTES} bytes to keep")
    return schema


async def require_registry(registry: RegistrySettings) -> None:
    """Raises a hold unless the registry answers, and takes our login."""
    reply = await _get(registry, path := "schemas/types")
    if reply.status != 200 or _decoded(reply.body, list[str]) is None:
        raise _unexpected(registry, path, reply)


async def _gather(
    registry: RegistrySettings, name: str, found: _Registered, files: dict[str, str], seen: set[str]
) -> None:
    """Adds a schema's text to `files`, after those of its references."""
    for reference in found.references or ():
        if reference.name not in seen:
            seen.add(reference.name)
            if len(seen) > MAX_REFERENCES:
                raise SchemaError(f"has over {MAX_REFERENCES} references")
            subject = quote(reference.subject, safe="")
            path = f"subjects/{subject}/versions/{reference.version}?deleted=true"
            other = _registered(registry, path, await _get(registry, path))
            await _gather(registry, reference.name, other, files, seen)
    files[name] = found.schema
    if sum(len(text.encode()) for text in files.values()) > MAX_SCHEMA_BYTES:
        raise SchemaError(_TOO_LARGE)


def _registered(registry: RegistrySettings, path: str, reply: _Reply) -> _Registered:
    if reply.status == 200 and len(reply.body) > _MOST_REPLY_BYTES:
        raise SchemaError(_TOO_LARGE)
    found: _Registered | None = _decoded(reply.body, _Registered) if reply.status == 200 else None
    if found is None:
        raise _unexpected(registry, path, reply)
    return found


def _decoded(body: bytes, kind: Any) -> Any:
    try:
        return msgspec.json.decode(body, type=kind)
    except (ValueError, RecursionError):
        return None


def _unexpected(registry: RegistrySettings, path: str, reply: _Reply) -> HoldError:
    if reply.status in (401, 403):
        who = "our login" if registry.login else "us without a login"
        return _hold(registry, f"refuses {who} ({reply.status} for /{path}); {_CHECK_URL}")
    what = "what no schema registry would" if reply.status == 200 else reply.status
    return _hold(registry, f"answers {what} for /{path}; bring it back, or {_CHECK_URL}")


def _hold(registry: RegistrySettings, problem: str) -> HoldError:
    return HoldError(
        HoldReason.REGISTRY_UNAVAILABLE, f"the schema registry at {registry.url} {problem}"
    )


async def _get(registry: RegistrySettings, path: str) -> _Reply:
    import aiohttp  # slow to load, and few commands ask the registry

    headers = {"Accept": "application/vnd.schemaregistry.v1+json, application/json"}
    if registry.login:
        headers["Authorization"] = registry.login
    body = b""
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(_TIMEOUT_SECONDS)) as session,
            session.get(
                f"{registry.url}/{path}",
                headers=headers,
                allow_redirects=False,
                ssl=tls_context(registry.tls) if registry.tls else True,
            ) as response,
        ):
            while part := await response.content.read(_MOST_REPLY_BYTES + 1 - len(body)):
                body += part
            return _Reply(response.status, body)
    except aiohttp.ClientConnectorCertificateError:
        problem = "has a certificate that we do not trust; check FAIRSETTLE_SCHEMA_REGISTRY_CA"
    except (aiohttp.ClientError, TimeoutError) as error:
        problem = f"does not answer ({type(error).__name__}); bring it back, or {_CHECK_URL}"
    raise _hold(registry, problem)
