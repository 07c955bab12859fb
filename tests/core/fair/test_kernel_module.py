"""The extension's edge with Python, and life without it."""

import importlib
import subprocess
import sys
import threading

import pytest

from tests.core.fair.kernel_cases import BINGO, MOST_CURSORS, cannot_run, pools_taking
from worker.core.fair.batch import ENGINE_NAME, draw_batch
from worker.core.fair.draw import draw
from worker.core.fair.hashing import sha256_hex

ROUND = ("server", "client", 1)
POOLS = bytes([1, 75, 5])


@pytest.fixture
def kernel():
    try:
        return importlib.import_module("worker.core.fair._kernel")
    except ImportError:
        return cannot_run("it was not built; install a C compiler, then fairsettle again")


def test_the_kernel_was_built_and_is_in_use(kernel):
    assert kernel.engine_names()[0] == ENGINE_NAME
    assert kernel.engine_names()[-1] == "portable"
    assert sha256_hex is kernel.sha256_hex


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        (list(ROUND), TypeError),
        (ROUND[:2], TypeError),
        ((*ROUND, 1), TypeError),
        ((b"server", "client", 1), TypeError),
        (("server", None, 1), TypeError),
        (("server", "client", 1.0), TypeError),
        (("server", "client", "1"), TypeError),
        (("server", "client", -1), OverflowError),
        (("server", "client", 2**64), OverflowError),
        (("\ud800", "client", 1), UnicodeEncodeError),
        (("server", "\ud800", 1), UnicodeEncodeError),
    ],
)
def test_a_bad_round_fails_its_batch(kernel, bad, error):
    with pytest.raises(error):
        kernel.draw_all((ROUND, bad, ROUND), POOLS, 0)


@pytest.mark.parametrize(
    "pools",
    [[(1, 75)], [(1, 5, 6)], [(1, 0, 1)], [(2, 255, 1)], pools_taking(MOST_CURSORS + 1)],
    ids=["cut short", "takes too many", "empty", "past a byte", "too many cursors"],
)
def test_pools_that_cannot_be_drawn(kernel, pools):
    with pytest.raises(ValueError, match="cannot be drawn"):
        kernel.draw_all((ROUND,), b"".join(map(bytes, pools)), 0)


@pytest.mark.parametrize(("bad", "error"), [(b"text", TypeError), ("\ud800", UnicodeEncodeError)])
def test_only_valid_text_is_hashed(kernel, bad, error):
    with pytest.raises(error):
        kernel.sha256_hex(bad)


def test_an_engine_that_is_not_there(kernel):
    for engine in (-1, len(kernel.engine_names())):
        with pytest.raises(ValueError, match="no engine"):
            kernel.draw_all((ROUND,), POOLS, engine)


def test_arguments_that_another_thread_could_change_are_refused(kernel):
    for rounds, pools in [([ROUND], POOLS), ((ROUND,), bytearray(POOLS))]:
        with pytest.raises(TypeError):
            kernel.draw_all(rounds, pools, 0)


def lets_another_thread_run(work, attempts):
    """With forced switches put off for an hour, only a release of the GIL can."""
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(3600)
    try:
        thread.start()
        go.set()
        for _ in range(attempts):
            work()
            if ran:
                return True
        return False
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_the_gil_is_released(kernel):
    assert not lets_another_thread_run(lambda: sum(range(100_000)), attempts=20)
    assert lets_another_thread_run(lambda: draw_batch([ROUND] * 1000, BINGO.pools), attempts=5000)


def test_python_serves_when_the_extension_is_missing():
    program = f"""
import sys
sys.modules["worker.core.fair._kernel"] = None
from worker.core.fair import batch
from worker.core.fair.draw import Pool
batch.check_engine({BINGO.pools})
print(*batch.ENGINES, batch.ENGINE_NAME, batch.draw_batch([{ROUND}], {BINGO.pools}).hex())
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.split() == ["python", "python", draw(*ROUND, BINGO.pools).hex()]


def test_a_missing_kernel_fails_ci(monkeypatch):
    monkeypatch.setenv("CI", "true")
    with pytest.raises(pytest.fail.Exception):
        cannot_run("it was not built")


def test_a_missing_kernel_is_a_loud_skip_elsewhere(monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    with pytest.warns(UserWarning, match="NOT TESTED"), pytest.raises(pytest.skip.Exception):
        cannot_run("it was not built")
