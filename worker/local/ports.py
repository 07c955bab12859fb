"""Loopback ports that stay free while their server restarts."""

import secrets
import socket
from bisect import bisect
from contextlib import suppress
from pathlib import Path

from worker.core.errors import FairsettleError
from worker.local.cache import cache_directory
from worker.local.private import locked

HOST = "127.0.0.1"

# Binding port 0 gives a port from the range that the kernel also lends to outgoing connections,
# so a client could take it while its server is down. That range starts at 32768 or above, unless
# Linux was told otherwise.
_CANDIDATES = range(10_000, 32_768)
_LINUX_EPHEMERAL_RANGE = Path("/proc/sys/net/ipv4/ip_local_port_range")

_handed_out: set[int] = set()


def free_port() -> int:
    """Pick a port that is unused, and was not recently given to any of this user's processes.

    A server binds its port seconds after it is chosen, and until then the port looks free. So
    processes go through the candidates in one shared order, and note where they have got to.
    """
    note = cache_directory() / "last-port"
    try:
        note.parent.mkdir(parents=True, exist_ok=True)
        with locked(note):
            port = _next_free(after=_noted(note))
            note.write_text(str(port))
    except OSError:  # With a read-only cache, accept a small chance of a clash.
        port = _next_free(after=None)
    _handed_out.add(port)
    return port


def remembered_port(file: Path) -> int:
    """Reuse the port saved in `file` if it is free, so that a restart keeps it, or save another."""
    noted = _noted(file)
    port = noted if noted and _is_free(noted) else free_port()
    _handed_out.add(port)
    file.write_text(str(port))
    return port


def _noted(file: Path) -> int | None:
    with suppress(FileNotFoundError, ValueError):
        if (port := int(file.read_bytes())) in _CANDIDATES:
            return port
    return None


def _next_free(after: int | None) -> int:
    candidates = _outside_ephemeral_range() or list(_CANDIDATES)
    first = bisect(candidates, after or secrets.choice(candidates))
    for port in candidates[first:] + candidates[:first]:
        if port not in _handed_out and _is_free(port):
            return port
    raise FairsettleError(f"found no port to listen on at {HOST}: is the loopback interface up?")


def _outside_ephemeral_range() -> list[int]:
    try:
        low, high = map(int, _LINUX_EPHEMERAL_RANGE.read_text().split())
    except OSError:
        return list(_CANDIDATES)
    return [port for port in _CANDIDATES if not low <= port <= high]


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        # The servers set this too. Without it, a connection in TIME_WAIT makes the port look busy.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True
