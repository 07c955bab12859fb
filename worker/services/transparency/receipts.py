"""Makes a bet's receipt from its verdict and the log's files."""

from datetime import UTC, datetime, timedelta
from functools import partial

from msgspec.structs import asdict

from worker.core.errors import FairsettleError
from worker.core.events.answers import Adjustment, Event, Payout, encode_event, event_fields
from worker.core.events.erasure import Erasures
from worker.core.transparency.entries import LogKeys, commitment_entry, lasting_part
from worker.core.transparency.notes import Checkpoint, to_base64
from worker.core.transparency.proofs import write_proof
from worker.core.transparency.receipts import Logged, LoggedEvent, Receipt, without_personal
from worker.polling import polling
from worker.services.transparency.log import PublicLog, find_keys
from worker.services.vault.kept_secrets import KeptSecrets
from worker.settings.transparency import TransparencySettings
from worker.stores.archive.lookup import Answered
from worker.stores.ledger import public_log as store
from worker.stores.ledger import seeds
from worker.stores.ledger.held import last_finished_run
from worker.stores.ledger.marks import is_announced, read_marks
from worker.stores.ledger.players import BetPosition
from worker.stores.ledger.public_log import Head
from worker.stores.transparency.files import LogFiles

_USUAL_DELAY = timedelta(seconds=2)
_POLL_SECONDS = 0.1


class NotAsLoggedError(FairsettleError):
    def __init__(self) -> None:
        super().__init__(
            "the ledger's row of this bet is not what was logged; "
            "run `fairsettle transparency check`"
        )


class Receipts:
    def __init__(self, secrets: KeptSecrets, settings: TransparencySettings) -> None:
        self._secrets = secrets
        self._settings = settings
        self._files = LogFiles(settings.url)
        self._keys: LogKeys | None = None

    async def make(self, bet: Answered, erasures: Erasures) -> Receipt | None:
        """Returns None until a checkpoint covers the verdict."""
        database, verdict = self._secrets.database, bet.verdict
        _, head = await database.ask(store.read_head)
        if head is None or not head.key.startswith(f"{self._settings.origin}+"):
            return None
        if receipt := await self._under(head, bet, erasures):
            if len(receipt.adjustments) < await self._count_logged(head, bet.adjustments):
                raise NotAsLoggedError
            return receipt
        # A verdict that the log should long have had was either announced only now, or altered.
        decided_at = BetPosition.of(verdict).decided_at
        is_overdue = head.complete_at and decided_at + _USUAL_DELAY < head.complete_at
        if is_overdue and is_announced(verdict.source, await database.ask(read_marks)):
            announced_by = datetime.now(UTC)
            async for _ in polling(_POLL_SECONDS, _USUAL_DELAY.total_seconds()):
                _, head = await database.ask(store.read_head)
                if head and head.complete_at and head.complete_at > announced_by:
                    if receipt := await self._under(head, bet, erasures):
                        return receipt
                    raise NotAsLoggedError
        return None

    async def _count_logged(self, head: Head, adjustments: list[Adjustment]) -> int:
        """How many the log must have: a run announces its adjustments before it finishes."""
        finished_at = await self._secrets.database.ask(last_finished_run) if adjustments else None
        if not (finished_at and head.complete_at and finished_at < head.complete_at):
            return 0
        return sum(each.adjusted_at <= finished_at for each in adjustments)

    async def _under(self, head: Head, bet: Answered, erasures: Erasures) -> Receipt | None:
        database, verdict = self._secrets.database, bet.verdict
        if not (self._keys and str(self._keys.signer.key) == head.key):
            self._keys = await find_keys(self._secrets, self._settings)
        if self._keys is None:
            return None
        log, events = PublicLog(self._keys, self._files), [verdict, *bet.adjustments]
        checkpoint, places = log.checkpoint_in(head.checkpoint.encode()), {}
        wanted = [log.keys.seal(encode_event(event)).entry for event in events]
        async with database.transaction() as tx:
            if isinstance(verdict, Payout):
                for seed in (await seeds.find(tx, [verdict.server_seed_hash])).values():
                    wanted.append(commitment_entry(seed.commitment, seed.created_at))
            for place, entry in enumerate(wanted):
                if (index := await store.locate(tx, entry)) is not None and index < checkpoint.size:
                    places[place] = index
        if 0 not in places or (isinstance(verdict, Payout) and len(events) not in places):
            return None
        logged = [(places[n], event) for n, event in enumerate(events) if n in places]
        assemble = partial(_assemble, log, checkpoint, erasures, logged, places.get(len(events)))
        return await self._files.run(assemble)


def _assemble(
    log: PublicLog,
    checkpoint: Checkpoint,
    erasures: Erasures,
    events: list[tuple[int, Event]],
    commitment_index: int | None,
) -> Receipt:
    tiles = log.tiles(checkpoint)

    def prove(index: int) -> Logged:
        proof = write_proof(index, tiles.inclusion(index), checkpoint)
        return Logged(to_base64(tiles.entry(index)), proof)

    def prove_event(index: int, event: Event) -> LoggedEvent:
        sealed, entry = log.keys.seal(encode_event(event)), tiles.entry(index)
        is_erased = erasures.scrub(event) != event or erasures.has_scrubbed(event)
        is_same = lasting_part(entry) == lasting_part(sealed.entry)
        if not is_same or not (is_erased or entry == sealed.entry):
            raise NotAsLoggedError
        logged, fields = prove(index), event_fields(event)
        return LoggedEvent(
            logged.entry,
            logged.proof,
            without_personal(fields) if is_erased else fields,
            sealed.public.decode(),
            None if is_erased else sealed.personal.decode(),
        )

    verdict, *adjustments = (prove_event(*each) for each in events)
    commitment = None if commitment_index is None else prove(commitment_index)
    return Receipt(
        **asdict(verdict), commitment=commitment, begun=prove(0), adjustments=adjustments
    )
