"""Finds the archive, and opens it when it is first needed."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import unquote, urlsplit

from worker.core.errors import FairsettleError, UnavailableError
from worker.status import ArchiveHealth
from worker.stores.archive.deadlines import limited
from worker.stores.ledger.segments import read_place
from worker.stores.postgres.database import Transaction

if TYPE_CHECKING:
    from worker.stores.archive.store import Store

T = TypeVar("T")

ID_PATH = "archive-id"
_REQUEST_SILENCE_SECONDS = 4
_REQUEST_READ_SECONDS = 15


class ArchiveError(UnavailableError):
    """The archive cannot be read or written."""


class DamagedFileError(ArchiveError):
    """A file of the archive is missing or has been changed."""


class Archive:
    def __init__(self, own_url: str = "", health: ArchiveHealth | None = None) -> None:
        self.own_url = own_url and read_url(own_url)
        """Where this process finds the archive, if that is not where it was written to."""
        self._health = health or ArchiveHealth()
        self._readers = ThreadPoolExecutor(2, "archive-reader")  # for a request, and for the probe

    async def open(self, tx: Transaction) -> "Store":
        return await self.open_at(await recorded_url(tx))

    async def open_at(self, url: str) -> "Store":
        return await open_store(self.own_url or url)

    async def read(self, url: str, work: Callable[["Store"], T]) -> T:
        """Runs `work` for a worker, with deadlines short enough for an HTTP request.

        It has threads of its own, so that waiting never takes those that settlement needs.
        """

        def run() -> T:
            with limited(_REQUEST_SILENCE_SECONDS, _REQUEST_READ_SECONDS):
                return work(_open_store(self.own_url or url))

        try:
            return await asyncio.get_running_loop().run_in_executor(self._readers, run)
        except ArchiveError:
            self._health.failed_reads += 1
            raise


async def recorded_url(tx: Transaction) -> str:
    """Says where the archive was last written."""
    if (place := await read_place(tx)) is None:
        raise ArchiveError("the ledger does not say where its archive is; replay with --apply")
    return place


async def open_store(url: str) -> "Store":
    return await asyncio.to_thread(_open_store, url)  # pyarrow takes a moment to import


@lru_cache(maxsize=4)
def _open_store(url: str) -> "Store":
    for package in ("pyarrow", "botocore"):
        if not find_spec(package):
            raise ArchiveError(f"the archive needs {package}: pip install 'fairsettle[archive]'")
    from worker.stores.archive.store import Store

    return Store(url)


def read_url(text: str, of: str = "an archive") -> str:
    """Checks where files are kept. Returns an `s3://` URL as is, a folder as an absolute path."""
    parts = urlsplit(text) if "://" in text else None
    if parts is None:
        return str(Path(text).expanduser().absolute())
    if parts.scheme == "file" and parts.netloc in ("", "localhost"):
        return read_url(unquote(parts.path), of)
    if parts.scheme != "s3" or not parts.netloc:
        raise FairsettleError(f"{of} is a folder, or s3://bucket/prefix")
    if "@" in text:
        raise FairsettleError(
            f"the URL of {of} is logged, so it may hold no key; set AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY instead"
        )
    return text
