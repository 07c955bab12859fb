"""Reads and writes the archive's files. Every call here blocks, but not past its deadline.

A Parquet file is never overwritten: its name has a random part, and it is part of the archive only
once a manifest lists it.
"""

import contextlib
import hashlib
import io
import secrets
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from itertools import zip_longest
from typing import IO, Protocol

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec.structs import replace

from worker.core.events.answers import Event
from worker.core.events.erasure import Erasures
from worker.stores.archive import tables
from worker.stores.archive.access import ArchiveError, DamagedFileError
from worker.stores.archive.deadlines import STEP_BYTES, Watchdog
from worker.stores.archive.folder import Folder
from worker.stores.archive.tables import Contents
from worker.stores.ledger.archived_bets import Index
from worker.stores.ledger.players import Player
from worker.stores.ledger.segments import File, Kind

_ROWS_PER_GROUP = 16_384
_ROWS_PER_PAGE = 2048
_LARGE_GROUP_BYTES = 8 * 2**20
_LARGE_ROWS_PER_PAGE = 32  # each may have a whole raw message
_SLOWEST_WRITE_BYTES_A_SECOND = 250_000  # a write gives no sign of life until it ends
_STEADY_COLUMNS = ("source_offset", "nonce", "decided_at", "placed_at")
_UNIQUE_COLUMNS = ("bet_id", "event_id", "raw")


class Medium(Protocol):
    """Where the files are. Any call may hang, or raise OSError.

    The generators work in steps, so that a `Watchdog` can tell slow from stuck.
    """

    def paths(self) -> Iterator[list[str]]:
        """Lists the files. What an unfinished write has left is listed as `<path>.partial`."""

    def size(self, path: str) -> int: ...

    def read(self, path: str, span: range | None = None) -> Iterator[bytes]: ...

    def write(self, path: str, data: IO[bytes]) -> Iterator[None]:
        """Writes a file durably, and whole or not at all."""

    def delete(self, path: str) -> None:
        """Deletes a file, if it is there."""


