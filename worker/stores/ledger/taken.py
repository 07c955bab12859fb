"""Which ids and nonces are taken, wherever their bets are.

A bet may wait in `tickets`, have a row in `verdicts`, or be remembered in `archived_bets`. It only
ever moves in that order, and is in the next place before it leaves the last. So a search in that
order finds it, even while it moves.

What needs a whole verdict, or a whole draw at once, builds on the same two searches as
`find_taken`: `verdict_of_wanted` in `terms.sql`, and then `archived_bets.find_ids`.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

from asyncpg import Record

from worker.core.events.answers import Source
from worker.core.events.bet import Bet, BetKey, Wager
from worker.core.events.identity import (
    ERASED_FINGERPRINT,
    conflict_id,
    fingerprint_content,
    verdict_id,
)
from worker.core.settlement.facts import (
    Facts,
    Received,
    all_readings,
    contested_seeds,
    keys_of,
    naming_readings,
)
from worker.stores.ledger import archived_bets
from worker.stores.ledger.verdicts import highest_nonces
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)


class Where(Enum):
    WAITING = auto()
    """A ticket that has no verdict yet."""
    LEDGER = auto()
    ARCHIVE = auto()
    LOST = auto()
    """It had a verdict, whose loss an operator has acknowledged."""


class Taken(NamedTuple):
    """What has an id: enough to tell a repeat from a conflict, and to find the rest."""

    where: Where
    fingerprint: str
    on_contract_2: bool


async def find_taken(
    tx: Transaction, keys: Collection[BetKey], ignoring: Collection[Source] = ()
) -> dict[BetKey, Taken]:
    """Says of each id that is taken where its verdict is, or that it waits for one.

    The rows at the sources in `ignoring` do not count.
    """
    if not keys:
        return {}
    columns = list(zip(*keys, strict=True))
    found = {
        (wallet_id, bet_id): Taken(Where.WAITING, content, True)
        for wallet_id, bet_id, content in await tx.fetch(_SQL["waiting"], *columns)
    }
    in_ledger = {
        (row["wallet_id"], row["bet_id"]): Taken(Where.LEDGER, _content(row), bool(row["funding"]))
        for row in _except(await tx.fetch(_SQL["verdicts"], *columns), ignoring)
    }
    for key, used in (await archived_bets.find_ids(tx, set(keys) - in_ledger.keys())).items():
        where = Where.LOST if used.segment_id == archived_bets.NO_SEGMENT else Where.ARCHIVE
        found[key] = Taken(where, used.fingerprint, used.on_contract_2)
    return found | in_ledger


async def may_be_taken(tx: Transaction, keys: Sequence[BetKey]) -> list[bool]:
    """Says in one round trip which ids are worth a `find_taken`. No verdict may rest on it."""
    ids = [verdict_id(*key) for key in keys]
    return [row[0] for row in await tx.fetch(_SQL["may_be_taken"], *zip(*keys, strict=True), ids)]


async def is_archived(tx: Transaction, wallet_id: str | None, bet_id: str) -> bool:
    """Whether the bet is archived, in one wallet or in any that has archived solo play."""
    wallets = [wallet_id] if wallet_id else await archived_bets.wallets(tx)
    found = await find_taken(tx, [(each, bet_id) for each in wallets])
    return any(each.where is Where.ARCHIVE for each in found.values())


async def load_facts(
    tx: Transaction,
    doubted: Sequence[Received],
    bets: Sequence[Bet],
    facts: Facts,
    *,
    ignoring: Collection[Source] = (),
) -> dict[BetKey, Taken]:
    """Adds to `facts` what the ledger knows of a batch. Returns the ids that it found taken.

    `bets` are the batch's solo bets. Recording a repeat fails, so ids and nonces need be looked up
    only for the `doubted` messages.
    """
    taken: dict[BetKey, Taken] = {}
    if doubted:
        named = (each for item in doubted for each in naming_readings(item))
        taken = await find_taken(tx, keys_of(named), ignoring)
        facts.answered = {key: each.fingerprint for key, each in taken.items()} | facts.answered
        facts.on_contract_2 |= {key for key, each in taken.items() if each.on_contract_2}
        facts.conflicts |= await _conflicts(tx, _contested(doubted, facts), ignoring)
        facts.played |= await _played(tx, _with_free_ids(doubted, facts), ignoring)
    facts.learn_nonces(await highest_nonces(tx, contested_seeds(bets, facts.played)))
    return taken


def _with_free_ids(batch: Sequence[Received], facts: Facts) -> list[Bet]:
    """The bets whose nonce matters. Any other is a repeat or a conflict, whatever its nonce."""
    bets = (item.reading for item in batch if isinstance(item.reading, Bet))
    return [bet for bet in bets if (bet.wallet_id, bet.bet_id) not in facts.answered]


def _contested(batch: Sequence[Received], facts: Facts) -> list[Wager]:
    """The readings that may be conflicts: their id is taken, or is in two of the messages."""
    named = [
        ((each.wallet_id, each.bet_id), item)
        for item in batch
        for each in naming_readings(item)
        if isinstance(each, Wager)
    ]
    counts = Counter(key for key, _ in named)
    contested = [item for key, item in named if counts[key] > 1 or key in facts.answered]
    return [each for each in all_readings(contested) if isinstance(each, Wager)]


async def _conflicts(
    tx: Transaction, wagers: Sequence[Wager], ignoring: Collection[Source]
) -> set[str]:
    """The event ids of the conflicts that these messages have already been answered with."""
    if not (ids := list({conflict_id(each) for each in wagers})):
        return set()
    rows = await tx.fetch(_SQL["conflicts"], list(map(bytes.fromhex, ids)))
    found = {row["event_id"] for row in _except(rows, ignoring)}
    return found | (await archived_bets.find_used(tx, ids)).keys()


async def _played(
    tx: Transaction, bets: Sequence[Bet], ignoring: Collection[Source]
) -> set[tuple[str, int]]:
    if not (wanted := {(bet.server_seed_hash, bet.nonce) for bet in bets}):
        return set()
    rows = await tx.fetch(_SQL["played"], *zip(*wanted, strict=True))
    found = {(row["commitment"], row["nonce"]) for row in _except(rows, ignoring)}
    return (
        found | await archived_bets.played(tx, bets) if await archived_bets.has_any(tx) else found
    )


def _except(rows: list[Record], sources: Collection[Source]) -> list[Record]:
    if not sources:
        return rows
    return [
        row
        for row in rows
        if Source(row["source_partition"], row["source_offset"], row["source_epoch"]) not in sources
    ]


def _content(row: Record) -> str:
    if row["reason"] is None and row["client_seed"]:
        return fingerprint_content({**row, "picks": tuple(row["picks"] or ())})
    return row["fingerprint"] or ERASED_FINGERPRINT
