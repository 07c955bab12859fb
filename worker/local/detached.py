"""A stack that outlives the command that started it, known by a state file in its directory."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import msgspec

from worker.core.errors import FairsettleError, installation_title
from worker.local.private import locked, write_private
from worker.local.process import holds_within
from worker.local.stack import Stack

_STATE_FILE = "state.json"
_LOCK_FILE = "lock"


class _Server(msgspec.Struct, frozen=True):
    name: str
    pid: int
    # Pids are reused. A command line, which holds the server's own port or folder, is not.
    command_line: str
    stop_signal: int

    def is_running(self) -> bool:
        return self.command_line != "" and _command_line(self.pid) == self.command_line

    def stop(self) -> None:
        for number in (self.stop_signal, signal.SIGKILL):
            if self.is_running():
                with suppress(ProcessLookupError):
                    os.kill(self.pid, number)
                holds_within(30, lambda: not self.is_running())


class _State(msgspec.Struct, frozen=True):
    servers: list[_Server]
    env: dict[str, str]

    def is_up(self) -> bool:
        return all(server.is_running() for server in self.servers)


def up(directory: Path, installation: str = "") -> dict[str, str]:
    """Start the stack unless it is running, and return its settings."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(directory / _LOCK_FILE):
        if (state := _read(directory)) and state.is_up():
            running = state.env.get("FAIRSETTLE_INSTALLATION", "")
            if installation not in ("", running):
                raise FairsettleError(
                    f"the stack in {directory} belongs to {installation_title(running)}: "
                    f"give {installation!r} its own with --dir"
                )
            return state.env
        _stop(directory)  # One server may have outlived the other.
        with Stack(directory, installation) as stack:
            servers = [
                _Server(process.name, process.pid, _command_line(process.pid), process.stop_signal)
                for process in stack.processes()
            ]
            state = _State(servers, stack.env())
            write_private(directory / _STATE_FILE, msgspec.json.encode(state).decode())
            stack.detach()
        return state.env


def env(directory: Path) -> dict[str, str]:
    state = _read(directory)
    if state is None or not state.is_up():
        raise FairsettleError(
            f"no stack is running in {directory}: start one with `fairsettle local up`"
        )
    return state.env


def down(directory: Path) -> bool:
    """Stop the stack and keep its data. Returns whether anything was running."""
    if not directory.is_dir():
        return False
    with locked(directory / _LOCK_FILE):
        return _stop(directory)


def _stop(directory: Path) -> bool:
    state = _read(directory)
    running = [server for server in state.servers if server.is_running()] if state else []
    for server in running:
        server.stop()
    (directory / _STATE_FILE).unlink(missing_ok=True)
    return bool(running)


def _read(directory: Path) -> _State | None:
    file = directory / _STATE_FILE
    try:
        return msgspec.json.decode(file.read_bytes(), type=_State)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise FairsettleError(
            f"{file} is damaged ({error}): stop its servers by hand, then delete it"
        ) from error


def _command_line(pid: int) -> str:
    """Return a process's command line, or "" once it has ended."""
    if not Path("/proc/self").exists():
        listing = ["ps", "-ww", "-o", "command=", "-p", str(pid)]
        return subprocess.run(listing, capture_output=True, text=True, check=False).stdout.strip()
    try:
        words = Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return ""
    return words.replace(b"\0", b" ").decode(errors="replace").strip()
