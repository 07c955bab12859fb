"""Archived verdicts added up, in the same ways as SQL adds up the ledger's."""

import asyncio
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from functools import cache, partial
from typing import TYPE_CHECKING

from worker.core.draws.record import book_name
from worker.core.events.answers import VOIDED, Adjustment, Reason
from worker.core.games.catalog import Game
from worker.core.rtp.periods import period_start
from worker.core.rtp.tally import Tally
from worker.core.rtp.totals import Counts, TotalKey
from worker.stores.archive.access import Archive
from worker.stores.ledger.figures import ReportKey, ReportSums
from worker.stores.ledger.reconciliation import PeriodKey, PeriodSums, Selection
from worker.stores.ledger.segments import Segment, read_segments
from worker.stores.postgres.database import Transaction

if TYPE_CHECKING:
    from worker.stores.archive.store import Store
    from worker.stores.archive.tables import Contents, Group

_ZONE_MINUTES = 15  # every time zone's hours begin at a multiple of this

PeriodOf = Callable[[datetime], datetime | None]
Corrections = Iterable[tuple["Group", Adjustment]]


async def report_sums(
    archive: Archive,
    tx: Transaction,
    selection: Selection,
    period: str,
    zone: tzinfo,
    edges: Sequence[int],
) -> ReportSums:
    """Gives the archive's part of an RTP report. `tx` must be a snapshot."""
    sums, period_of = ReportSums(), cache(partial(period_start, period, zone=zone))

    def add(contents: "Contents") -> None:
        rounds = contents.select_rounds(selection)
        add_to_report(sums, rounds.groups(_ZONE_MINUTES), rounds.corrections(), period_of, edges)

    await _each_segment(archive, tx, selection, add)
    return sums


async def period_sums(
    archive: Archive, tx: Transaction, selection: Selection, period: str, zone: tzinfo
) -> Tally[PeriodKey]:
    """Gives the archive's part of the totals by period. `tx` must be a snapshot."""
    sums: Tally[PeriodKey] = Tally()
    period_of = cache(partial(period_start, period, zone=zone))
    await _each_segment(
        archive, tx, selection, lambda c: _add_to_periods(sums, c.select(selection), period_of)
    )
    return sums


def segment_sums(
    store: "Store", segment: Segment, selection: Selection, period: str, zone: tzinfo
) -> Tally[PeriodKey]:
    """Gives one segment's part of the totals by period. It blocks."""
    sums: Tally[PeriodKey] = Tally()
    contents = store.contents(segment.files, for_sums=True).select(selection)
    _add_to_periods(sums, contents, cache(partial(period_start, period, zone=zone)))
    return sums


async def _each_segment(
    archive: Archive, tx: Transaction, selection: Selection, add: Callable[["Contents"], None]
) -> None:
    if segments := await read_segments(tx, selection.since, selection.until):
        store = await archive.open(tx)
        for segment in segments:
            read = partial(store.contents, segment.files, for_sums=True)
            await asyncio.to_thread(add, await asyncio.to_thread(read))


def add_to_report(
    sums: ReportSums,
    groups: Iterable["Group"],
    corrections: Corrections,
    period_of: PeriodOf,
    edges: Sequence[int] = (),
) -> None:
    def key(group: "Group", stake_mod_100: int) -> ReportKey:
        game = book_name(group.game, is_keno=group.spots > 0) if group.is_ticket else group.game
        book, band = (game, group.wallet_id, group.currency), bisect_right(edges, _stake(group))
        return ReportKey(period_of(group.at), *book, band, group.spots, stake_mod_100)

    for group in (group for group in groups if group.reason is None):
        rounds, stake = group.verdicts, _stake(group)
        paid, squares = rounds * group.payout_minor, rounds * stake**2
        sums.add(key(group, stake % 100), (rounds, rounds * stake, paid, 0, squares, 0, 0))
    for group, adjustment in corrections:
        amount = int(adjustment.amount_minor)
        adjusted, voids, voided = (0, 1, amount) if adjustment.reason == VOIDED else (amount, 0, 0)
        sums.add(key(group, 0), (0, 0, 0, adjusted, 0, voids, voided))


def _add_to_periods(sums: Tally[PeriodKey], contents: "Contents", period_of: PeriodOf) -> None:
    for group in contents.groups(_ZONE_MINUTES):
        key = PeriodKey(period_of(group.at), group.wallet_id, group.currency, group.funding)
        count, staked = group.verdicts, group.verdicts * _stake(group)
        if group.reason is None:
            sums.add(key, PeriodSums(count, staked, count * group.payout_minor))
        elif Reason(group.reason).refunds:
            unknown = count if group.stake_minor is None else 0
            sums.add(key, PeriodSums(refunds=count, refunded=staked, refunds_without_stake=unknown))
    for a in contents.all_adjustments():
        key = PeriodKey(period_of(a.adjusted_at), a.wallet_id, a.currency, a.funding or "cash")
        amount, voids = int(a.amount_minor), int(a.reason == VOIDED)
        sums.add(
            key, PeriodSums(adjustments=1, adjusted=amount, voids=voids, voided=voids * amount)
        )


def count(groups: Iterable["Group"], corrections: Corrections, games: Mapping[str, Game]) -> Counts:
    """Adds up verdicts and corrections as the ledger's running totals do."""
    counts = Counts()
    for group in groups:
        rounds, stake = group.verdicts, _stake(group)
        if group.reason is not None:
            counts.rejections[group.reason] += rounds
        elif not group.is_ticket:
            amounts = rounds * stake, rounds * group.payout_minor
            counts.add_rounds(games, _total_key(group), stake % 100, rounds, *amounts)
    for group, adjustment in counted(corrections):
        counts.totals[_total_key(group)].add(0, 0, int(adjustment.amount_minor), 0)
    return counts


def counted(corrections: Corrections) -> Corrections:
    """Keeps the corrections that change solo play's RTP: not voids, and not those of tickets."""
    return [(g, a) for g, a in corrections if a.reason != VOIDED and not g.is_ticket]


def moved_rounds(corrections: Corrections) -> Counter[TotalKey]:
    """Counts the rounds that corrections moved to another number of lines or hits.

    A round is subtracted from its first total, and added to that of its last correction.
    """
    last = {a.source: (group, a) for group, a in counted(corrections)}
    moved: Counter[TotalKey] = Counter()
    for group, adjustment in last.values():
        key = _total_key(group)
        moved[key] -= 1
        moved[key._replace(outcome_count=adjustment.outcome.count)] += 1
    return moved


def _total_key(group: "Group") -> TotalKey:
    return TotalKey(group.wallet_id, group.game, group.currency, group.spots, group.outcome_count)


def _stake(group: "Group") -> int:
    return group.stake_minor or 0
