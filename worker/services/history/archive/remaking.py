"""Puts a segment together again, when one of its files is missing, changed or too old."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence

from worker.core.events.answers import Adjustment, Event, Position, position_of
from worker.services.history.context import Context
from worker.services.history.scan import streams
from worker.services.history.scan.evidence import Output
from worker.services.history.scope import place_of
from worker.stores.archive import tables
from worker.stores.archive.access import DamagedFileError
from worker.stores.archive.store import Store
from worker.stores.archive.tables import Contents
from worker.stores.kafka.outputs import read_answers
from worker.stores.ledger.replay_rows import adjustments_between
from worker.stores.ledger.segments import KINDS, File, Kind, Segment


async def gather(
    context: Context, store: Store, segment: Segment, revisions: Sequence[Segment]
) -> tuple[Contents, int]:
    """Collects the segment's rows, with erased players taken out, and counts those not found.

    It takes them from the sound files of any revision, then from the events on Kafka, and only
    then from a restored ledger. It also looks for rows that a revision has given up as lost, but
    does not count them as lacking.
    """
    wanted = {kind: max(each.rows(kind) for each in (segment, *revisions)) for kind in KINDS}
    seen: dict[Kind, set[tuple[Position, int]]] = {kind: set() for kind in KINDS}
    parts = {kind: [tables.from_events(kind, [])] for kind in KINDS}
    newest_first = sorted(revisions, key=lambda each: -each.revision)
    files = list(dict.fromkeys(file for each in newest_first for file in each.files))
    for source in (
        _in_files(store, files),
        _on_kafka(context, segment),
        _in_ledger(context, segment),
    ):
        if not (short := [kind for kind in KINDS if len(seen[kind]) < wanted[kind]]):
            break
        async for page in source:
            for kind in short:
                new = {_key(e): e for e in page if _kind(e) == kind and _key(e) not in seen[kind]}
                seen[kind] |= new.keys()
                clean = [context.erasures.scrub(event) for event in new.values()]
                parts[kind].append(tables.from_events(kind, clean))
    lacking = sum(max(0, segment.rows(kind) - len(seen[kind])) for kind in KINDS)
    return Contents(*(tables.join(kind, parts[kind]) for kind in KINDS)), lacking


async def write_files(store: Store, name: str, contents: Contents) -> tuple[File, ...]:
    files = await asyncio.to_thread(store.write_table, name, "verdicts", contents.verdicts)
    files += await asyncio.to_thread(store.write_table, name, "adjustments", contents.adjustments)
    return tuple(files)


def _kind(event: Event) -> Kind:
    return "adjustments" if isinstance(event, Adjustment) else "verdicts"


def _key(event: Event) -> tuple[Position, int]:
    return position_of(event.source), event.sequence if isinstance(event, Adjustment) else 0


async def _in_files(store: Store, files: Sequence[File]) -> AsyncIterator[Sequence[Event]]:
    for file in files:
        with contextlib.suppress(DamagedFileError):
            for page in tables.pages_in(file.kind, await asyncio.to_thread(store.read_table, file)):
                yield page


async def _on_kafka(context: Context, segment: Segment) -> AsyncIterator[Sequence[Event]]:
    cluster, partition = context.cluster, segment.start.partition
    start, end = position_of(segment.start), position_of(segment.end)
    for topic in (cluster.settings.topics.payouts, cluster.settings.topics.rejected):
        output = Output(cluster, topic, partition, await cluster.bounds(topic, partition))
        # A late event may lie anywhere.
        offsets = await output.seek(place_of(segment.start)), output.bounds.stable
        async for timely, late, _ in read_answers(cluster, topic, partition, *offsets):
            yield [event for event in (*timely, *late) if start <= position_of(event.source) < end]


async def _in_ledger(context: Context, segment: Segment) -> AsyncIterator[Sequence[Event]]:
    async for page in streams.rows_between(context, segment.start, segment.end):
        yield [verdict for _, verdict in page]
    async with context.database.transaction() as tx:
        adjustments = await adjustments_between(tx, segment.start, segment.end)
    yield adjustments
