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
    """Read the secret in `file`, creating it as 64 random hex characters on first use.

    It is kept in a file because the data that depends on it outlives this process.
    """
    if not file.exists():
        write_private(file, secrets.token_hex(32))
    return file.read_text()


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Hold an exclusive lock on `file`. The OS releases it however its holder ends."""
    with file.open("a") as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
