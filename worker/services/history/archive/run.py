"""An archive run from start to end. `catalogue` says why it is safe to kill."""

import asyncio
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain

from msgspec import Struct

from worker.core.errors import FairsettleError
from worker.core.events.answers import Adjustment, Source, position_of
from worker.core.events.log_entry import Action, Author, Change
from worker.services.controls.log import logged, restore_log
from worker.services.history.archive import catalogue
from worker.services.history.archive.catalogue import Keeper
from worker.services.history.archive.plan import Stretch, let_workers_catch_up, plan_stretches
from worker.services.history.archive.remaking import write_files
from worker.services.history.archive.upkeep import Upkeep
from worker.services.history.context import Context, chunks
from worker.services.history.findings import Difference, Findings
from worker.services.history.scan import streams
from worker.services.history.scan.crew import Crew
from worker.services.history.scan.plan import Plan
from worker.services.history.scan.planner import unheld_plans
from worker.services.history.scan.resolve import Resolver
from worker.services.history.scope import place_of, source_at
from worker.services.history.turn import Turn, require_quiet_ledger, start_turn
from worker.stores.archive import tables
from worker.stores.archive.access import ID_PATH
from worker.stores.archive.store import Store
from worker.stores.ledger import leaving, segments
from worker.stores.ledger.operator_log import read_entries
from worker.stores.ledger.segments import KafkaPlace, Segment, segment_name

SEGMENT_ROWS = 250_000
_SEGMENT_BYTES = 128 << 20  # a rejection may hold 64 KiB
_PAGE = 2000
_UNKNOWN_POSITION = -1  # below the start of every topic


@dataclass(frozen=True)
class Request:
    before: datetime
    accepted: Collection[str] = ()
    """The kinds of difference that may be archived as they are."""


class ArchiveSummary(Struct):
    verdicts: int
    waiting: int
    """Verdicts that are old enough, but follow one that must stay for now."""
    differences: dict[str, int]
    """What is wrong with verdicts that therefore stay, or with the archive, by kind."""
    notes: list[str]
    size_bytes: int = 0
    run_id: int | None = None
    """None after a dry run."""


async def preview(context: Context, crew: Crew, request: Request) -> ArchiveSummary:
    await require_quiet_ledger(context.cluster, context.database)
    return _summary(context.findings, await checked_stretches(context, crew, request))


async def archive(
    context: Context, crew: Crew, store: Store, request: Request, author: Author
) -> ArchiveSummary:
    cluster, database = context.cluster, context.database
    await require_quiet_ledger(cluster, database)
    await let_workers_catch_up(database, request.before)
    turn = await _start(context, store, request, author)
    upkeep = Upkeep(context, turn)
    await upkeep.catch_up()
    await require_quiet_ledger(cluster, database)  # the archive may have been ahead of the ledger

    stretches = await checked_stretches(context, crew, request)
    last = {each.end.partition: each for each in await database.ask(segments.read_segments)}
    advance = context.start_stage("Archiving", sum(each.verdicts for _, each in stretches))
    mover, size_bytes = _Mover(context, await upkeep.keeper(store), advance), 0
    for plan, stretch in stretches:
        size_bytes += await mover.move(plan, stretch.end, last.get(plan.partition))
    await upkeep.sweep()

    summary = _summary(context.findings, stretches)
    summary.size_bytes = size_bytes
    found = {"differences": summary.differences}
    await turn.finish(Action.ARCHIVE_FINISHED, summary, found, {"verdicts": summary.verdicts})
    if summary.verdicts:
        await database.ask(leaving.vacuum, deadline=False)
    summary.run_id = turn.run.id
    return summary


async def checked_stretches(
    context: Context, crew: Crew, request: Request
) -> list[tuple[Plan, Stretch]]:
    """Replays what is due, and cuts each partition's stretch short at its first difference."""
    ends = {s.partition: s.end for s in await plan_stretches(context.database, request.before)}
    everyone = await unheld_plans(context, "nothing was archived")
    plans = [replace(p, end=place_of(ends[p.partition])) for p in everyone if p.partition in ends]

    def stop_at(difference: Difference) -> None:
        if difference.kind not in request.accepted and difference.partition is not None:
            source = Source(difference.partition, difference.offset or 0, difference.epoch or 0)
            ends[source.partition] = min(ends[source.partition], source, key=position_of)
            context.findings.add(difference)

    checking = replace(context, findings=Findings(stop_at))
    due = [plan for plan in plans if plan.start < plan.end]
    await crew.scan(checking, due, context.start_stage("Comparing", sum(map(streams.size_of, due))))
    for plan in due:
        await Resolver(checking, plan, None, everyone).resolve(lambda steps: None)
    stretches = await plan_stretches(context.database, request.before, ends)
    return [(plan, s) for s in stretches for plan in plans if plan.partition == s.partition]


