"""Compares a partition's running totals with its rows, and corrects them."""

import asyncio
from collections import Counter

from worker.core.rtp.totals import Total, TotalKey, add_together, count, moved_rounds
from worker.services.history.context import Context
from worker.services.history.mender import Mender
from worker.stores.ledger import money_sums, segments
from worker.stores.ledger import totals as store


async def check_totals(context: Context, partition: int, mender: Mender | None) -> bool:
    """Returns whether the totals differed from the rows. With a `mender` it corrects them."""
    async with context.database.transaction() as tx:
        damaged = await store.damaged_totals(tx, partition)
    if any(damaged):
        if not mender:
            return True
        if damaged.archived:
            await _count_archive_again(context, partition, mender)
        # Before the recount, since a NaN would swallow what live workers add after it.
        async with mender.transaction() as tx:
            await store.zero_damaged_totals(tx, partition)

    async with context.database.transaction("REPEATABLE READ", deadline=False) as tx:
        gaps = await store.miscounts(tx, partition, context.rules.games)
        stretches = await money_sums.wrong_stretches(tx, partition)
    if (gaps or stretches) and mender:
        # Added rather than set, so that what live workers have counted since is kept.
        async with mender.transaction() as tx:
            await store.add_counts(tx, partition, gaps)
            await money_sums.outdate(tx, stretches)
    return any(damaged) or bool(gaps or stretches)


async def _count_archive_again(context: Context, partition: int, mender: Mender) -> None:
    async with context.database.transaction() as tx:
        archive, catalogued = await context.archive.open(tx), await segments.read_segments(tx)
    totals: dict[TotalKey, Total] = {}
    moved: Counter[TotalKey] = Counter()
    for segment in (each for each in catalogued if each.start.partition == partition):
        contents = await asyncio.to_thread(archive.contents, segment.files)
        totals = add_together(totals, count(contents.round_groups(), context.rules.games).totals)
        moved.update(moved_rounds(contents.corrections()))
    async with mender.transaction() as tx:
        await store.zero_archived_totals(tx, partition)
        await segments.freeze_totals(tx, partition, totals, moved)
