"""Loopback ports that stay free while their server restarts."""

import secrets
import socket
from pathlib import Path

from worker.errors import FairsettleError

HOST = "127.0.0.1"

# Binding port 0 gives a port from the range that the kernel also lends to outgoing connections,
# so a client could take it while its server is down. That range starts at 32768 or above, unless
# Linux was told otherwise.
_CANDIDATES = range(10_000, 32_768)
_LINUX_EPHEMERAL_RANGE = Path("/proc/sys/net/ipv4/ip_local_port_range")

_handed_out: set[int] = set()


def free_port() -> int:
    """A port that nothing listens on and that this process has not handed out before."""
    candidates = _outside_ephemeral_range() or _CANDIDATES
    for _ in range(1000):
        port = secrets.choice(candidates)
        if port not in _handed_out and _is_free(port):
            _handed_out.add(port)
            return port
    raise FairsettleError(f"found no port to listen on at {HOST}: is the loopback interface up?")


def remembered_port(file: Path) -> int:
    """The port noted in `file` if it is still free, so that addresses outlast a restart."""
    noted = file.read_text() if file.exists() else ""
    port = int(noted) if noted.isdigit() and _is_free(int(noted)) else free_port()
    _handed_out.add(port)
    file.write_text(str(port))
    return port


def _outside_ephemeral_range() -> list[int]:
    try:
        low, high = map(int, _LINUX_EPHEMERAL_RANGE.read_text().split())
    except OSError:
        return list(_CANDIDATES)
    return [port for port in _CANDIDATES if not low <= port <= high]


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        # As the servers do, so that a closed connection in TIME_WAIT does not count as a user.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True