def _summary(findings: Findings, planned: Sequence[tuple[Plan, Stretch]]) -> ArchiveSummary:
    found, stretches = findings.summary(None), [stretch for _, stretch in planned]
    left = dict(Counter(found.differences) - Counter(found.mended))
    counts = sum(each.verdicts for each in stretches), sum(each.waiting for each in stretches)
    return ArchiveSummary(*counts, left, found.notes)


async def _start(context: Context, store: Store, request: Request, author: Author) -> Turn:
    """Starts the run and logs it. A rebuild finds the archive's URL in that entry."""
    cluster, database = context.cluster, context.database
    await restore_log(cluster, database, whole=True)
    async with database.transaction() as tx:
        earlier = await read_entries(tx, [Action.ARCHIVE])
    archive_id = earlier[-1].subject["archive_id"] if earlier else await _found_archive(store)
    await catalogue.require_id(store, archive_id)
    terms = {"before": request.before.isoformat(), "accept": sorted(request.accepted)}
    change = Change(Action.ARCHIVE, {"to": store.url, "archive_id": archive_id}, None, terms)
    async with logged(cluster, database) as tx:
        return await start_turn(context, tx, author, change, {"command": "archive", **terms})


async def _found_archive(store: Store) -> str:
    """Creates a new archive by writing its id, and returns the id."""
    if any(path.startswith("manifests/") for path in await asyncio.to_thread(store.paths)):
        raise FairsettleError(f"{store.url} holds another installation's archive; choose another")
    archive_id = str(uuid.uuid4())
    await asyncio.to_thread(store.write, ID_PATH, archive_id.encode())
    return archive_id


@dataclass(frozen=True)
class _Mover:
    context: Context
    keeper: Keeper
    advance: Callable[[int], object]

    async def move(self, plan: Plan, limit: Source, last: Segment | None) -> int:
        """Archives a partition up to `limit`, a segment at a time. Returns the files' size."""
        start, size_bytes = plan.marks.archived, 0
        async for contents, end in self._cut(plan, limit):
            kafka = await _kafka_place(plan, end, last)
            files = await write_files(self.keeper.store, segment_name(start), contents)
            last = Segment(start=start, end=end, kafka=kafka, files=files)
            await self.keeper.commit(last, contents)
            start, size_bytes = end, size_bytes + sum(file.size_bytes for file in files)
            self.advance(last.verdicts)
            del contents  # or it would stay in memory beside the next segment
        return size_bytes

    async def _cut(
        self, plan: Plan, limit: Source
    ) -> AsyncIterator[tuple[tables.Contents, Source]]:
        """Yields each segment's rows as they were checked, and where the segment ends."""
        start, rows, size_bytes = plan.start, 0, 0
        pages: list[tables.Table] = []

        def contents(end: Source) -> tuple[tables.Contents, Source]:
            cases = self.context.spool.cases(plan.partition, start, place_of(end))
            adjustments: list[Adjustment] = list(chain(*(c.adjustment_rows for c, _ in cases)))
            verdicts = tables.join("verdicts", pages)
            return tables.Contents(verdicts, tables.from_events("adjustments", adjustments)), end

        async for page in streams.rows_as_compared(self.context, plan, place_of(limit)):
            for part in chunks(page, min(_PAGE, SEGMENT_ROWS)):
                if rows + len(part) > SEGMENT_ROWS or size_bytes >= _SEGMENT_BYTES:
                    yield contents(source_at(plan.partition, part[0][0]))
                    start, pages, rows, size_bytes = part[0][0], [], 0, 0
                pages.append(tables.from_events("verdicts", [verdict for _, verdict in part]))
                rows, size_bytes = rows + len(part), size_bytes + pages[-1].nbytes
        if rows:
            yield contents(limit)


async def _kafka_place(plan: Plan, end: Source, last: Segment | None) -> KafkaPlace:
    """Finds the output topics' positions at `end`, so that Kafka may delete all before them."""
    marks, outputs = plan.marks, plan.outputs_id
    known = [
        0 if o.floor is not None and o.floor <= place_of(end) else _UNKNOWN_POSITION
        for o in plan.outputs
    ]
    if last and last.kafka.outputs_id == outputs:
        known = list(map(max, known, (last.kafka.payouts_position, last.kafka.rejected_position)))
    positions = [
        await output.position_for(place_of(end), position)
        for output, position in zip(plan.outputs, known, strict=True)
    ]
    topic_id = marks.topic_id if end.epoch == marks.epoch else ""
    return KafkaPlace(topic_id, outputs, all(o.floor == 0 for o in plan.outputs), *positions)
