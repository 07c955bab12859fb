"""Asks witnesses to cosign a checkpoint, by c2sp.org/tlog-witness."""

import asyncio
import re
from collections.abc import Awaitable, Callable

import aiohttp

from worker.core.errors import UnavailableError
from worker.core.transparency.notes import NUMBER, Checkpoint, Signature
from worker.core.transparency.proofs import witness_request
from worker.core.transparency.tree import UnprovenError
from worker.settings.transparency import Witness

TIMEOUT_SECONDS = 2
_MOST_BYTES = 64 * 1024
_ADVICE = {
    403: "it does not know our key; send its operator `fairsettle transparency key`",
    404: "it does not know this log; check its address, and ask its operator to add the log",
}

Consistency = Callable[[int], Awaitable[list[bytes]]]
"""Proves that the checkpoint's tree grew from the one of this size."""


class OtherHistoryError(Exception):
    """The witness has cosigned a checkpoint of this log that the new one does not extend."""


class WitnessClient:
    def __init__(self, session: aiohttp.ClientSession, witness: Witness) -> None:
        self.key = witness.key
        self._session = session
        self._url = f"{witness.url}/add-checkpoint"
        self._size = 0
        """Of the last checkpoint that it cosigned, as far as we know."""

    async def cosign(self, checkpoint: Checkpoint, consistency: Consistency) -> Signature:
        for _ in range(2):  # the first reply may only say which size it has
            old_size = self._size if self._size <= checkpoint.size else 0
            request = witness_request(old_size, await consistency(old_size), checkpoint)
            status, text = await self._post(request)
            if status == 200:
                self._size = checkpoint.size
                return self._signature_in(text, checkpoint)
            has_size = status == 409 and re.fullmatch(NUMBER, text.strip())
            self._size = int(text) if has_size else old_size
            if status == 422 or (status == 409 and self._size == old_size == checkpoint.size):
                raise OtherHistoryError("has cosigned another history of this log")
            if self._size > checkpoint.size:
                raise OtherHistoryError(f"has cosigned {self._size:,} entries of this log")
            if not has_size:
                break
        raise self._failure(_ADVICE.get(status, f"it answered with status {status}"))

    async def _post(self, body: str) -> tuple[int, str]:
        try:
            async with (
                asyncio.timeout(TIMEOUT_SECONDS),
                self._session.post(self._url, data=body.encode(), allow_redirects=False) as reply,
            ):
                data = b""
                while len(data) < _MOST_BYTES and (more := await reply.content.read(_MOST_BYTES)):
                    data += more
                return reply.status, data.decode(errors="replace")
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._failure(str(error) or "no answer in time") from None

    def _signature_in(self, text: str, checkpoint: Checkpoint) -> Signature:
        try:
            own = [each for each in Signature.read_all(text) if each.is_by(self.key)][:1]
            if checkpoint.with_signatures(own).cosigned_at(self.key) is not None:
                return own[0]
        except UnprovenError as error:
            raise self._failure(str(error)) from None
        raise self._failure("it signs with another key than the one in FAIRSETTLE_WITNESSES")

    def _failure(self, cause: str) -> UnavailableError:
        return UnavailableError(f"the witness {self.key.name} has not cosigned: {cause}")
