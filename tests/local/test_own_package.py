"""A `worker` package in the user's folder is never taken for ours."""

import subprocess
import sys
from pathlib import Path

import pytest

from worker.local import programs
from worker.local.process import ChildProcess
from worker.local.worker_process import WorkerProcess


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "worker").mkdir()
    (tmp_path / "worker/__init__.py").write_text("raise SystemExit('the worker of the user')")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_demo_starts_our_worker(project):
    with WorkerProcess({"FAIRSETTLE_HTTP": "unused"}, project / "log") as worker:
        assert worker.wait(120) == 2, worker.output()
    assert "FAIRSETTLE_KAFKA is not set" in worker.output()


def test_a_download_starts_our_installer(project, monkeypatch):
    commands = []
    monkeypatch.setattr(ChildProcess, "run", lambda process, **_: commands.append(process.command))
    programs._install(programs._SOURCES["java"], project / "java")
    without_arguments = commands[0][: commands[0].index("worker.local.conda") + 1]
    done = subprocess.run(without_arguments, capture_output=True, text=True)
    assert done.stderr == "list index out of range\n"  # ours, given nothing to download


@pytest.mark.slow
def test_local_up_runs_our_migrate(kafka_installed, project):
    local = [Path(sys.executable).with_name("fairsettle"), "local"]
    try:
        done = subprocess.run([*local, "up"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        settings = subprocess.check_output([*local, "env"], text=True)
    finally:
        subprocess.run([*local, "down"], capture_output=True)
    assert "FAIRSETTLE_BEACON_URL=none\n" in settings
    assert "FAIRSETTLE_METRICS_HTTP=127.0.0.1:" in settings
