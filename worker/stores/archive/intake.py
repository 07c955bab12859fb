"""The one transaction in which a segment's rows leave the ledger.

A restored or new database runs it too, for each segment that its catalogue lacks. The result is the
same whether it has all of that segment's rows, some, or none.
"""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from worker.core.errors import FairsettleError
from worker.core.games.catalog import Game
from worker.stores.archive import sums
from worker.stores.ledger import leaving, monitor, segments
from worker.stores.ledger.figures import ReportSums, add_to_buckets, report_lines
from worker.stores.ledger.segments import Segment
from worker.stores.ledger.totals import add_counts, recount
from worker.stores.postgres.database import Transaction

if TYPE_CHECKING:
    from worker.stores.archive.tables import Contents

_DAY_MINUTES = 24 * 60


async def take_in(
    tx: Transaction, segment: Segment, contents: "Contents", games: Mapping[str, Game]
) -> int:
    """Catalogues a segment, keeps its sums, deletes its rows, and returns its id."""
    start, end, corrections = segment.start, segment.end, contents.corrections()
    archived = sums.count(contents.groups(_DAY_MINUTES), corrections, games)
    in_ledger = await recount(tx, start, end, games)

    await monitor.wait_turn(tx)
    segment_id = await segments.add_segment(tx, segment, archived.rejections)
    await segments.freeze_totals(tx, end.partition, archived.totals, sums.moved_rounds(corrections))
    await add_counts(tx, end.partition, archived.less(in_ledger))
    await segments.catch_up_marks(tx, segment)

    counted = await leaving.delete_adjustments(tx, start, end)
    _require_adjustments(segment, counted.keys() - {a.event_id for _, a in corrections})
    await _catch_up_monitor(tx, segment, contents, counted, games)
    await leaving.delete_verdicts(tx, start, end)
    return segment_id


def _require_adjustments(segment: Segment, lacking: Collection[str]) -> None:
    if lacking:
        raise FairsettleError(
            f"the ledger has the adjustment {min(lacking)}, which segment {segment.name} of the "
            "archive lacks, so its rows stay; find out who wrote it, keep a copy, and delete it "
            "as a superuser"
        )


async def _catch_up_monitor(
    tx: Transaction,
    segment: Segment,
    contents: "Contents",
    counted: Mapping[str, bool],
    games: Mapping[str, Game],
) -> None:
    """Adds to the RTP windows what the monitor has not seen, since the rows are about to go."""
    end = segment.end
    (cursor,) = (at for at, _ in await monitor.unread(tx) if at.partition == end.partition)
    unseen = [group for group in contents.from_place(cursor).groups(1) if not group.is_ticket]
    corrections = [
        (group, adjustment)
        for group, adjustment in sums.counted(contents.corrections())
        if not counted.get(adjustment.event_id)
    ]
    by_minute = ReportSums()
    sums.add_to_report(by_minute, unseen, corrections, lambda minute: minute)
    lines = report_lines(by_minute, games)
    await add_to_buckets(tx, [(x.period, x.book, x.figures) for x in lines if x.period])
    if (cursor.epoch, cursor.offset) < (end.epoch, end.offset):
        await monitor.move_cursor(tx, end)
