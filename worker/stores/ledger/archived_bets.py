"""What the ledger remembers of bets that have no row, so that none is answered a second time.

The unique indexes of `verdicts` no longer see an archived bet, and settlement never reads the
archive. So the ledger keeps each seed's archived nonces, and an *entry* for the event id of each
archived verdict. A bet whose verdict was lost for good has the same, with no segment.

These are written in the transaction that deletes the rows. So a batch that consults them after
`verdicts` finds each earlier verdict in one or the other.

An id's first 20 bits choose a bucket, and its entry has the last 64. With a billion entries, a new
id is mistaken for a used one once in 10^16 bets.
"""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from worker.core.errors import HoldError, HoldReason
from worker.core.events.answers import Acceptance, Payout, Verdict
from worker.core.events.bet import Bet, BetKey, Malformed, Reading
from worker.core.events.erasure import pseudonym
from worker.core.events.identity import (
    CANCEL_FINGERPRINT,
    ERASED_FINGERPRINT,
    verdict_id,
)
from worker.core.fair.hashing import sha256_hex
from worker.stores.ledger.segments import Segment, read_manifest
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
_ENTRY = struct.Struct(">8s4sBI")  # the id's end, the fingerprint's start, flags, the segment
_ON_CONTRACT_2, _FITS_ANY_CONTENT = 1, 2
NOBODY = 0
NO_SEGMENT = 0


class Used(NamedTuple):
    """What is kept of a verdict: enough to tell a repeat from a conflict."""

    event_id: str
    fingerprint: str
    """Read back, it has only its first digits."""
    on_contract_2: bool
    segment_id: int = NO_SEGMENT


Run = tuple[str, int, int]
"""Consecutive nonces of a seed: its commitment, the first nonce and the last."""


class Index(NamedTuple):
    """What is remembered of one segment."""

    ids: list[Used]
    players: set[int]
    """The `player_hash` of each verdict."""
    played: list[Run]
    refused: list[tuple[str, int, str]]
    """The commitment, nonce and wallet of each rejection that has them."""


def player_hash(wallet_id: str | None, player_id: str | None) -> int:
    if wallet_id is None or player_id is None:
        return NOBODY
    return int(sha256_hex(pseudonym(wallet_id, player_id))[:16], 16) - 2**63


async def forget_players(tx: Transaction, segment_id: int) -> None:
    """Forgets whom an earlier revision of the segment named."""
    await tx.execute(_SQL["remove_players"], segment_id)


async def remember(tx: Transaction, segment_id: int, index: Index) -> None:
    """Stores a segment's index or a part of it, over any entries that it had for those ids."""
    await _add_ids(tx, index.ids, segment_id)
    await add_nonces(tx, index.played)
    await tx.execute(_SQL["add_players"], segment_id, index.players)
    if index.refused:
        await tx.execute(_SQL["add_refusals"], *zip(*index.refused, strict=True))
    await tx.execute(_SQL["note_indexed"], segment_id)


async def remember_lost(tx: Transaction, readings: Sequence[Reading]) -> None:
    """Uses up the ids and nonces of messages that were answered, though nobody knows how."""
    ids = {verdict_id(r.wallet_id, r.bet_id) for r in readings if not isinstance(r, Malformed)}
    ids -= await find_once_lost(tx, list(ids))
    await _add_ids(tx, [Used(each, ERASED_FINGERPRINT, False) for each in ids], NO_SEGMENT)
    bets = [reading for reading in readings if isinstance(reading, Bet)]
    await add_nonces(tx, [(bet.server_seed_hash, bet.nonce, bet.nonce) for bet in bets])


async def any_is_used(tx: Transaction, answers: Sequence[Verdict | Acceptance]) -> bool:
    """Whether an answer takes an id or a nonce that is used, as a unique index would say."""
    if not await has_any(tx):
        return False
    ids = [
        verdict_id(a.wallet_id, a.bet_id) if isinstance(a, Acceptance) else a.event_id
        for a in answers
    ]
    payouts = [a for a in answers if isinstance(a, Payout) and not a.draw_id]  # a ticket has its id
    return bool(await find_used(tx, ids) or await played(tx, payouts))


async def has_any(tx: Transaction) -> bool:
    """Whether any id is remembered. Raises a hold if some that should be are not."""
    ((found, is_incomplete),) = await tx.fetch(_SQL["any"])
    if is_incomplete:
        raise HoldError(
            HoldReason.ARCHIVE_UNINDEXED,
            "the ledger does not yet have the ids of bets that an earlier release archived; run "
            "`fairsettle migrate` where it can read the archive",
        )
    return bool(found)


