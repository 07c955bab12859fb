"""The reports, whose groups come from the archive's files and from the ledger's rows."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from datetime import tzinfo
from fractions import Fraction
from typing import TYPE_CHECKING

from worker.core.draws.accounts import Account, Key, accounts, add_to_accounts, extras_of
from worker.core.draws.record import Draw
from worker.core.errors import FairsettleError
from worker.core.games.catalog import Game
from worker.core.games.hall import Hall
from worker.core.rtp.periods import split_by
from worker.core.rtp.report import ReportLine, ReportSums, add_to_report, report_lines
from worker.core.rtp.revenue import PeriodKey, PeriodTotals, add_to_periods, period_totals
from worker.core.rtp.tally import Tally
from worker.stores.archive.access import Archive
from worker.stores.ledger import draws
from worker.stores.ledger.reconciliation import Selection, money_groups, round_groups, ticket_groups
from worker.stores.ledger.segments import Segment, read_segments
from worker.stores.postgres.database import Transaction

if TYPE_CHECKING:
    from worker.stores.archive.store import Store
    from worker.stores.archive.tables import Contents

_DRAWS_AT_ONCE = 1000


async def rtp_report(
    archive: Archive,
    tx: Transaction,
    games: Mapping[str, Game],
    selection: Selection,
    period: str,
    zone: tzinfo,
    edges: Sequence[int],
) -> list[ReportLine]:
    """Builds the regulator's report, however far the monitor has read. `tx` must be a snapshot."""
    sums, split = ReportSums(), split_by(period, zone, edges)

    def add(contents: "Contents") -> None:
        add_to_report(sums, contents.select_rounds(selection).round_groups(split))

    await _each_segment(archive, tx, selection, add)
    add_to_report(sums, await round_groups(tx, selection, period, str(zone), edges))
    return report_lines(sums, games, await _draw_returns(tx, {key.draw_id for key in sums}))


async def _draw_returns(tx: Transaction, draw_ids: set[str]) -> dict[str, Fraction]:
    """Gives what `report_lines` needs. Every card in a hall has an equal claim on its prizes."""
    returns = {}
    async for draw in _find_draws(tx, draw_ids):
        mean = Fraction(draw.expected_minor or 0)
        if draw.stages:
            returns[draw.draw_id] = mean / int(draw.sales_minor)
        elif draw.expected_cut_minor:
            returns[draw.draw_id] = mean / (mean + Fraction(draw.expected_cut_minor))
    return returns


async def _find_draws(tx: Transaction, draw_ids: set[str]) -> AsyncIterator[Draw]:
    names = sorted(draw_ids - {""})
    for start in range(0, len(names), _DRAWS_AT_ONCE):
        for draw in (await draws.find(tx, names[start : start + _DRAWS_AT_ONCE])).values():
            yield draw


async def draws_report(
    archive: Archive, tx: Transaction, selection: Selection, period: str, zone: tzinfo
) -> list[Account]:
    """Adds up the tickets' money by period and wallet. `tx` must be a snapshot."""
    groups, split = await ticket_groups(tx, selection, period, str(zone)), split_by(period, zone)
    await _each_segment(
        archive, tx, selection, lambda each: groups.extend(each.ticket_groups(selection, split))
    )
    extras, won = {}, {group.draw_id for group in groups if group.winner >= 0}
    halls: dict[str, object] = {}
    async for draw in _find_draws(tx, won):
        if draw.fingerprint not in halls:
            halls[draw.fingerprint] = await draws.read_rules(tx, draw)
        if draw.stages and isinstance(hall := halls[draw.fingerprint], Hall):
            extras[draw.draw_id] = extras_of(draw, hall)
    if won - extras.keys():
        raise FairsettleError("the ledger has prizes that fit no draw; run `fairsettle replay`")
    add_to_accounts(sums := Tally[Key](), groups, extras)
    return accounts(sums, period, zone)


async def money_report(
    archive: Archive,
    tx: Transaction,
    selection: Selection,
    period: str,
    zone: tzinfo,
    by_game: bool,
) -> list[PeriodTotals]:
    """Adds up the money by period. `tx` must be a snapshot."""
    sums, split = Tally[PeriodKey](), split_by(period, zone)

    def add(contents: "Contents") -> None:
        add_to_periods(sums, contents.select(selection).money_groups(split))

    await _each_segment(archive, tx, selection, add)
    add_to_periods(sums, await money_groups(tx, selection, period, str(zone)))
    return period_totals(sums, period, zone, by_game=by_game)


def segment_sums(
    store: "Store", segment: Segment, selection: Selection, period: str, zone: tzinfo
) -> Tally[PeriodKey]:
    """Gives one segment's part of the money by period. It blocks."""
    sums = Tally[PeriodKey]()
    contents = store.contents(segment.files, for_sums=True).select(selection)
    add_to_periods(sums, contents.money_groups(split_by(period, zone)))
    return sums


async def _each_segment(
    archive: Archive, tx: Transaction, selection: Selection, add: Callable[["Contents"], None]
) -> None:
    if segments := await read_segments(tx, selection.since, selection.until):
        store = await archive.open(tx)
        for segment in segments:
            contents = await asyncio.to_thread(store.contents, segment.files, for_sums=True)
            await asyncio.to_thread(add, contents)
