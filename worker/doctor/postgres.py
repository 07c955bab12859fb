"""The checks on Postgres."""

import shlex

from worker.core.errors import FairsettleError
from worker.doctor.report import Finding, Findings
from worker.services.vault.keyring import Keyring
from worker.stores.ledger.seeds import key_ids
from worker.stores.postgres.database import Database
from worker.stores.postgres.grants import missing_grants
from worker.stores.postgres.installation import require_installation
from worker.stores.postgres.migrate import LATEST_VERSION, schema_version
from worker.stores.postgres.server import Server, describe_server, try_disk

_OLDEST_MAJOR = 14
_MOST_NAMED = 5
_TRIAL_MEBIBYTES = 8


async def check_database(database: Database, installation: str = "") -> Findings:
    async with database.transaction() as tx:
        await require_installation(tx, installation)
    server = await _server(database)
    if server.major_version < _OLDEST_MAJOR:
        yield Finding(
            "failed", f"it is Postgres {server.major_version}; use {_OLDEST_MAJOR} or later"
        )
    if server.encoding != "UTF8":
        yield Finding("failed", f"its encoding is {server.encoding}; create a database in UTF8")
    if server.read_only:
        yield Finding("failed", "it is read-only; point FAIRSETTLE_DATABASE_URL at the primary")
    if database.url.has_unused_authority:
        yield Finding(
            "warning",
            "FAIRSETTLE_DATABASE_URL has sslrootcert or sslcrl, but its sslmode checks no "
            "certificate; set sslmode=verify-full",
        )
    route = "through a pooler" if database.is_pooled else "directly"
    yield Finding("ok", f"Postgres {server.major_version}, reached {route} as {server.role}")


async def check_durability(database: Database) -> Findings:
    server = await _server(database)
    if not server.fsync:
        yield Finding("failed", "a power cut could take back bets that were paid; set fsync=on")
    for table in server.unlogged_tables:
        yield Finding("failed", f"a crash would empty {table}; run ALTER TABLE {table} SET LOGGED")
    if not server.full_page_writes:
        yield Finding(
            "warning",
            "a power cut could tear a page, unless the storage rules that out; "
            "set full_page_writes=on",
        )
    if server.has_replicas and not server.waits_for_replica:
        yield Finding(
            "warning",
            "commits wait for no replica, so promoting one could take back bets that were paid; "
            "set synchronous_standby_names and synchronous_commit=on",
        )
    yield Finding("ok", "a commit is on disk before it is announced")


async def check_disk(database: Database) -> Findings:
    if await try_disk(database, _TRIAL_MEBIBYTES):
        yield Finding("ok", f"Postgres could write {_TRIAL_MEBIBYTES} MiB")
    else:
        mend = f"raise temp_file_limit above {_TRIAL_MEBIBYTES}MB"
        yield Finding("warning", f"unchecked, as the role may not write a trial file; {mend}")


async def check_schema(database: Database) -> Findings:
    async with database.transaction() as tx:
        version = await schema_version(tx)
    if version < LATEST_VERSION:
        raise FairsettleError(
            f"the schema is at version {version} of {LATEST_VERSION}; run `fairsettle migrate`"
        )
    yield Finding("ok", f"version {version}")


async def check_grants(database: Database) -> Findings:
    role = (await _server(database)).role
    async with database.transaction() as tx:
        missing = await missing_grants(tx)
    if missing:
        more = f" and {len(missing) - _MOST_NAMED} more" if missing[_MOST_NAMED:] else ""
        raise FairsettleError(
            f"{role} lacks {', '.join(missing[:_MOST_NAMED])}{more}; as the owner, run "
            f"`fairsettle migrate --grant-to {shlex.quote(role)}`"
        )
    yield Finding("ok", f"{role} has all that it needs")


async def check_key(database: Database, keyring: Keyring) -> Findings:
    async with database.transaction() as tx:
        in_use = await key_ids(tx)
    keyring.require(in_use)
    if others := sorted(in_use - {keyring.key_id}):
        yield Finding(
            "warning",
            f"the vault uses key {' and '.join(others)}, and FAIRSETTLE_VAULT_KEY starts with key "
            f"{keyring.key_id}; put the newest first, and if it is, run `fairsettle seeds rekey`",
        )
    else:
        yield Finding("ok", f"key {keyring.key_id} {'seals the vault' if in_use else 'is unused'}")


async def _server(database: Database) -> Server:
    async with database.transaction() as tx:
        return await describe_server(tx)
