"""Kafka and Postgres together, with the settings that point a worker at them."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self

from worker.local.kafka import Kafka
from worker.local.ports import HOST, remembered_port
from worker.local.postgres import Postgres
from worker.local.private import remembered_secret
from worker.local.process import ChildProcess


class Stack:
    """Kafka and Postgres, run for a `with` block. Data, keys and ports are kept in `directory`."""

    def __init__(self, directory: Path, installation: str = "") -> None:
        self._installation = installation
        self.directory = directory.resolve()
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.kafka = Kafka(self.directory / "kafka")
        self.postgres = Postgres(self.directory / "postgres")
        self._http_port = remembered_port(self.directory / "http-port")
        self._metrics_port = remembered_port(self.directory / "metrics-port")
        self._cleanup = ExitStack()
        self._servers = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            cleanup.enter_context(_unwinding_on_sigterm())
            cleanup.enter_context(self._servers)
            self._servers.callback(self.postgres.stop)
            # Kafka is slow to boot, so Postgres starts meanwhile. Until Kafka is ready, cleanup
            # kills it: a booting broker is slow to stop, and has nothing to lose.
            self._servers.callback(self.kafka.kill)
            self.kafka.launch()
            self.postgres.start()
            self.kafka.wait_until_ready()
            self._servers.callback(self.kafka.stop)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def env(self) -> dict[str, str]:
        named = {"FAIRSETTLE_INSTALLATION": self._installation} if self._installation else {}
        return named | {
            "FAIRSETTLE_KAFKA": self.kafka.bootstrap,
            "FAIRSETTLE_DATABASE_URL": self.postgres.url(),
            "FAIRSETTLE_VAULT_KEY": self._secret("vault-key"),
            "FAIRSETTLE_WALLET_TOKENS": f"main={self._secret('wallet-token')}",
            "FAIRSETTLE_OPERATOR_TOKENS": self._secret("operator-token"),
            "FAIRSETTLE_HTTP": f"{HOST}:{self._http_port}",
            "FAIRSETTLE_METRICS_HTTP": f"{HOST}:{self._metrics_port}",
            "FAIRSETTLE_BEACON_URL": "none",
            "FAIRSETTLE_TRANSPARENCY_URL": str(self.directory / "public-log"),
            "FAIRSETTLE_TRANSPARENCY_ORIGIN": "localhost/fairsettle",
        }

    def processes(self) -> list[ChildProcess]:
        found = [*(node.process for node in self.kafka.nodes), self.postgres.process]
        return [process for process in found if process is not None]

    def detach(self) -> None:
        """Leave the servers running after the block, and after this process."""
        self._servers.pop_all()
        for process in self.processes():
            process.detach()

    def _secret(self, name: str) -> str:
        return remembered_secret(self.directory / name)


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Turn SIGTERM into SystemExit. By default Python dies without running `finally` or `with`."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
