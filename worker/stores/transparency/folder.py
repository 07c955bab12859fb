"""A public log in a folder. Its methods are those of `files.Medium`."""

import contextlib
import os
import secrets
import shutil
from pathlib import Path

from worker.stores.archive.folder import sync_folders


class LogFolder:
    def __init__(self, root: str) -> None:
        self._root = Path(root)
        self._staging = self._root / ".staging"
        self._unsynced: dict[Path, str] = {}
        """A new tile's path for each folder, whose names must be durable before a checkpoint is."""

    def get(self, path: str) -> bytes:
        return (self._root / path).read_bytes()

    def put(self, path: str, data: bytes) -> None:
        staged, target = self._stage(data), self._root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)
        self._unsynced[target.parent] = path

    def swap(self, path: str, old: bytes | None, new: bytes) -> bool:
        """Needs no lock, which a frozen writer would keep.

        Each writer stages its file, and then deletes all others that are staged. Of two that
        overlap, at least one therefore has nothing left to rename, or reads what the other wrote.
        """
        while self._unsynced:
            with contextlib.suppress(FileNotFoundError):  # they were partial, and have been cleared
                sync_folders(self._root, self._unsynced.popitem()[1])
        staged, target, current = self._stage(new), self._root / path, None
        for other in self._staging.iterdir():
            if other != staged:
                other.unlink(missing_ok=True)
        with contextlib.suppress(FileNotFoundError):
            current = target.read_bytes()
        try:
            if current != old:
                staged.unlink()
                return False
            staged.replace(target)
        except FileNotFoundError:
            return False
        sync_folders(self._root, path)
        return True

    def clear(self, folder: str) -> None:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._root / folder)

    def _stage(self, data: bytes) -> Path:
        self._staging.mkdir(parents=True, exist_ok=True)
        with (staged := self._staging / secrets.token_hex(16)).open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        return staged
