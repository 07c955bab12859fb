"""A draw's dealings with the witnesses: naming them when it opens, and waiting for them."""

from datetime import UTC, datetime

from msgspec.structs import replace

from worker.core.draws.record import Draw, Witnessing
from worker.core.draws.result import is_too_late
from worker.core.draws.witnessing import is_witnessed
from worker.core.errors import UnavailableError
from worker.polling import polling
from worker.services.transparency.log import obtain_keys
from worker.services.vault.kept_secrets import KeptSecrets
from worker.settings.transparency import TransparencySettings
from worker.stores.ledger import public_log as store
from worker.stores.postgres.database import Database

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 10


async def name_witnesses(
    secrets: KeptSecrets, settings: TransparencySettings | None
) -> Witnessing | None:
    """A command that is run without the workers' witnesses still names them."""
    if settings and settings.witnesses:
        keys = await obtain_keys(secrets, settings)
        return Witnessing(str(keys.signer.key), settings.witness_keys)
    _, head = await secrets.database.ask(store.read_head)
    return Witnessing(head.key, head.witnesses) if head and head.witnesses else None


async def drop_witnesses(database: Database) -> None:
    """Notes that the workers no longer keep a log, so that new draws name no witnesses."""
    version, head = await database.ask(store.read_head)
    if head and head.witnesses:
        await database.ask(lambda tx: store.save(tx, version, replace(head, witnesses=[])))


async def await_witnesses(database: Database, closed: Draw) -> Draw:
    """Adds the proof that the list was cosigned. If none comes in time, the draw stays without."""
    if closed.witnessing is None:
        return closed
    async for _ in polling(_POLL_SECONDS, _PATIENCE_SECONDS):
        _, head = await database.ask(store.read_head)
        proved = replace(closed.witnessing, proof=head and head.list_proofs.get(closed.draw_id))
        if is_witnessed(closed, proved):
            return replace(closed, witnessing=proved)
        if is_too_late(closed, datetime.now(UTC)):
            return closed
    raise UnavailableError(
        "the sale has ended, and the draw is cancelled unless most of its witnesses cosign its "
        "list before its beacon round; see the public log's state in `fairsettle doctor`"
    )
