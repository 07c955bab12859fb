"""A child process that writes to a log file and does not outlive its parent."""

import os
import re
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from worker.core.errors import FairsettleError

POLL_SECONDS = 0.05
_SLOWEST_POLL_SECONDS = 0.25

# The guard reads a pipe that only the parent holds. However the parent ends, SIGKILL included,
# the pipe closes and the guard signals the child's process group. Unlike PR_SET_PDEATHSIG this
# works on macOS, and does not fire when merely the thread that started the child ends.
_GUARD_SCRIPT = 'read -r _; kill -s "$1" -- "-$2"'

_COMPLAINT = re.compile(r"FATAL|PANIC|ERROR|[Ee]rror:|Exception|Caused by|could not|fairsettle:")


class ProcessError(FairsettleError):
    """A child process failed, or did not become ready."""


class Startable(ABC):
    """Something that runs for the length of a `with` block."""

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> object: ...


class Server(Startable):
    """A server that gets a new process each time it starts."""

    process: "ChildProcess | None" = None

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.running

    def stop(self) -> None:
        if self.process is not None:
            self.process.stop()

    def kill(self) -> None:
        """Crashes it: connections break, and nothing is flushed."""
        if self.process is not None:
            self.process.kill()


class ChildProcess(Startable):
    """One command, which can be started again after it ends.

    `env` is the child's whole environment (by default, this process's). `options` go to Popen.
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str | Path],
        log: Path,
        *,
        env: Mapping[str, str] | None = None,
        stop_signal: signal.Signals = signal.SIGTERM,
        kill_signal: signal.Signals = signal.SIGKILL,
        **options: Any,
    ) -> None:
        self.name = name
        self.command = [str(word) for word in command]
        self.log = log
        self.stop_signal = stop_signal
        self.kill_signal = kill_signal
        self._options = {"env": env, **options}
        self._child: subprocess.Popen[bytes] | None = None
        self._guard: subprocess.Popen[bytes] | None = None
        self._log_start = 0

    @property
    def pid(self) -> int:
        if self._child is None:
            raise RuntimeError(f"{self.name} was never started")
        return self._child.pid

    @property
    def returncode(self) -> int | None:
        """The exit status, or minus the signal that ended it. None if unstarted or running."""
        code = self._child.poll() if self._child else None
        if code is not None:
            self.detach()  # The pid may be reused, so the guard must not signal it.
        return code

    @property
    def running(self) -> bool:
        return self._child is not None and self.returncode is None

    def start(self) -> None:
        if self.running:
            return
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            self._log_start = log.tell()
        try:
            self._child = self._spawn()
        except OSError as error:
            raise ProcessError(f"cannot start {self.name}: {error}") from error
        kill_name = self.kill_signal.name.removeprefix("SIG")
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD_SCRIPT, "guard", kill_name, str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def run(self, timeout_seconds: float = 300) -> None:
        """Start, wait for the end, and raise unless it succeeded."""
        try:
            self.start()
            if self.wait(timeout_seconds) != 0:
                raise self._failure("failed")
        finally:
            self.kill()

    def wait(self, timeout_seconds: float = 60) -> int:
        """Wait for it to end by itself, and return its exit status."""
        if not holds_within(timeout_seconds, lambda: not self.running):
            raise self._failure(f"did not end within {timeout_seconds:g} s")
        return self.returncode or 0

    def wait_until(self, ready: Callable[[], bool], timeout_seconds: float = 120) -> None:
        """Wait for `ready`. Raises, quoting the log, if the process ends or time runs out."""
        if not holds_within(timeout_seconds, lambda: not self.running or ready()):
            raise self._failure(f"was not ready within {timeout_seconds:g} s")
        if not self.running:
            raise self._failure(f"exited with status {self.returncode}")

    def send_signal(self, number: signal.Signals) -> None:
        if self.running:
            # macOS answers EPERM for a group whose last member has just ended.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def stop(self, timeout_seconds: float = 30) -> int | None:
        """Ask it to end; kill it if it does not, or if the wait is interrupted."""
        try:
            self.send_signal(self.stop_signal)
            holds_within(timeout_seconds, lambda: not self.running)
        finally:
            self.kill()
        return self.returncode

    def kill(self) -> None:
        """End it as a crash would."""
        for number in (self.kill_signal, signal.SIGKILL):
            self.send_signal(number)
            holds_within(10, lambda: not self.running)

    def detach(self) -> None:
        """Let it outlive this process."""
        guard, self._guard = self._guard, None
        if guard is not None:
            guard.kill()
            guard.communicate()

    def output(self) -> str:
        """What it has written since its latest start."""
        with self.log.open("rb") as log:
            log.seek(self._log_start)
            return log.read().decode(errors="replace")

    def _spawn(self) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            # Its own session shields it from Ctrl-C, so the parent chooses the order of stops.
            return subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )

    def _failure(self, what: str) -> ProcessError:
        text = self.output().replace(":\n", ": ")  # Such a line only announces the next.
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        # The first complaint is the cause and later ones its effects, except that Java prints
        # the root cause last.
        causes = [line for line in reversed(lines) if line.startswith("Caused by")]
        complaints = [line for line in lines if _COMPLAINT.search(line)]
        cause = (causes or complaints or lines[-1:] or ["it wrote nothing"])[0]
        return ProcessError(f"{self.name} {what}: {cause[:700]} (see {self.log})")


def holds_within(timeout_seconds: float, condition: Callable[[], bool]) -> bool:
    """Poll `condition` until it is true, and return False if time runs out first.

    Polls slow down as time passes, because they take CPU from what is being waited for.
    """
    started = time.monotonic()
    while not condition():
        if (waited := time.monotonic() - started) > timeout_seconds:
            return False
        time.sleep(min(POLL_SECONDS + waited / 8, _SLOWEST_POLL_SECONDS))
    return True
