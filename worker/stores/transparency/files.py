"""The public log's files, in a folder or on S3. Calls block, but not past their deadline."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from importlib.util import find_spec
from typing import Protocol, TypeVar

from worker.core.errors import FairsettleError, UnavailableError
from worker.core.transparency.tiles import Files
from worker.stores.archive.access import read_url
from worker.stores.archive.deadlines import Watchdog
from worker.stores.transparency.folder import LogFolder

T = TypeVar("T")

_WRITES_AT_ONCE = 8
_JOBS_AT_ONCE = 3  # the appender's, and two receipts


class Medium(Protocol):
    """Any call may hang, or raise OSError."""

    def get(self, path: str) -> bytes: ...

    def put(self, path: str, data: bytes) -> None:
        """Writes a tile whole or not at all. It is durable by the next swap."""

    def swap(self, path: str, old: bytes | None, new: bytes) -> bool:
        """Replaces a file only if it is still `old`, however long the caller has been frozen."""

    def clear(self, folder: str) -> None: ...


class LogFiles:
    def __init__(self, url: str) -> None:
        self.url = read_url(url, "the public log")
        self._on_s3 = self.url.lower().startswith("s3://")
        if self._on_s3 and not find_spec("botocore"):
            raise FairsettleError("a log on S3 needs botocore: pip install 'fairsettle[archive]'")
        self._watchdog = Watchdog()
        self._jobs = ThreadPoolExecutor(_JOBS_AT_ONCE, "log")
        self._writers = ThreadPoolExecutor(_WRITES_AT_ONCE, "log-writer")

    async def run(self, work: Callable[[], T]) -> T:
        """Runs work that uses the files. Its threads are not those that settlement needs."""
        return await asyncio.get_running_loop().run_in_executor(self._jobs, work)

    def read(self, path: str) -> bytes | None:
        with self._explained("read", path), contextlib.suppress(FileNotFoundError):
            return self._watchdog.call(lambda: self._medium.get(path))
        return None

    def write(self, files: Files) -> None:
        list(self._writers.map(self._put, files, files.values()))

    def swap(self, path: str, old: bytes | None, new: bytes) -> bool:
        with self._explained("write", path):
            return self._watchdog.call(lambda: self._medium.swap(path, old, new))

    def clear(self, folders: Iterable[str]) -> None:
        for folder in folders:
            with self._explained("delete", folder):
                self._watchdog.call(partial(self._medium.clear, folder))

    def _put(self, path: str, data: bytes) -> None:
        with self._explained("write", path):
            self._watchdog.call(lambda: self._medium.put(path, data))

    @cached_property
    def _medium(self) -> Medium:
        if not self._on_s3:
            return LogFolder(self.url)
        from worker.stores.transparency.bucket import LogBucket  # botocore is slow to import

        return LogBucket(self.url)

    @contextlib.contextmanager
    def _explained(self, verb: str, path: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # The path of a staged file is random, and would make each failure seem a new one.
            cause = error.strerror or str(error).partition("\n")[0]
            where = f"{path} of the public log at {self.url}"
            raise UnavailableError(f"cannot {verb} {where}: {cause}") from None
