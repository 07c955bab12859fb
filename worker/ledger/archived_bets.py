"""What the ledger remembers of archived bets, so that none is answered a second time.

The unique indexes of `verdicts` no longer see such a bet, and settlement never reads the archive.
A message that is sent again is recognised in one of these ways:

- A rejected bet is known by its id and fingerprint, which are kept for every archived rejection.
- A settled bet is known by its nonce, which is kept for its seed. But a *new* bet on that nonce is
  owed a refund, so a hash of the bet id, kept under the player, tells the two apart.
- A cancel or a ticket names no nonce, so it is always looked for among its player's ids.

These tables are written in the transaction that deletes the rows. So a batch that consults them
after `verdicts` finds each earlier verdict in one or the other.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from worker.events.answers import Rejection
from worker.events.bet import Bet, FlawedBet, Malformed, Reading, Ticket
from worker.events.erasure import pseudonym
from worker.events.identity import CANCEL_FINGERPRINT, conflict_id, fingerprint
from worker.fair.hashing import sha256_hex
from worker.ledger.database import Transaction
from worker.ledger.queries import load_queries
from worker.ledger.segments import Segment, read_manifest
from worker.settlement.facts import Facts

_SQL = load_queries("archived_bets")
_OTHER_CONTENT = "archived"  # stands for a fingerprint that the ledger no longer has
NOBODY = 0


class Index(NamedTuple):
    """What is remembered of one segment."""

    players: list[int]
    """A `player_hash` for each verdict."""
    bet_ids: list[int | None]
    """An `id_hash` for each verdict that names a bet."""
    runs: list[tuple[str, int, int]]
    """Each run of consecutive settled nonces: its commitment, first nonce and last nonce."""
    rejections: list[Rejection]
    """The rejections that name a bet."""


def id_hash(bet_id: str) -> int:
    return int(sha256_hex(bet_id)[:16], 16) - 2**63


def player_hash(wallet_id: str | None, player_id: str | None) -> int:
    """Hashes a player's pseudonym, so that the hash is the same before and after an erasure."""
    if wallet_id is None or player_id is None:
        return NOBODY
    return id_hash(pseudonym(wallet_id, player_id))


async def remember(tx: Transaction, segment_id: int, index: Index) -> None:
    await tx.execute(_SQL["add_ids"], segment_id, index.players, index.bet_ids)
    if runs := [(bytes.fromhex(commitment), *ends) for commitment, *ends in index.runs]:
        await tx.execute(_SQL["add_nonces"], *zip(*runs, strict=True))
    rejections = [
        (r.bet_id, r.wallet_id, r.fingerprint, r.refund, _binary(r.server_seed_hash), r.nonce)
        for r in index.rejections
    ]
    if rejections:
        await tx.execute(_SQL["add_rejections"], *zip(*rejections, strict=True))


async def recall(tx: Transaction, readings: Sequence[Reading], facts: Facts) -> bool:
    """Adds to `facts` what the archived verdicts say of these messages. True if it found any."""
    if not await tx.fetchval(_SQL["any"]):
        return False
    bets = [reading for reading in readings if not isinstance(reading, Malformed)]
    rejected = await _recall_rejected(tx, bets, facts)
    return await _recall_settled(tx, bets, facts) or rejected


async def _recall_rejected(tx: Transaction, bets: list[Bet | FlawedBet], facts: Facts) -> bool:
    rows = await tx.fetch(_SQL["rejections"], [bet.bet_id for bet in bets])
    refunded = {
        (wallet_id, bet_id): content for wallet_id, bet_id, content, refund in rows if refund
    }
    rejected, ids = {tuple(row[:3]) for row in rows}, {row[1] for row in rows}
    found = False
    for bet in (bet for bet in bets if bet.bet_id in ids):
        key = bet.wallet_id, bet.bet_id
        if key in refunded:
            facts.answered.setdefault(key, refunded[key])
            found = True
        if (*key, fingerprint(bet)) in rejected:
            _note_repeat(bet, facts)
            found = True
    return found


async def _recall_settled(tx: Transaction, bets: list[Bet | FlawedBet], facts: Facts) -> bool:
    turns = [bet for bet in bets if bet.server_seed_hash and bet.nonce is not None]
    wanted = [_binary(bet.server_seed_hash) for bet in turns], [bet.nonce for bet in turns]
    played = {(row[0].hex(), row[1]) for row in await tx.fetch(_SQL["played"], *wanted)}
    facts.played |= played
    suspects = [
        (bet, (player_hash(bet.wallet_id, bet.player_id), id_hash(bet.bet_id)))
        for bet in bets
        if (played and (bet.server_seed_hash, bet.nonce) in played) or _has_no_nonce(bet)
    ]
    if not suspects:
        return False
    hashes = zip(*(hashes for _, hashes in suspects), strict=True)
    known = set(map(tuple, await tx.fetch(_SQL["of_players"], *hashes)))
    for bet in (bet for bet, hashes in suspects if hashes in known):
        _note_repeat(bet, facts)
    return bool(played or known)


def _note_repeat(bet: Bet | FlawedBet, facts: Facts) -> None:
    """Marks the id as answered, and this content as needing no `bet_id_conflict`."""
    facts.answered.setdefault((bet.wallet_id, bet.bet_id), _OTHER_CONTENT)
    facts.conflicts.add(conflict_id(bet))


def _has_no_nonce(bet: Bet | FlawedBet) -> bool:
    return isinstance(bet, FlawedBet) and (
        isinstance(bet, Ticket) or bet.fingerprint == CANCEL_FINGERPRINT
    )


def _binary(commitment: str | None) -> bytes | None:
    return None if commitment is None else bytes.fromhex(commitment)


async def segments_of_id(tx: Transaction, bet_id: str) -> list[Segment]:
    """Finds the segments that may have a verdict on this id, in any wallet, the newest first."""
    return [read_manifest(r[0]) for r in await tx.fetch(_SQL["segments_of_id"], id_hash(bet_id))]


async def segments_of_players(
    tx: Transaction, players: Collection[int], since: datetime, until: datetime
) -> list[Segment]:
    rows = await tx.fetch(_SQL["segments_of_players"], list(players), since, until)
    return [read_manifest(row[0]) for row in rows]