class Store:
    def __init__(self, url: str) -> None:
        self.url = url
        self._watchdog = Watchdog()
        self._medium: Medium
        if url.lower().startswith("s3://"):
            from worker.stores.archive.bucket import Bucket  # botocore takes a moment to import

            with self._explained("open"):
                self._medium = self._watchdog.call(lambda: Bucket(url))
        else:
            self._medium = Folder(url)

    def paths(self) -> list[str]:
        with self._explained("list"):
            pages = self._watchdog.collect(self._medium.paths())
        return sorted({path for page in pages for path in page})

    def read(self, path: str) -> bytes:
        with self._explained("read", path):
            return b"".join(self._watchdog.collect(self._medium.read(path)))

    def write(self, path: str, data: bytes) -> None:
        """Writes a file durably, and reads it back to check it."""
        self._write(path, io.BytesIO(data))

    def delete(self, path: str) -> None:
        with self._explained("delete", path):
            self._watchdog.call(lambda: self._medium.delete(path))

    def write_table(self, segment_name: str, kind: Kind, table: pa.Table) -> list[File]:
        """Writes a file for each day, and checks that it gives the same rows back."""
        files = []
        for day, part in tables.by_day(table):
            path, data = _new_path(segment_name, kind, day), io.BytesIO()
            _write_parquet(data, part.schema, [part])
            size, digest = self._write(path, data)
            if not _from_parquet(data.getvalue()).equals(part):
                raise _not_given_back(path)
            first_at, last_at = pc.min_max(part["decided_at"]).as_py().values()
            files.append(File(path, kind, len(part), size, digest, first_at, last_at))
        return files

    def read_table(self, file: File, columns: Sequence[str] | None = None) -> pa.Table:
        """Reads a whole file, and verifies its checksum."""
        data = self.read(file.path)
        if hashlib.sha256(data).hexdigest() != file.sha256:
            raise _damaged(file.path, "has been changed")
        return _from_parquet(data, columns)

    def pages_of(self, path: str, sha256: str | None = None) -> Iterator[list[Event]]:
        """Reads a file's events. Without a checksum, it takes the file as it finds it."""
        kind: Kind = "verdicts" if path.startswith("verdicts") else "adjustments"
        with self._local_copy(path, sha256) as copy, self._explained("read", path):
            try:
                for page in _pages(_open_parquet(copy)):
                    yield tables.events_in(kind, page)
            except (pa.ArrowException, OSError):  # the second is for a page's checksum
                raise _damaged(path, "is not Parquet") from None

    def indexes(self, files: Collection[File], *, only_erased: bool) -> Iterator[Index]:
        """Verifies the files' checksums, and indexes their verdicts a part at a time."""
        index = tables.index_of_erased if only_erased else tables.index_of
        for file in files:
            with self._local_copy(file.path, file.sha256) as copy:
                if file.kind == "verdicts":
                    pages = _pages(_open_parquet(copy), columns=tables.INDEX_COLUMNS)
                    yield from map(index, tables.repaged(pages, _ROWS_PER_GROUP))

    def contents(self, files: Collection[File], *, for_sums: bool = False) -> Contents:
        columns = tables.SUMMED_COLUMNS if for_sums else None
        verdicts = [self.read_table(file, columns) for file in files if file.kind == "verdicts"]
        adjustments = [self.read_table(file) for file in files if file.kind == "adjustments"]
        return Contents(tables.join("verdicts", verdicts), tables.join("adjustments", adjustments))

    def find(self, file: File, column: str, values: Collection[str | None]) -> pa.Table:
        """Reads the rows that have one of these values, and as little else as it can."""
        return tables.join(file.kind, list(self._found(file, column, values)))

    def find_events(
        self, file: File, column: str, values: Collection[str | None]
    ) -> Sequence[Event]:
        return tables.events_in(file.kind, self.find(file, column, values))

    def count(self, file: File, players: Collection[Player]) -> Counter[Player]:
        """Counts each player's rows."""
        counts = Counter[Player]()
        for page in self._found(file, "player_id", [each.player_id for each in players]):
            counts.update(map(Player, *page.select(Player._fields).to_pydict().values()))
        return Counter({player: counts[player] for player in players})

    def erase(
        self, segment_name: str, file: File, player_ids: Collection[str], erasures: Erasures
    ) -> File:
        """Writes a copy of the file with the players erased. Returns `file` if nothing changes.

        Both pass through scratch files, so that memory holds only one group and the erased rows.
        """
        kind, ids = file.kind, [*player_ids, None]
        named = (tables.events_in(kind, page) for page in self._found(file, "player_id", ids))
        if all(erasures.scrub(event) == event for page in named for event in page):
            return file
        path = _new_path(segment_name, kind, file.first_at.date())
        with self._local_copy(file.path, file.sha256) as old, _scratch() as new:

            def groups() -> Iterator[pa.Table]:
                pages = tables.scrubbed(kind, _pages(_open_parquet(old)), ids, erasures)
                return tables.repaged(pages, _ROWS_PER_GROUP)

            _write_parquet(new, tables.SCHEMAS[kind], groups())
            written = _open_parquet(new)
            read_back = (
                written.read_row_group(group, use_threads=False)
                for group in range(written.num_row_groups)
            )
            if not all(a and b and a.equals(b) for a, b in zip_longest(groups(), read_back)):
                raise _not_given_back(path)
            size, digest = self._write(path, new)
        return replace(file, path=path, size_bytes=size, sha256=digest)

    def _found(self, file: File, column: str, values: Collection[str | None]) -> Iterator[pa.Table]:
        wanted = pa.array(values, pa.string())
        with self._explained("read", file.path):
            if self._watchdog.call(lambda: self._medium.size(file.path)) != file.size_bytes:
                raise _damaged(file.path, "has been changed")
            source = _FileInParts(self._medium, self._watchdog, file)
            parquet = _open_parquet(source)
            keys = (
                parquet.read_row_group(group, [column], use_threads=False)[column]
                for group in range(parquet.num_row_groups)
            )
            for group in [
                n for n, each in enumerate(keys) if pc.any(pc.is_in(each, wanted)).as_py()
            ]:
                if not _is_large(metadata := parquet.metadata.row_group(group)):
                    source.fetch(_span_of(metadata))
                for page in _pages(parquet, [group]):
                    if pc.any(mask := pc.is_in(page[column], wanted)).as_py():
                        yield page.filter(mask)

    def _write(self, path: str, data: IO[bytes]) -> tuple[int, str]:
        """Writes a file and reads it back. Returns its size and its checksum."""
        size, digest = data.seek(0, io.SEEK_END), hashlib.sha256()
        data.seek(0)
        while chunk := data.read(STEP_BYTES):
            digest.update(chunk)
        data.seek(0)
        extra_seconds = size / _SLOWEST_WRITE_BYTES_A_SECOND
        with self._explained("write", path):
            self._watchdog.collect(self._medium.write(path, data), extra_seconds)
        if self._read_into(path, len) != digest.hexdigest():
            raise ArchiveError(f"{path} in the archive does not read back as it was written")
        return size, digest.hexdigest()

    def _read_into(self, path: str, take: Callable[[bytes], object]) -> str:
        """Hands a file to `take` in pieces, and returns its checksum."""
        digest = hashlib.sha256()

        def step(chunk: bytes) -> None:
            digest.update(chunk)
            take(chunk)

        with self._explained("read", path):
            self._watchdog.collect(map(step, self._medium.read(path)))
        return digest.hexdigest()

    @contextlib.contextmanager
    def _local_copy(self, path: str, sha256: str | None = None) -> Iterator[IO[bytes]]:
        """Copies a file to scratch space, where it cannot change once it has been verified."""
        with _scratch() as copy:
            digest = self._read_into(path, _scratch_explained()(copy.write))
            if sha256 not in (None, digest):
                raise _damaged(path, "has been changed")
            yield copy

    @contextlib.contextmanager
    def _explained(self, verb: str, path: str = "") -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowException) as error:
            if isinstance(error, FileNotFoundError) and verb == "read":
                raise _damaged(path, f"is missing from {self.url}") from None
            cause = str(error).partition("\n")[0]
            where = f"{path} in the archive" if path else "the archive"
            raise ArchiveError(f"cannot {verb} {where} at {self.url}: {cause}") from None


