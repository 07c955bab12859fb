"""A Postgres server with a random password, durable as a production one is."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from worker.local import account
from worker.local.ports import HOST, remembered_port
from worker.local.private import remembered_secret, write_private
from worker.local.process import ChildProcess, Server
from worker.local.programs import find_program

USER = "fairsettle"
DATABASE = "fairsettle"

_SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "max_connections": "200",
    "fsync": "on",
    "shared_buffers": "256MB",
    "max_wal_size": "4GB",
    "timezone": "UTC",
}


class Postgres(Server):
    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.directory.mkdir(parents=True, exist_ok=True)
        self.port = remembered_port(self.directory / "port")
        self.overrides: dict[str, str] = {}
        """Server settings, from the next start on."""
        self._password = remembered_secret(self.directory / "password")
        self._home = self.directory / "server"
        # A marker, written last, so that an interrupted first start is done again.
        self._initialised = self.directory / "initialised"

    def url(self, database: str = DATABASE) -> str:
        return f"postgresql://{USER}:{self._password}@{HOST}:{self.port}/{database}"

    def program(self, name: str) -> Path:
        """A tool of the server's own version, such as `pg_dump`."""
        return self._server_program.with_name(name)

    def start(self) -> None:
        if self.running:
            return
        is_new = not self._initialised.exists()
        try:
            if is_new:
                self._initialise()
            self._serve()
            if is_new:
                self.create_database(DATABASE)
                self._initialised.touch()
        except BaseException:
            self.kill()
            raise

    def create_database(self, name: str) -> None:
        self._client("createdb", "--", name)

    def drop_database(self, name: str) -> None:
        self._client("dropdb", "--if-exists", "--force", "--", name)

    @cached_property
    def _server_program(self) -> Path:
        return find_program("postgres")

    def _initialise(self) -> None:
        shutil.rmtree(self._home, ignore_errors=True)
        self._home.mkdir(mode=0o700)
        write_private(self._home / "password", self._password)
        account.hand_over(self._home / "password")
        account.hand_over(self._home)
        with self._server_access() as (home, options):
            command = [
                str(self.program("initdb")),
                *(f"--pgdata={home}/data", f"--pwfile={home}/password", f"--username={USER}"),
                *("--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--no-sync"),
            ]
            ChildProcess("initdb", command, self.directory / "tools.log", **options).run()

    def _serve(self) -> None:
        settings = {**_SETTINGS, **self.overrides, "port": self.port}
        with self._server_access() as (home, options):
            self.process = process = ChildProcess(
                "Postgres",
                [str(self._server_program), "-D", f"{home}/data"]
                + [f"--{name}={value}" for name, value in settings.items()],
                self.directory / "postgres.log",
                stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave.
                kill_signal=signal.SIGQUIT,  # SIGKILL would strand backends and shared memory.
                **options,
            )
            process.start()
        process.wait_until(lambda: "ready to accept" in process.output())  # a standby says so too

    @contextmanager
    def _server_access(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield a path by which the server can reach its folder, and its Popen options."""
        options = {"env": _environment(), **account.unprivileged_options()}
        if account.is_reachable(self.directory) or not Path("/proc/self/fd").exists():
            yield str(self._home), options
            return
        # The folder lies below one closed to the account, such as /root. An inherited descriptor
        # leads straight to it, so no permission above it has to be loosened.
        descriptor = os.open(self._home, os.O_RDONLY | os.O_DIRECTORY)
        try:
            yield f"/proc/self/fd/{descriptor}", {**options, "pass_fds": [descriptor]}
        finally:
            os.close(descriptor)

    def _client(self, tool: str, *arguments: str) -> None:
        command = [str(self.program(tool)), "-h", HOST, "-p", str(self.port), "-U", USER]
        env = {**_environment(), "PGPASSWORD": self._password}
        ChildProcess(tool, [*command, *arguments], self.directory / "tools.log", env=env).run()


def _environment() -> dict[str, str]:
    # The user's PG* variables describe some other server, and the log is read in English.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PG", "FAIRSETTLE_"))}
    return {**inherited, "LC_ALL": "C"}
