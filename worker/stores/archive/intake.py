"""The one transaction in which a segment's rows leave the ledger.

A restored or new database runs it too, for each segment that its catalogue lacks. The result is the
same whether it has all of that segment's rows, some, or none.
"""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from worker.core.errors import FairsettleError
from worker.core.events.answers import position_of
from worker.core.games.catalog import Game
from worker.core.rtp.periods import BY_MINUTE
from worker.core.rtp.report import ReportSums, add_to_report, report_lines
from worker.core.rtp.totals import count, moved_rounds
from worker.stores.ledger import leaving, money_sums, monitor, segments
from worker.stores.ledger.figures import add_to_buckets
from worker.stores.ledger.reconciliation import range_groups
from worker.stores.ledger.segments import Segment
from worker.stores.ledger.totals import add_counts
from worker.stores.postgres.database import Transaction

if TYPE_CHECKING:
    from worker.stores.archive.tables import Contents


async def take_in(
    tx: Transaction, segment: Segment, contents: "Contents", games: Mapping[str, Game]
) -> int:
    """Catalogues a segment, keeps its sums, deletes its rows, and returns its id."""
    start, end, corrections = segment.start, segment.end, contents.corrections()
    archived = count(contents.round_groups(), games)
    in_ledger = count(await range_groups(tx, start, end), games)

    await monitor.take_lock(tx)
    segment_id = await segments.add_segment(tx, segment, archived.rejections)
    await segments.freeze_totals(tx, end.partition, archived.totals, moved_rounds(corrections))
    await add_counts(tx, end.partition, archived.less(in_ledger))
    await segments.catch_up_marks(tx, segment)

    counted = await leaving.delete_adjustments(tx, start, end)
    _require_adjustments(segment, counted.keys() - {a.event_id for _, a in corrections})
    await _catch_up_monitor(tx, segment, contents, counted, games)
    await leaving.delete_verdicts(tx, start, end)
    await money_sums.drop_before(tx, end)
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
    unseen = contents.from_place(cursor).groups(BY_MINUTE)
    unseen += [group for group, a in contents.corrections(BY_MINUTE) if not counted.get(a.event_id)]
    by_minute = ReportSums()
    add_to_report(by_minute, (group for group in unseen if group.is_solo_play))
    lines = report_lines(by_minute, games)
    await add_to_buckets(tx, [(x.period, x.book, x.figures) for x in lines if x.period])
    if position_of(cursor) < position_of(end):
        await monitor.move_cursors(tx, [end])
