"""Exit 1 reports a finding, so no crash may end with it."""

import asyncio
import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest

from worker.cli import odds
from worker.core.errors import FairsettleError

SECRET = secrets.token_hex(8)


@pytest.fixture
def crash(cli, monkeypatch):
    def run(error):
        def doomed(**_):
            raise error

        monkeypatch.setattr(odds.command, "callback", doomed)
        return cli("odds", "bingo75.v1")

    return run


@pytest.mark.parametrize(
    "kind",
    [KeyError, MemoryError, RecursionError, asyncio.CancelledError, EOFError, SystemExit],
)
def test_a_crash_exits_2_and_shows_where_but_no_value(crash, kind):
    code, out, err = crash(kind(SECRET))
    assert (code, out) == (2, "")
    assert kind.__name__ in err
    assert "in doomed" in err
    assert SECRET not in err


def test_causes_and_groups_are_shown_without_their_values(crash):
    inner = ValueError(SECRET)
    inner.add_note(SECRET)
    inner.__cause__ = SyntaxError(SECRET, (SECRET, 1, 1, SECRET))
    inner.__cause__.__context__ = inner
    members = [inner, asyncio.CancelledError(SECRET), FairsettleError("our own words")]
    code, _, err = crash(BaseExceptionGroup(SECRET, members))
    assert code == 2
    assert all(s in err for s in ("ValueError", "SyntaxError", "CancelledError", "our own words"))
    assert SECRET not in err


@pytest.mark.parametrize(("error", "code"), [(SystemExit(1), 1), (KeyboardInterrupt(), 130)])
def test_a_finding_and_an_interrupt_are_not_crashes(crash, error, code):
    done, _, err = crash(error)
    assert (done, err.strip()) == (code, "")


@pytest.mark.parametrize(
    "program",
    [[sys.executable, "-m", "worker"], [Path(sys.executable).with_name("fairsettle")]],
    ids=["module", "script"],
)
def test_a_command_that_cannot_be_imported_exits_2(program, tmp_path):
    (tmp_path / "rich.py").write_text("import a_lost_module")
    path = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])])
    done = subprocess.run(
        [*program, "odds"], env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "ModuleNotFoundError: a_lost_module" in done.stderr
