"""An archive in a folder. Its methods are those of `store.Medium`."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from worker.stores.archive.deadlines import STEP_BYTES


class Folder:
    def __init__(self, root: str) -> None:
        self._root = Path(root)

    def paths(self) -> Iterator[list[str]]:
        for folder, _, names in os.walk(self._root, onerror=_raise_if_there, followlinks=True):
            yield [Path(folder, name).relative_to(self._root).as_posix() for name in names]

    def size(self, path: str) -> int:
        with (self._root / path).open("rb") as file:
            return file.seek(0, os.SEEK_END)

    def read(self, path: str, span: range | None = None) -> Iterator[bytes]:
        with (self._root / path).open("rb") as file:
            span = span or range(file.seek(0, os.SEEK_END))
            file.seek(span.start)
            for start in span[::STEP_BYTES]:
                yield file.read(min(STEP_BYTES, span.stop - start))

    def write(self, path: str, data: IO[bytes]) -> Iterator[None]:
        target = self._root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f"{target.name}.partial")
        with partial.open("wb") as file:
            shutil.copyfileobj(data, file)
            file.flush()
            os.fsync(file.fileno())
        yield  # a write that was given up on ends here, and so never takes the file's name
        partial.replace(target)
        sync_folders(self._root, path)

    def delete(self, path: str) -> None:
        (self._root / path).unlink(missing_ok=True)


def sync_folders(root: Path, path: str) -> None:
    """Makes a file's name durable, and those of the folders that lead to it."""
    for folder in Path(path).parents:
        descriptor = os.open(root / folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _raise_if_there(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error
