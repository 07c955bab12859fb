"""An archive run from start to end. `worker.archive.catalogue` says why it is safe to kill."""

import asyncio
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct

from worker.archive import catalogue, tables
from worker.archive.intake import take_in
from worker.archive.store import Store
from worker.broker.cluster import Cluster
from worker.broker.outputs import outputs_id
from worker.controls.log import restore_log, sync_log
from worker.errors import FairsettleError
from worker.events.answers import Source
from worker.events.log_entry import Action, Author, Change, LogEntry
from worker.games.catalog import Game
from worker.ledger import leaving, replay_runs, segments
from worker.ledger.database import Database
from worker.ledger.games import read_games
from worker.ledger.marks import Marks
from worker.ledger.operator_log import read_entries, write_entry
from worker.ledger.segments import KafkaPlace, Segment, segment_name
from worker.replay.archive_plan import Stretch, let_workers_catch_up, plan_stretches
from worker.replay.context import StartStage
from worker.replay.evidence import Output
from worker.replay.scope import place_of
from worker.replay.turn import Turn, require_quiet_ledger

SEGMENT_ROWS = 250_000
_SEGMENT_BYTES = 128 << 20  # a rejection may hold 64 KiB
_PAGE = 2000
_UNKNOWN_POSITION = -1  # below the start of every topic


class ArchiveSummary(Struct):
    verdicts: int
    waiting: int
    """Verdicts that are old enough, but follow one that is unannounced, unmonitored or newer."""
    size_bytes: int = 0
    run_id: int | None = None
    """None after a dry run."""


async def preview(cluster: Cluster, database: Database, before: datetime) -> ArchiveSummary:
    await require_quiet_ledger(cluster, database)
    return _summary(await plan_stretches(database, before))


async def archive(
    cluster: Cluster,
    database: Database,
    store: Store,
    before: datetime,
    author: Author,
    start_stage: StartStage,
) -> ArchiveSummary:
    await require_quiet_ledger(cluster, database)
    await let_workers_catch_up(database, before)
    turn, entry = await _start(cluster, database, store, before, author)
    async with database.transaction() as tx:
        games = await read_games(tx)
    await catalogue.learn(store, turn.long_transaction, games)
    await catalogue.tidy(store, turn.long_transaction)
    await require_quiet_ledger(cluster, database)  # the archive may have been ahead of the ledger

    stretches = await plan_stretches(database, before)
    async with database.transaction() as tx:
        games = await read_games(tx)
        last = {segment.end.partition: segment for segment in await segments.read_segments(tx)}
    summary = _summary(stretches)
    mover = _Mover(turn, store, games, start_stage("Archiving", summary.verdicts))
    for stretch in stretches:
        summary.size_bytes += await mover.move(stretch, last.get(stretch.marks.partition))

    async with turn.transaction() as tx:
        await segments.set_synced(tx, entry.id)
        last_segments = await segments.last_names(tx)
    done = {"verdicts": summary.verdicts, "last_segments": last_segments}
    await turn.finish(Action.ARCHIVE_FINISHED, summary, None, done)
    if summary.verdicts:
        await database.ask(leaving.vacuum, deadline=False)
    summary.run_id = turn.run.id
    return summary


def _summary(stretches: list[Stretch]) -> ArchiveSummary:
    return ArchiveSummary(sum(s.verdicts for s in stretches), sum(s.waiting for s in stretches))


async def _start(
    cluster: Cluster, database: Database, store: Store, before: datetime, author: Author
) -> tuple[Turn, LogEntry]:
    """Starts the run and logs it.

    The entry goes to Kafka too, where a rebuild will find the archive's URL.
    """
    await restore_log(cluster, database)
    async with database.transaction() as tx:
        earlier = await read_entries(tx, [Action.ARCHIVE])
    archive_id = earlier[-1].subject["archive_id"] if earlier else await _found_archive(store)
    await catalogue.require_id(store, archive_id)
    arguments = {"command": "archive", "before": before.isoformat()}
    async with database.transaction() as tx:
        await replay_runs.require_none_unfinished(tx)
        run = await replay_runs.start_run(tx, author.by, author.reason, arguments)
        subject = {"run_id": run.id, "to": store.url, "archive_id": archive_id}
        change = Change(Action.ARCHIVE, subject, None, {"before": arguments["before"]})
        entry = await write_entry(tx, author, change)
        await segments.set_place(tx, store.url)
    await sync_log(cluster, database)
    return Turn(cluster, database, author, run), entry


