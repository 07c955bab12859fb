"""Reads a message as it was read when it got its verdict.

Today's reader understands messages that release 0.1.0 refused or misread. A verdict is final, so
such a verdict is checked against the old reading, and nothing is paid for the difference. In
the same way, a binary message that was refused unread is not read now, although its schema may
since have been kept.
"""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from worker.core.events.answers import Payout, Reason, Verdict
from worker.core.events.bet import Bet, Malformed, PayOrder, Reading
from worker.core.events.binary import Binary
from worker.core.events.decode import read_bet
from worker.core.events.framing import Frame, frame_of
from worker.core.events.identity import fingerprint
from worker.core.events.lenient import read_as_released
from worker.services.writer_schemas import WriterSchemas

K = TypeVar("K")


async def open_frames(
    schemas: WriterSchemas, frames: Mapping[K, Frame], *, keep: bool = False
) -> dict[K, Binary]:
    """Gives each frame its reader. Pass `keep` if a verdict is to depend on them."""
    ids = (frame.schema_id for frame in frames.values())
    readers = {schema_id: reader async for schema_id, reader in schemas.find(ids)}
    if keep:
        await schemas.keep(readers)
    return {key: Binary(frame, readers[frame.schema_id]) for key, frame in frames.items()}


async def read_all_as_decided(
    schemas: WriterSchemas, messages: Iterable[tuple[K, bytes, bytes | None, Verdict | None]]
) -> dict[K, Reading]:
    """Each of `messages` is a key, the message, its schema header and its verdict."""
    readings, frames = {}, {}
    for key, message, header, verdict in messages:
        if (frame := frame_of(message, header)) and not _was_unread(message, verdict):
            frames[key] = frame
        else:
            readings[key] = read_as_decided(message, verdict)
    binaries = await open_frames(schemas, frames)
    return readings | {key: read_bet(None, binary) for key, binary in binaries.items()}


def _was_unread(message: bytes, verdict: Verdict | None) -> bool:
    """Whether a binary message's verdict can be checked with no schema, as an older release's."""
    if verdict is None or isinstance(verdict, Payout):
        return False
    return verdict.reason is Reason.MALFORMED or _explains(read_bet(message), verdict)


def read_as_decided(message: bytes | None, verdict: Verdict | None) -> Reading:
    reading = read_bet(message)
    if verdict is None or isinstance(reading, PayOrder) or _explains(reading, verdict):
        return reading
    released = read_as_released(message)
    return released if _explains(released, verdict) else reading


def _explains(reading: Reading, verdict: Verdict) -> bool:
    """Whether the verdict agrees with the reading wherever the two readers can disagree."""
    if isinstance(verdict, Payout):
        return (
            isinstance(reading, Bet)
            and reading.wallet_id == verdict.wallet_id
            and reading.game == verdict.game
            and reading.placed_at == verdict.placed_at
            and reading.picks == verdict.picks
            and reading.funding == verdict.funding
        )
    if isinstance(reading, Malformed):
        return verdict.reason is Reason.MALFORMED
    return reading.wallet_id == verdict.wallet_id and fingerprint(reading) == verdict.fingerprint
