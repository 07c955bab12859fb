"""Reads and writes the archive's files. Every call here blocks.

A Parquet file is never overwritten: its name has a random part, and it is part of the archive only
once a manifest lists it.
"""

import contextlib
import os
import secrets
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import fs

from worker.archive import tables
from worker.archive.access import ArchiveError, DamagedFileError
from worker.archive.tables import Contents
from worker.events.answers import Event
from worker.events.erasure import Erasures
from worker.ledger.segments import File, Kind

_ROWS_PER_GROUP = 16_384
_STEADY_COLUMNS = ("source_offset", "nonce", "decided_at", "placed_at")
_UNIQUE_COLUMNS = ("bet_id", "event_id", "raw")


class Store:
    def __init__(self, url: str) -> None:
        self.url = url
        with self._explained("open"):
            self._fs, root = fs.FileSystem.from_uri(url)
        self._root = root.rstrip("/")

    def paths(self) -> list[str]:
        selector = fs.FileSelector(self._root, allow_not_found=True, recursive=True)
        with self._explained("list"):
            found = self._fs.get_file_info(selector)
        return sorted(each.path[len(self._root) + 1 :] for each in found if each.is_file)

    def read(self, path: str) -> bytes:
        with self._explained("read", path), self._fs.open_input_stream(self._at(path)) as file:
            data: bytes = file.read()
        return data

    def write(self, path: str, data: bytes) -> None:
        """Writes a file durably, and reads it back to check it."""
        with self._explained("write", path):
            if isinstance(self._fs, fs.LocalFileSystem):
                _write_durably(Path(self._root), path, data)
            else:
                with self._fs.open_output_stream(self._at(path)) as file:
                    file.write(data)
        if self.read(path) != data:
            raise ArchiveError(f"{path} in the archive does not read back as it was written")

    def delete(self, path: str) -> None:
        with self._explained("delete", path), contextlib.suppress(FileNotFoundError):
            self._fs.delete_file(self._at(path))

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

    def contents(self, files: Collection[File], *, for_sums: bool = False) -> Contents:
        columns = tables.SUMMED_COLUMNS if for_sums else None
        verdicts = [self.read_table(file, columns) for file in files if file.kind == "verdicts"]
        adjustments = [self.read_table(file) for file in files if file.kind == "adjustments"]
        return Contents(tables.join("verdicts", verdicts), tables.join("adjustments", adjustments))

    def find(self, file: File, column: str, values: Collection[str | None]) -> pa.Table:
        """Reads the rows that have one of these values, and as little else as it can."""
        wanted = pa.array(values, pa.string())
        with self._explained("read", file.path), self._fs.open_input_file(self._at(file.path)) as f:
            if f.size() != file.size_bytes:
                raise _damaged(file.path, "has been changed")
            parquet = pq.ParquetFile(f, page_checksum_verification=True)
            keys = parquet.read([column], use_threads=False)[column]
            rows = pc.indices_nonzero(pc.is_in(keys, wanted)).to_pylist()
            groups = sorted({row // _ROWS_PER_GROUP for row in rows})
            table = parquet.read_row_groups(groups, use_threads=False)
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

    def _at(self, path: str) -> str:
        return f"{self._root}/{path}"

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


def _write_durably(root: Path, path: str, data: bytes) -> None:
    """Writes a local file atomically and syncs it. pyarrow's own writes do neither."""
    target = root / path
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(target)
    for folder in Path(path).parents:
        descriptor = os.open(root / folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