async def _found_archive(store: Store) -> str:
    """Creates a new archive by writing its id, and returns the id."""
    if any(path.startswith("manifests/") for path in await asyncio.to_thread(store.paths)):
        raise FairsettleError(f"{store.url} holds another installation's archive; choose another")
    archive_id = str(uuid.uuid4())
    await asyncio.to_thread(store.write, catalogue.ID_PATH, archive_id.encode())
    return archive_id


@dataclass(frozen=True)
class _Mover:
    turn: Turn
    store: Store
    games: Mapping[str, Game]
    advance: Callable[[int], object]

    async def move(self, stretch: Stretch, last: Segment | None) -> int:
        """Archives a stretch a segment at a time. Returns the size of the files."""
        start, size_bytes = stretch.marks.archived, 0
        while True:
            contents, end = await self._read(start, stretch.end)
            if not contents.verdicts:
                return size_bytes
            kafka = await self._kafka_place(stretch.marks, end, last)
            last = await self._move_segment(start, end, kafka, contents)
            start, size_bytes = end, size_bytes + sum(file.size_bytes for file in last.files)
            self.advance(last.verdicts)
            del contents  # or it would stay in memory beside the next segment

    async def _read(self, start: Source, limit: Source) -> tuple[tables.Contents, Source]:
        """Reads a segment's worth of rows, and says where they end."""
        pages, end, rows, size_bytes = [], start, 0, 0
        while end != limit and rows < SEGMENT_ROWS and size_bytes < _SEGMENT_BYTES:
            wanted = min(_PAGE, SEGMENT_ROWS - rows)
            async with self.turn.database.transaction() as tx:
                page = await leaving.verdict_rows(tx, end, limit, wanted)
            pages.append(tables.from_rows("verdicts", page))
            rows, size_bytes = rows + len(page), size_bytes + pages[-1].nbytes
            end = limit
            if len(page) == wanted:
                end = Source(
                    start.partition, page[-1]["source_offset"] + 1, page[-1]["source_epoch"]
                )
        async with self.turn.database.transaction() as tx:
            adjustments = tables.from_rows(
                "adjustments", await leaving.adjustment_rows(tx, start, end)
            )
        return tables.Contents(tables.join("verdicts", pages), adjustments), end

    async def _move_segment(
        self, start: Source, end: Source, kafka: KafkaPlace, contents: tables.Contents
    ) -> Segment:
        name, write = segment_name(start), self.store.write_table
        files = await asyncio.to_thread(write, name, "verdicts", contents.verdicts)
        files += await asyncio.to_thread(write, name, "adjustments", contents.adjustments)
        segment = Segment(start=start, end=end, kafka=kafka, files=tuple(files))
        async with self.turn.long_transaction() as tx:
            if await take_in(tx, segment, contents, self.games) != segment.verdicts:
                raise FairsettleError(
                    "rows changed while they were being archived, so they stay; run "
                    "`fairsettle replay`"
                )
        await catalogue.publish(self.store, segment)
        return segment

    async def _kafka_place(self, marks: Marks, end: Source, last: Segment | None) -> KafkaPlace:
        """Finds the output topics' positions at `end`, so that Kafka may delete all before them."""
        cluster = self.turn.cluster
        topics, outputs = cluster.settings.topics, await outputs_id(cluster)
        original = marks.outputs_original and marks.outputs_id == outputs
        known = (0, 0) if original else (_UNKNOWN_POSITION, _UNKNOWN_POSITION)
        if last and last.kafka.outputs_id == outputs:
            known = last.kafka.payouts_position, last.kafka.rejected_position
        positions = []
        for topic, position in zip((topics.payouts, topics.rejected), known, strict=True):
            output = Output(
                cluster, topic, end.partition, await cluster.bounds(topic, end.partition)
            )
            positions.append(await output.position_for(place_of(end), position))
        topic_id = marks.topic_id if end.epoch == marks.epoch else ""
        return KafkaPlace(topic_id, outputs, original, *positions)
