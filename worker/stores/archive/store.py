"""Reads and writes the archive's files. Every call here blocks, but not past its deadline.

A Parquet file is never overwritten: its name has a random part, and it is part of the archive only
once a manifest lists it.
"""

import contextlib
import io
import secrets
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from worker.core.events.answers import Event
from worker.core.events.erasure import Erasures
from worker.stores.archive import tables
from worker.stores.archive.access import ArchiveError, DamagedFileError
from worker.stores.archive.deadlines import Watchdog
from worker.stores.archive.folder import Folder
from worker.stores.archive.tables import Contents
from worker.stores.ledger.segments import File, Kind

_ROWS_PER_GROUP = 16_384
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

    def write(self, path: str, data: bytes) -> Iterator[None]:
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
        extra_seconds = len(data) / _SLOWEST_WRITE_BYTES_A_SECOND
        with self._explained("write", path):
            self._watchdog.collect(self._medium.write(path, data), extra_seconds)
        if self.read(path) != data:
            raise ArchiveError(f"{path} in the archive does not read back as it was written")

    def delete(self, path: str) -> None:
        with self._explained("delete", path):
            self._watchdog.call(lambda: self._medium.delete(path))

    def write_table(self, segment_name: str, kind: Kind, table: pa.Table) -> list[File]:
        """Writes a file for each day, and checks that it gives the same rows back."""
        files = []
        for day, part in tables.by_day(table):
            path = f"{kind}/day={day}/{segment_name}-{secrets.token_hex(4)}.parquet"
            self.write(path, data := _to_parquet(part))
            if not _from_parquet(data).equals(part):
                raise ArchiveError(f"{path} in the archive does not give its rows back")
            first_at, last_at = pc.min_max(part["decided_at"]).as_py().values()
            digest = sha256(data).hexdigest()
            files.append(File(path, kind, len(part), len(data), digest, first_at, last_at))
        return files

    def read_table(self, file: File, columns: Sequence[str] | None = None) -> pa.Table:
        """Reads a whole file, and verifies its checksum."""
        data = self.read(file.path)
        if sha256(data).hexdigest() != file.sha256:
            raise _damaged(file.path, "has been changed")
        return _from_parquet(data, columns)

    def pages_of_unlisted(self, path: str) -> Iterator[list[Event]]:
        """Reads a file that no manifest lists, and whose checksum is therefore unknown."""
        try:
            table = _from_parquet(self.read(path))
        except pa.ArrowException:
            raise _damaged(path, "is not Parquet") from None
        return tables.pages_in("verdicts" if path.startswith("verdicts") else "adjustments", table)

    def contents(self, files: Collection[File], *, for_sums: bool = False) -> Contents:
        columns = tables.SUMMED_COLUMNS if for_sums else None
        verdicts = [self.read_table(file, columns) for file in files if file.kind == "verdicts"]
        adjustments = [self.read_table(file) for file in files if file.kind == "adjustments"]
        return Contents(tables.join("verdicts", verdicts), tables.join("adjustments", adjustments))

    def find(self, file: File, column: str, values: Collection[str | None]) -> pa.Table:
        """Reads the rows that have one of these values, and as little else as it can."""
        wanted = pa.array(values, pa.string())
        with self._explained("read", file.path):
            if self._watchdog.call(lambda: self._medium.size(file.path)) != file.size_bytes:
                raise _damaged(file.path, "has been changed")
            source = _FileInParts(self._medium, self._watchdog, file)
            # With pre_buffer, pyarrow would read in its own threads, which know of no deadline.
            parquet = pq.ParquetFile(source, pre_buffer=False, page_checksum_verification=True)
            keys = parquet.read([column], use_threads=False)[column]
            rows = pc.indices_nonzero(pc.is_in(keys, wanted)).to_pylist()
            parts = [parquet.read_row_groups([], use_threads=False)]
            for group in sorted({row // _ROWS_PER_GROUP for row in rows}):
                source.fetch(_span_of(parquet.metadata.row_group(group)))
                parts.append(parquet.read_row_group(group, use_threads=False))
        table = pa.concat_tables(parts)
        return table.filter(pc.is_in(table[column], wanted))

    def find_events(
        self, file: File, column: str, values: Collection[str | None]
    ) -> Sequence[Event]:
        return tables.events_in(file.kind, self.find(file, column, values))

    def erase(self, segment_name: str, file: File, player_id: str, erasures: Erasures) -> File:
        """Writes a copy of the file with the player erased. Returns `file` if nothing changes."""
        candidates = self.find_events(file, "player_id", [player_id, None])
        if all(erasures.scrub(event) == event for event in candidates):
            return file
        table = tables.scrubbed(file.kind, self.read_table(file), player_id, erasures)
        (copy,) = self.write_table(segment_name, file.kind, table)
        return copy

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


def _to_parquet(table: pa.Table) -> bytes:
    plain = (*_STEADY_COLUMNS, *_UNIQUE_COLUMNS)
    repeating = [
        f"{field.name}.list.element" if pa.types.is_list(field.type) else field.name
        for field in table.schema
        if field.name not in plain
    ]
    sink = pa.BufferOutputStream()
    pq.write_table(
        table,
        sink,
        row_group_size=_ROWS_PER_GROUP,
        compression="zstd",
        use_dictionary=repeating,
        column_encoding={
            n: "DELTA_BINARY_PACKED" for n in _STEADY_COLUMNS if n in table.column_names
        },
        write_page_checksum=True,
    )
    data: bytes = sink.getvalue().to_pybytes()
    return data


def _from_parquet(data: bytes, columns: Sequence[str] | None = None) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False)
