"""However a stack's owner ends, nothing is left running; `local up` alone leaves it on purpose."""

import asyncio
import json
import signal
import stat
import subprocess
import sys
from contextlib import suppress

import asyncpg
import psutil
import pytest

from worker.local.process import ChildProcess, holds_within

OWNER = """
import pathlib, signal, sys
from worker.local.stack import Stack

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits SIG_IGN.
with Stack(pathlib.Path(sys.argv[1])):
    print("ready", flush=True)
    signal.pause()
"""


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def local(verb, directory):
    command = [sys.executable, "-m", "worker", "local", verb, "--dir", directory]
    return subprocess.run(command, capture_output=True, text=True)


def up(directory):
    result = local("up", directory)
    assert result.returncode == 0, result.stderr
    return dict(line.split("=", 1) for line in local("env", directory).stdout.splitlines())


def servers(directory):
    state = json.loads((directory / "state.json").read_text())
    return [psutil.Process(server["pid"]) for server in state["servers"]]


def query(settings, statement):
    async def ask():
        connection = await asyncpg.connect(settings["FAIRSETTLE_DATABASE_URL"])
        try:
            return await connection.fetchval(statement)
        finally:
            await connection.close()

    return asyncio.run(ask())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "moment"),
    [
        (signal.SIGINT, "starting"),
        (signal.SIGINT, "ready"),
        (signal.SIGTERM, "ready"),
        (signal.SIGKILL, "ready"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_nothing_outlives_the_owner(kafka_installed, tmp_path, ending, moment):
    has_come = {
        "starting": (tmp_path / "postgres/initialised").exists,
        "ready": lambda: "ready" in owner.output(),
    }
    command = [sys.executable, "-c", OWNER, tmp_path]
    with ChildProcess("the owner", command, tmp_path / "owner.log") as owner:
        owner.wait_until(has_come[moment])
        family = psutil.Process(owner.pid).children(recursive=True)
        assert len(family) >= 2
        owner.send_signal(ending)
        owner.wait()

    # Only SIGKILL denies the owner the chance to wait for its servers.
    patience_seconds = 30 if ending == signal.SIGKILL else 0
    assert holds_within(patience_seconds, lambda: not alive(family)), alive(family)


@pytest.mark.slow
def test_up_env_down(kafka_installed, tmp_path):
    directory = tmp_path / "stack"
    try:
        settings = up(directory)
        first = servers(directory)
        assert stat.S_IMODE((directory / "state.json").stat().st_mode) == 0o600
        assert len(bytes.fromhex(settings["FAIRSETTLE_VAULT_KEY"])) == 32
        assert query(settings, "SELECT count(*) FROM settlements") == 0
        query(settings, "CREATE TABLE kept AS SELECT 7 AS number")

        assert up(directory) == settings
        assert servers(directory) == first

        assert local("down", directory).returncode == 0
        assert holds_within(10, lambda: not alive(first))
        assert local("env", directory).returncode == 2

        again = up(directory)
        assert again["FAIRSETTLE_VAULT_KEY"] == settings["FAIRSETTLE_VAULT_KEY"]
        assert query(again, "SELECT number FROM kept") == 7
    finally:
        local("down", directory)


def test_down_spares_a_stranger_that_was_given_a_recorded_pid(tmp_path):
    idle = [sys.executable, "-c", "import signal; signal.pause()"]
    with ChildProcess("the stranger", idle, tmp_path / "stranger.log") as stranger:
        server = {"name": "Kafka", "pid": stranger.pid, "command_line": "java", "stop_signal": 15}
        (tmp_path / "state.json").write_text(json.dumps({"servers": [server], "env": {}}))

        assert "Nothing was running" in local("down", tmp_path).stderr
        assert stranger.running


def test_without_a_stack_env_says_how_to_start_one_and_down_is_harmless(tmp_path):
    result = local("env", tmp_path / "none")
    assert (result.returncode, result.stdout) == (2, "")
    assert "fairsettle local up" in result.stderr
    assert local("down", tmp_path / "none").returncode == 0
    assert not (tmp_path / "none").exists()
