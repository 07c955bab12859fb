"""Recording verdicts, and reading them back."""

from collections import Counter
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from typing import Any

from asyncpg import Record

from worker.core.errors import HoldError, HoldReason, UnavailableError
from worker.core.events.answers import Payout, Rejection, Source, Verdict
from worker.core.events.bet import BetKey
from worker.core.events.grouping import by_partition, solo_payouts
from worker.core.games.catalog import Game
from worker.core.rtp.totals import add_up
from worker.stores.ledger import rows
from worker.stores.ledger.totals import add_rejections, add_totals
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)
PAGE = 500


class DamagedRowError(HoldError):
    def __init__(self, row: Record) -> None:
        super().__init__(
            HoldReason.ROW_DAMAGED,
            f"the ledger's row for offset {row['source_offset']} of partition "
            f"{row['source_partition']} cannot be read; run `fairsettle replay`",
        )


async def rival_verdicts(tx: Transaction, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Finds the rows that a unique index would not let these verdicts stand beside."""
    if not (keys := {(v.wallet_id, v.bet_id) for v in verdicts if v.wallet_id and v.bet_id}):
        return []
    payouts = [verdict for verdict in verdicts if isinstance(verdict, Payout)]
    commitments = [bytes.fromhex(payout.server_seed_hash) for payout in payouts]
    found = await tx.fetch(_SQL["played"], commitments, [payout.nonce for payout in payouts])
    found += await tx.fetch(_SQL["conflicts"], [bytes.fromhex(v.event_id) for v in verdicts])
    return [*await first_verdicts(tx, keys), *map(read_verdict, found)]


async def highest_nonces(tx: Transaction, commitments: Collection[str]) -> dict[str, int]:
    """The highest settled nonce of each of these seeds that has one."""
    wanted = list(map(bytes.fromhex, commitments))
    found = await tx.fetch(_SQL["highest_nonces"], wanted) if wanted else []
    return {commitment.hex(): nonce for commitment, nonce in found if nonce is not None}


async def record(tx: Transaction, verdicts: Sequence[Verdict], games: Mapping[str, Game]) -> None:
    """Stores the verdicts and their lines, and adds them to their partitions' totals.

    A ticket's payout is left out of the totals, which cover only independent rounds. It is counted
    with its draw.
    """
    for table, columns, data in rows.copy_data(verdicts):
        source: Any = memoryview(data)  # plain bytes would be taken for a file's name
        await tx.copy_to_table(table, columns=columns, source=source)
    payouts = by_partition(solo_payouts(verdicts))
    await add_totals(tx, {partition: add_up(paid, games) for partition, paid in payouts.items()})
    refusals = ((v.source.partition, v.reason.value) for v in verdicts if isinstance(v, Rejection))
    await add_rejections(tx, Counter(refusals))


async def first_verdicts(tx: Transaction, keys: Collection[BetKey]) -> list[Verdict]:
    wallets, bets = [wallet for wallet, _ in keys], [bet for _, bet in keys]
    return list(map(read_verdict, await tx.fetch(_SQL["first_verdicts"], wallets, bets)))


async def verdicts_of_ids(
    tx: Transaction, bet_ids: Collection[str], wallet_id: str | None
) -> list[Verdict]:
    """The first verdict on each id, in one wallet or in all."""
    return list(map(read_verdict, await tx.fetch(_SQL["of_ids"], list(bet_ids), wallet_id)))


async def verdict_pages(
    tx: Transaction, partition: int, epoch: int, start: int, end: int
) -> AsyncIterator[list[Verdict]]:
    """Reads verdicts in pages, each small in memory and well inside any statement_timeout."""
    while start < end:
        page = await tx.fetch(_SQL["between"], partition, epoch, start, end, PAGE)
        yield list(map(read_verdict, page))
        start = page[-1]["source_offset"] + 1 if len(page) == PAGE else end


async def verdicts_between(
    tx: Transaction, partition: int, epoch: int, start: int, end: int
) -> list[Verdict]:
    return [v async for page in verdict_pages(tx, partition, epoch, start, end) for v in page]


async def verdicts_from(tx: Transaction, sources: Sequence[Source]) -> list[Verdict]:
    """Reads the verdicts of these messages, in the order given. Each must have a row."""
    places = [(source.partition, source.epoch, source.offset) for source in sources]
    found = await tx.fetch(_SQL["from"], *zip(*places, strict=True))
    if len(found) != len(sources):
        raise UnavailableError("a verdict's row has gone while it was being read; try again")
    return list(map(read_verdict, found))


async def last_stray_offsets(tx: Transaction, ends: Mapping[int, int]) -> dict[int, int | None]:
    """Finds each partition's last stray row: one from `recorded` up to the end given.

    No worker can have written such a row, since it would have moved `recorded` too.
    """
    found = await tx.fetch(_SQL["last_strays"], list(ends), list(ends.values())) if ends else []
    return {row[0]: row[1] for row in found}


async def nonce_is_answered(tx: Transaction, wallet_id: str, commitment: str, nonce: int) -> bool:
    return bool(
        await tx.fetchval(_SQL["nonce_is_answered"], bytes.fromhex(commitment), nonce, wallet_id)
    )


def read_verdict(row: Record) -> Verdict:
    try:
        return rows.verdict_from_row(row)
    except ValueError:
        raise DamagedRowError(row) from None