class _FileInParts(io.RawIOBase):
    """A file for pyarrow to read, of which only the parts that it asks for are fetched."""

    def __init__(self, medium: Medium, watchdog: Watchdog, file: File) -> None:
        self._medium, self._watchdog, self._file = medium, watchdog, file
        self._position = 0
        self._span, self._fetched = range(0), b""

    def fetch(self, span: range) -> None:
        """Fetches these bytes in one request. Reads that lie within them then need none."""
        chunks = self._watchdog.collect(self._medium.read(self._file.path, span))
        self._span, self._fetched = span, b"".join(chunks)

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._file.size_bytes)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        wanted = range(self._position, self._file.size_bytes)[: None if size < 0 else size]
        if not wanted:
            return b""
        if wanted[0] not in self._span or wanted[-1] not in self._span:
            self.fetch(wanted)
        self._position, start = wanted.stop, wanted.start - self._span.start
        return self._fetched[start : start + len(wanted)]


def _span_of(group: pq.RowGroupMetaData) -> range:
    columns = [group.column(number) for number in range(group.num_columns)]
    start = columns[0].dictionary_page_offset or columns[0].data_page_offset
    return range(start, start + sum(column.total_compressed_size for column in columns))


def _damaged(path: str, how: str) -> DamagedFileError:
    return DamagedFileError(f"the archive's file {path} {how}; put it back from a copy")


def _not_given_back(path: str) -> ArchiveError:
    return ArchiveError(f"{path} in the archive does not give its rows back")


def _new_path(segment_name: str, kind: Kind, day: date) -> str:
    return f"{kind}/day={day}/{segment_name}-{secrets.token_hex(4)}.parquet"


@contextlib.contextmanager
def _scratch() -> Iterator[IO[bytes]]:
    """Opens a file that has no name, so that a kill leaves no player's data behind."""
    with _scratch_explained(), tempfile.TemporaryFile() as file:
        yield file


@contextlib.contextmanager
def _scratch_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArchiveError(f"cannot use scratch space: {error}; set TMPDIR") from None


def _write_parquet(sink: IO[bytes], schema: pa.Schema, parts: Iterable[pa.Table]) -> None:
    plain = (*_STEADY_COLUMNS, *_UNIQUE_COLUMNS)
    repeating = [
        f"{field.name}.list.element" if pa.types.is_list(field.type) else field.name
        for field in schema
        if field.name not in plain
    ]
    with pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        use_dictionary=repeating,
        column_encoding={n: "DELTA_BINARY_PACKED" for n in _STEADY_COLUMNS if n in schema.names},
        write_page_checksum=True,
        write_batch_size=2 * _LARGE_ROWS_PER_PAGE,  # a data page can end only after a batch
    ) as writer:
        for part in parts:
            writer.write_table(part, _ROWS_PER_GROUP)


def _open_parquet(source: IO[bytes] | io.RawIOBase) -> pq.ParquetFile:
    # With pre_buffer, pyarrow would read in its own threads, which know of no deadline.
    return pq.ParquetFile(
        source, pre_buffer=False, buffer_size=STEP_BYTES, page_checksum_verification=True
    )


def _pages(
    parquet: pq.ParquetFile,
    groups: Sequence[int] | None = None,
    columns: Sequence[str] | None = None,
) -> Iterator[pa.Table]:
    for group in range(parquet.num_row_groups) if groups is None else groups:
        is_large = _is_large(parquet.metadata.row_group(group))
        rows = _LARGE_ROWS_PER_PAGE if is_large else _ROWS_PER_PAGE
        for batch in parquet.iter_batches(rows, [group], columns, use_threads=False):
            yield pa.Table.from_batches([batch])


def _is_large(group: pq.RowGroupMetaData) -> bool:
    return bool(group.total_byte_size > _LARGE_GROUP_BYTES)


def _from_parquet(data: bytes, columns: Sequence[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False)
