"""Runs pytest on a few lines of tests, with this suite's own settings and conftest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_suite(folder, tests, *arguments, **variables):
    suite = folder / "suite"
    suite.mkdir()
    shutil.copy(ROOT / "pyproject.toml", suite)
    shutil.copy(ROOT / "tests/conftest.py", suite)
    (suite / "test_it.py").write_text(tests)
    return subprocess.run(
        [sys.executable, "-m", "pytest", "test_it.py", *arguments],
        cwd=suite,
        env=os.environ | {"PYTHONPATH": str(ROOT)} | variables,
        capture_output=True,
        text=True,
    )
