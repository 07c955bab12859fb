"""Finds the archive, and opens it when it is first needed."""

import asyncio
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from worker.errors import FairsettleError, UnavailableError
from worker.ledger.database import Transaction
from worker.ledger.segments import read_place

if TYPE_CHECKING:
    from worker.archive.store import Store


class ArchiveError(UnavailableError):
    """The archive cannot be read or written."""


class DamagedFileError(ArchiveError):
    """A file of the archive is missing or has been changed."""


class Archive:
    def __init__(self, own_url: str = "") -> None:
        self.own_url = own_url and read_url(own_url)
        """Where this process finds the archive, if that is not where it was written to."""

    async def open(self, tx: Transaction) -> "Store":
        if (place := await read_place(tx)) is None:
            raise ArchiveError("the ledger does not say where its archive is; replay with --apply")
        return await self.open_at(place.url)

    async def open_at(self, url: str) -> "Store":
        return await open_store(self.own_url or url)


async def open_store(url: str) -> "Store":
    return await asyncio.to_thread(_open_store, url)  # pyarrow takes a moment to import


@lru_cache(maxsize=4)
def _open_store(url: str) -> "Store":
    if not find_spec("pyarrow"):
        raise ArchiveError("the archive needs pyarrow: pip install 'fairsettle[archive]'")
    from worker.archive.store import Store

    return Store(url)


def read_url(text: str) -> str:
    """Checks an archive's location. Returns an `s3://` URL as is, a folder as an absolute path."""
    parts = urlsplit(text) if "://" in text else None
    if parts is None:
        return str(Path(text).expanduser().absolute())
    if parts.scheme == "file" and parts.netloc in ("", "localhost"):
        return read_url(unquote(parts.path))
    if parts.scheme != "s3" or not parts.netloc:
        raise FairsettleError("an archive is a folder, or s3://bucket/prefix")
    if "@" in text:
        raise FairsettleError(
            "the archive's URL is logged, so it may hold no key; set AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY instead"
        )
    return text
