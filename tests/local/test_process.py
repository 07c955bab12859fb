import signal
import sys

import psutil
import pytest

from worker.local.process import ChildProcess, ProcessError

IDLE = "import signal; print('ready', flush=True); signal.pause()"


def python(script, tmp_path):
    return ChildProcess("the child", [sys.executable, "-c", script], tmp_path / "child.log")


def test_a_child_can_be_killed_restarted_and_stopped_and_leaves_nothing(tmp_path):
    before = set(psutil.Process().children())
    with python(IDLE, tmp_path) as child:
        child.wait_until(lambda: "ready" in child.output())
        child.kill()
        assert child.returncode == -signal.SIGKILL

        child.start()
        child.wait_until(lambda: "ready" in child.output())
        assert child.output() == "ready\n"
    assert child.returncode == -signal.SIGTERM
    assert set(psutil.Process().children()) <= before


def test_a_child_that_will_not_stop_is_killed(tmp_path):
    deaf = f"import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); {IDLE}"
    with python(deaf, tmp_path) as child:
        child.wait_until(lambda: "ready" in child.output())
        assert child.stop(timeout_seconds=0) == -signal.SIGKILL


def test_an_early_exit_is_reported_with_its_cause_and_its_log(tmp_path):
    with (
        python("print('FATAL: no room'); print('bye'); exit(3)", tmp_path) as child,
        pytest.raises(ProcessError, match=r"status 3: FATAL: no room \(see .*child\.log\)"),
    ):
        child.wait_until(lambda: False)


def test_waiting_has_an_end(tmp_path):
    with python(IDLE, tmp_path) as child, pytest.raises(ProcessError, match="not ready within"):
        child.wait_until(lambda: False, timeout_seconds=0)
