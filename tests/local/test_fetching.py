import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.harness.inner_suite import run_suite
from worker.local.cache import CannotFetchError, fetch_once
from worker.local.kafka_jars import find_kafka_jars
from worker.local.programs import find_program


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """An empty cache, and a PATH that holds only Java and a Maven that can download nothing."""
    script(tmp_path / "bin/java", "echo openjdk 17.0.1")
    script(tmp_path / "bin/mvn", "echo '[ERROR] Could not transfer artifact'; exit 1")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("FAIRSETTLE_CACHE", str(tmp_path / "cache"))
    for name in ("KAFKA_HOME", "JAVA_HOME"):
        monkeypatch.delenv(name, raising=False)


def test_a_failed_download_says_which_why_and_how_to_use_ones_own(offline, tmp_path):
    up = [sys.executable, "-m", "worker", "local", "up", "--dir", tmp_path / "stack"]
    result = subprocess.run(up, capture_output=True, text=True)

    assert result.returncode == 2
    *progress, complaint = result.stderr.splitlines()
    assert progress[-1].startswith("Downloading Kafka")
    assert complaint.startswith("fairsettle: cannot fetch Kafka")
    assert "Could not transfer artifact" in complaint
    assert "set KAFKA_HOME" in complaint


@pytest.mark.parametrize(
    ("ci", "status", "words"),
    [("", 0, "KAFKA IS MISSING: 1 TESTS DID NOT RUN"), ("true", 1, "CI may not skip")],
)
def test_missing_kafka_is_a_loud_skip_and_in_ci_a_failure(offline, tmp_path, ci, status, words):
    result = run_suite(tmp_path, "def test_with(kafka): ...\ndef test_without(): ...\n", CI=ci)

    assert result.returncode == status
    assert words in result.stdout
    assert "test_it.py::test_with" in result.stdout
    assert "1 passed" in result.stdout


def test_a_failed_apt_says_why_and_how_to_use_ones_own(offline, tmp_path):
    script(tmp_path / "bin/apt-get", "echo 'E: Unable to locate package'; exit 100")
    script(tmp_path / "bin/dpkg-deb", "exit 1")
    with pytest.raises(CannotFetchError, match=r"Unable to locate package.*promtool on PATH"):
        find_program("promtool")


def test_kafka_home_is_used_instead_of_a_download(offline, tmp_path, monkeypatch):
    monkeypatch.setenv("KAFKA_HOME", str(tmp_path))
    with pytest.raises(CannotFetchError, match="KAFKA_HOME is set but"):
        find_kafka_jars()

    (tmp_path / "libs").mkdir()
    (tmp_path / "libs/kafka_2.13-4.0.0.jar").touch()
    assert find_kafka_jars() == tmp_path / "libs"


@pytest.mark.parametrize(("version", "chosen"), [("21.0.2", "jdk/bin"), ("11.0.2", "bin")])
def test_java_home_wins_unless_too_old(offline, tmp_path, monkeypatch, version, chosen):
    script(tmp_path / "jdk/bin/java", f"echo openjdk {version}")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "jdk"))
    assert find_program("java") == tmp_path / chosen / "java"


def test_an_interrupted_download_is_begun_again(tmp_path):
    target = tmp_path / "program"

    def interrupted():
        (target / "half").mkdir(parents=True)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch_once(target, "it", interrupted)
    fetch_once(target, "it", target.mkdir)

    assert not (target / "half").exists()


def test_rivals_download_once(tmp_path, capsys):
    target, together = tmp_path / "program", Barrier(8)

    def fetch(_):
        together.wait()
        fetch_once(target, "it", target.mkdir)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(fetch, range(8)))

    assert capsys.readouterr().err.count("Downloading it") == 1
