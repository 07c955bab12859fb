"""Signs a checkpoint, has it cosigned, and publishes it."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from worker.core.draws.keys import decode_draw
from worker.core.draws.witnessing import list_entry
from worker.core.errors import HoldError, UnavailableError
from worker.core.transparency.notes import Checkpoint, Signature
from worker.core.transparency.proofs import write_proof
from worker.core.transparency.tiles import Tiles
from worker.services.transparency.log import Stop
from worker.services.transparency.writer import Writer
from worker.stores.ledger import public_log as store
from worker.stores.postgres.database import Database
from worker.stores.transparency.witnesses import OtherHistoryError, WitnessClient


class Checkpointer:
    def __init__(
        self, writer: Writer, database: Database, witnesses: Sequence[WitnessClient]
    ) -> None:
        self._writer = writer
        self._database = database
        self._witnesses = witnesses
        self._has_cosigned: dict[str, int] = {}
        """By witness, the size that it last cosigned for this writer."""

    async def publish(self, complete_at: datetime | None) -> dict[str, UnavailableError | None]:
        """Publishes with the cosignatures that come in time. Returns each witness's failure."""
        writer, tiles = self._writer, await self._writer.write_tiles()
        signed = writer.log.keys.signer.sign(tiles.size, tiles.root)
        asked = (self._cosign(witness, signed, tiles) for witness in self._witnesses)
        answers = await asyncio.gather(*asked)
        checkpoint = signed.with_signatures(filter(None, (signature for signature, _ in answers)))
        await writer.publish(checkpoint)
        proofs = await self._prove_lists(checkpoint, tiles) if self._witnesses else {}
        await writer.save(complete_at, [str(each.key) for each in self._witnesses], proofs)
        return {w.key.name: error for w, (_, error) in zip(self._witnesses, answers, strict=True)}

    async def _cosign(
        self, witness: WitnessClient, signed: Checkpoint, tiles: Tiles
    ) -> tuple[Signature | None, UnavailableError | None]:
        """A new writer always asks, since the witness may know of entries that we have lost."""
        published, name, kept = self._writer.published, witness.key.name, None
        if published and published.size == signed.size:
            kept = next((each for each in published.signatures if each.is_by(witness.key)), None)
        if kept and self._has_cosigned.get(name) == signed.size:
            return kept, None

        async def consistency(old_size: int) -> list[bytes]:
            return await self._writer.log.files.run(partial(tiles.consistency, old_size))

        try:
            signature = await witness.cosign(signed, consistency)
        except UnavailableError as error:
            return kept, error
        except OtherHistoryError as error:
            await self._writer.require_turn()  # or our successor has only got further
            raise HoldError(
                Stop.FORKED,
                f"the witness {name} {error}, and ours has {signed.size:,}; "
                "put this log's latest files back, or start a new log",
            ) from None
        self._has_cosigned[name] = signed.size
        return signature, None

    async def _prove_lists(self, checkpoint: Checkpoint, tiles: Tiles) -> dict[str, str]:
        proofs = {}
        for draw in map(decode_draw, await self._database.ask(store.waiting_lists)):
            index = await self._database.ask(partial(store.locate, entry=list_entry(draw)))
            if index is not None and index < tiles.size:
                hashes = await self._writer.log.files.run(partial(tiles.inclusion, index))
                proofs[draw.draw_id] = write_proof(index, hashes, checkpoint)
        return proofs
