"""`fairsettle run` as a child process."""

import http.client
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from worker.local.process import ChildProcess
from worker.local.python import module_arguments


def clean_environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Return this process's environment, with `settings` replacing all its FAIRSETTLE_* variables.

    That keeps a real installation's settings from reaching the child.
    """
    kept = {name: value for name, value in os.environ.items() if not name.startswith("FAIRSETTLE_")}
    return kept | dict(settings)


class WorkerProcess(ChildProcess):
    def __init__(
        self, settings: Mapping[str, str], log: Path, program: Sequence[str] = (), role: str = "run"
    ) -> None:
        command = [sys.executable, *(program or module_arguments("worker")), role]
        super().__init__("the worker", command, log, env=clean_environment(settings))
        self.address = settings["FAIRSETTLE_HTTP"]
        self.url = f"http://{self.address}"

    def is_ready(self) -> bool:
        try:
            with closing(http.client.HTTPConnection(self.address, timeout=5)) as connection:
                connection.request("GET", "/readyz")
                return connection.getresponse().status == 200
        except (OSError, http.client.HTTPException):
            return False