async def find_used(tx: Transaction, event_ids: Sequence[str]) -> dict[str, Used]:
    """Finds these ids' entries. Of several for one id, the latest segment's counts."""
    found: dict[str, Used] = {}
    for used in await _entries_of(tx, event_ids):
        if used.event_id not in found or used.segment_id > found[used.event_id].segment_id:
            found[used.event_id] = used
    return found


async def find_once_lost(tx: Transaction, event_ids: Sequence[str]) -> set[str]:
    """Finds the ids that have been given up as lost, even if their verdicts are back."""
    entries = await _entries_of(tx, event_ids)
    return {used.event_id for used in entries if used.segment_id == NO_SEGMENT}


async def _entries_of(tx: Transaction, event_ids: Sequence[str]) -> list[Used]:
    found = []
    for event_id, entries in await tx.fetch(_SQL["find"], event_ids):
        at = -1
        while (at := entries.find(_key(event_id), at + 1)) >= 0:
            _, content, flags, segment_id = _ENTRY.unpack_from(entries, at)
            text = ERASED_FINGERPRINT if flags & _FITS_ANY_CONTENT else content.hex()
            found.append(Used(event_id, text, bool(flags & _ON_CONTRACT_2), segment_id))
    return found


async def find_ids(tx: Transaction, keys: Collection[BetKey]) -> dict[BetKey, Used]:
    """Finds which of these ids have a verdict that is archived or lost."""
    if not (keys and await has_any(tx)):
        return {}
    ids = {verdict_id(*key): key for key in keys}
    return {ids[event_id]: used for event_id, used in (await find_used(tx, list(ids))).items()}


async def segment_of(tx: Transaction, key: BetKey) -> Segment | None:
    """Finds the segment that has the bet's verdict, if it is archived."""
    used = (await find_ids(tx, [key])).get(key)
    manifest = used and await tx.fetchval(_SQL["manifest"], used.segment_id)
    return read_manifest(manifest) if manifest else None


async def wallets(tx: Transaction) -> list[str]:
    """The wallets that have archived solo play."""
    return [row[0] for row in await tx.fetch(_SQL["wallets"])]


async def segments_of_players(
    tx: Transaction, players: Collection[int], since: datetime, until: datetime
) -> list[Segment]:
    await has_any(tx)  # or an incomplete index would pass for a player with no bets
    rows = await tx.fetch(_SQL["segments_of_players"], list(players), since, until)
    return [read_manifest(row[0]) for row in rows]


async def _add_ids(tx: Transaction, ids: Sequence[Used], segment_id: int) -> None:
    """Adds the entries, and overwrites any that this segment already has for those ids."""
    entries = {used.event_id: _entry(used, segment_id) for used in ids}
    for event_id, known in (await find_used(tx, list(entries))).items():
        if known.segment_id == segment_id:
            old, new = _entry(known, segment_id), entries.pop(event_id)
            if old != new:
                await tx.execute(_SQL["overwrite"], _bucket(event_id), old, new)
    buckets: defaultdict[int, bytes] = defaultdict(bytes)
    for event_id, entry in sorted(entries.items()):
        buckets[_bucket(event_id)] += entry
    await tx.execute(_SQL["add_ids"], list(buckets), list(buckets.values()))


async def add_nonces(tx: Transaction, runs: Sequence[Run]) -> None:
    if runs:
        await tx.execute(_SQL["add_nonces"], *zip(*runs, strict=True))


async def played(tx: Transaction, rounds: Iterable[Bet | Payout]) -> set[tuple[str, int]]:
    """The rounds' commitments and nonces that are remembered as settled."""
    wanted = [(each.server_seed_hash, each.nonce) for each in rounds]
    rows = await tx.fetch(_SQL["played"], *zip(*wanted, strict=True)) if wanted else []
    return {(commitment, nonce) for commitment, nonce in rows}


def _entry(used: Used, segment_id: int) -> bytes:
    fits_any = used.fingerprint in (CANCEL_FINGERPRINT, ERASED_FINGERPRINT)
    content = b"" if fits_any else bytes.fromhex(used.fingerprint[:8])
    flags = _ON_CONTRACT_2 * used.on_contract_2 + _FITS_ANY_CONTENT * fits_any
    return _ENTRY.pack(_key(used.event_id), content, flags, segment_id)


def _bucket(event_id: str) -> int:
    return int(event_id[:5], 16)


def _key(event_id: str) -> bytes:
    return bytes.fromhex(event_id[-16:])
