"""Files that only their owner may read, and locks between processes."""

import fcntl
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_private(file: Path, text: str) -> None:
    """Replace `file` in one step, with mode 0600."""
    with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as draft:
        draft.write(text)
    Path(draft.name).replace(file)


def remembered_secret(file: Path) -> str:
    """64 random hex characters, made on first use: data outlives the process that wrote it."""
    if not file.exists():
        write_private(file, secrets.token_hex(32))
    return file.read_text()


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Wait for other processes. The kernel lets go of the lock however its holder ends."""
    with file.open("a") as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
