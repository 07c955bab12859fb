"""The archive's catalogue: its segments, each with the manifest that lists its files."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Literal

import msgspec
from msgspec import Struct

from worker.core.errors import FairsettleError
from worker.core.events.answers import Source
from worker.core.events.fields import EARLIEST_TIME, LATEST_TIME
from worker.core.events.log_entry import Action, LogEntry
from worker.core.rtp.totals import Total, TotalKey
from worker.stores.ledger.marks import open_partitions
from worker.stores.postgres.database import Transaction
from worker.stores.postgres.queries import load_queries

_SQL = load_queries(__name__)

Kind = Literal["verdicts", "adjustments"]
KINDS: tuple[Kind, ...] = ("verdicts", "adjustments")


class File(Struct, frozen=True):
    """One day's verdicts or adjustments of a segment, as Parquet."""

    path: str
    kind: Kind
    rows: int
    size_bytes: int
    sha256: str
    first_at: datetime
    last_at: datetime


class KafkaPlace(Struct, frozen=True):
    """What a partition's marks would have said at a segment's end. See `Marks`."""

    topic_id: str
    outputs_id: str
    outputs_original: bool
    payouts_position: int
    rejected_position: int


class Segment(Struct, frozen=True, kw_only=True):
    """A manifest: the verdicts of one partition from `start` up to `end`, and their adjustments."""

    format: Literal[1] = 1
    start: Source
    end: Source
    revision: int = 1
    """Goes up when an erasure or a repair replaces one of its files."""
    kafka: KafkaPlace
    files: tuple[File, ...]

    @property
    def name(self) -> str:
        return segment_name(self.start)

    @property
    def manifest_path(self) -> str:
        return f"manifests/{self.name}-r{self.revision}.json"

    @property
    def manifest(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self))

    @property
    def verdicts(self) -> int:
        return self.rows("verdicts")

    def rows(self, *kinds: Kind) -> int:
        return sum(file.rows for file in self.files if file.kind in kinds)


def segment_name(start: Source) -> str:
    return f"p{start.partition:04}-e{start.epoch:03}-{start.offset:015}"


def read_manifest(text: str | bytes) -> Segment:
    try:
        return msgspec.json.decode(text, type=Segment)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise FairsettleError(f"a manifest of the archive is damaged: {error}") from None


def logged_manifests(log: Iterable[LogEntry]) -> list[Segment]:
    return [msgspec.convert(e.after, Segment) for e in log if e.action == Action.SEGMENT]


async def read_place(tx: Transaction) -> str | None:
    url: str | None = await tx.fetchval(_SQL["place"])
    return url


async def set_place(tx: Transaction, url: str) -> None:
    await tx.execute(_SQL["set_place"], url)


async def read_segments(
    tx: Transaction, since: datetime = EARLIEST_TIME, until: datetime = LATEST_TIME
) -> list[Segment]:
    """Reads the segments whose rows overlap that time, in order of partition and offset."""
    return [read_manifest(row[0]) for row in await tx.fetch(_SQL["between"], since, until)]


async def read_unindexed(tx: Transaction) -> list[Segment]:
    """Reads the segments that an earlier release catalogued, whose ids have yet to be indexed."""
    return [read_manifest(row[0]) for row in await tx.fetch(_SQL["unindexed"])]


async def add_segment(tx: Transaction, segment: Segment, rejections: Counter[str]) -> int:
    """Catalogues a segment and returns its id.

    It also moves the `archived` mark to the segment's end, after which its rows can be deleted.
    """
    end, files = segment.end, segment.files
    await tx.execute(_SQL["move_mark"], end.partition, end.epoch, end.offset)
    times = [at for file in files for at in (file.first_at, file.last_at)] or [datetime.now(UTC)]
    span = min(times), max(times)
    texts = segment.manifest.decode(), msgspec.json.encode(dict(rejections)).decode()
    return int(await tx.fetchval(_SQL["add"], segment.name, end.partition, *span, *texts))


async def replace_segment(tx: Transaction, segment: Segment) -> int | None:
    """Stores a new revision and returns the segment's id, or None if it is not catalogued."""
    times = [at for file in segment.files for at in (file.first_at, file.last_at)]
    span = min(times, default=None), max(times, default=None)
    manifest = segment.manifest.decode()
    found: int | None = await tx.fetchval(_SQL["replace"], segment.name, manifest, *span)
    return found


async def freeze_totals(
    tx: Transaction, partition: int, totals: Mapping[TotalKey, Total], moved: Counter[TotalKey]
) -> None:
    rows = [
        (*key, total.rounds, total.stake_minor, total.payout_minor, total.rounding_nano, moved[key])
        for key in totals.keys() | moved.keys()
        for total in [totals.get(key, Total())]
    ]
    if rows:
        await tx.execute(_SQL["add_totals"], partition, *zip(*rows, strict=True))


async def catch_up_marks(tx: Transaction, segment: Segment) -> None:
    """Brings the marks of a restored or new database up to the segment's end."""
    end, kafka = segment.end, segment.kafka
    place = end.partition, end.epoch, end.offset
    await open_partitions(tx, [end.partition], kafka.topic_id, kafka.outputs_id)
    await tx.execute(_SQL["catch_up_marks"], *place, *msgspec.structs.astuple(kafka))
    await tx.execute(_SQL["catch_up_announced"], *place)
