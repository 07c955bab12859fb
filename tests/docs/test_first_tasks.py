"""Readers' first tasks, run in a shell as the manual writes them."""

import shutil
import sys

import pytest

from tests.conftest import needing
from tests.docs.manual import ROOT, blocks, section
from worker.local import detached
from worker.local.cache import CannotFetchError
from worker.local.process import ChildProcess
from worker.local.worker_process import clean_environment


@pytest.fixture
def clone(tmp_path):
    """A folder that looks like the repository after `make demo`."""
    (tmp_path / ".venv").symlink_to(sys.prefix)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


def follow(text, clone, expect=0):
    """Runs the shell blocks in order, stopping at a failure, and returns what they print."""
    command = ["bash", "-e", "-o", "pipefail", "-c", "".join(blocks(text, "sh"))]
    shell = ChildProcess("bash", command, clone / "log", env=clean_environment({}), cwd=clone)
    with shell:
        assert shell.wait(240) == expect, shell.output()
    return shell.output()


def test_the_readmes_commands_that_need_no_server(clone):
    printed = follow(section("README.md", "How it fits together"), clone)
    assert "96.6623%" in printed
    assert (clone / "verify.html").is_file()


def test_an_auditor_catches_a_skimmed_game(clone):
    printed = follow(section("docs/audit.md", "Auditing a file of rounds"), clone, expect=1)
    assert "drift" in printed.lower()


@pytest.mark.slow
def test_an_operator_rehearses_and_then_the_engineer_on_call_rebuilds(clone, kafka_installed):
    with needing("curl"):
        if not shutil.which("curl"):
            raise CannotFetchError("curl", "it is not installed", "put curl on PATH")
    try:
        printed = follow(section("docs/going-live.md", "Rehearse an installation"), clone)
        assert "Payout of" in printed
        assert "Refund of 20000" in printed
        printed = follow(section("docs/on-call.md", "A drill: lose the database"), clone)
        assert "exit 1" in printed
        assert "missing_row" in printed
    finally:
        detached.down(clone / ".fairsettle")
